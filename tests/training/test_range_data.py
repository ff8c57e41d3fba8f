"""What a fit of quantile-lstm is given to learn from."""

from datetime import date

import numpy as np
import pytest

from stocktui.engine.training.range_fit import TrainingData
from stocktui.engine.training.range_training import RangeTraining
from stocktui.errors import StocktuiError, UsageError
from tests.forecast.series import quarterly, scaled, wander
from tests.training.small import RECIPES

RECIPE = RECIPES["quantile-lstm"]


def test_nothing_after_the_end_of_training_is_trained_on():
    history = wander(500, earnings=quarterly(date(2026, 3, 2)))
    train_end, factor = history.bars.when(399), np.where(np.arange(500) < 400, 1, 10)
    plain, other = (TrainingData.of([each], train_end, 0).data for each in (history, scaled(history, factor)))
    in_train = plain["train"] > 0
    assert in_train.any() and not (in_train & (plain["validation"] > 0)).any()
    np.testing.assert_array_equal(plain["train"], other["train"])
    for name, rows in (("outcome", in_train), ("ahead", in_train), ("past", in_train.any(axis=1))):
        np.testing.assert_array_equal(plain[name][rows], other[name][rows])


def test_a_refit_is_tested_after_both_cutoffs(offline):
    history, shipped = wander(1500), offline.catalogue.shipped()
    training = RangeTraining([history, wander(30, symbol="NEW")], RECIPE)
    assert shipped.card.cutoff < training.card.cutoff < history.bars.when(training.tests[history][0])
    assert training.seen[0].bars.when(-1) == training.card.cutoff
    assert training.weights
    assert training.card.symbols == ("WALK",) and "NEW: not trained on" in training.notes[0]


def test_weights_that_have_seen_the_test_days_are_not_used():
    training = RangeTraining([wander(1500)[:600]], RECIPE)
    assert not training.weights
    assert "from scratch" in training.notes[0]


def test_what_cannot_be_fitted_is_refused():
    with pytest.raises(UsageError, match="warm_start"):
        RangeTraining([wander()], RECIPE.changed({"units": [8]}))
    with pytest.raises(StocktuiError, match="needs a source with 60 bars"):
        RangeTraining([wander(50)], RECIPE.changed({"warm_start": False}))
