"""What a fit of quantile-lstm is given to learn from."""

from datetime import date
from pathlib import Path

import numpy as np
import pytest

from stocktui.engine.training import recipes
from stocktui.engine.training.range_examples import Examples
from stocktui.engine.training.range_training import plan
from stocktui.errors import StocktuiError, UsageError
from tests.forecast.series import quarterly, scaled, wander

RECIPE = recipes.load({}, Path("config.toml"))["quantile-lstm"]


def test_nothing_after_the_last_taught_day_is_taught():
    history = wander(500, earnings=quarterly(date(2026, 3, 2)))
    last_taught, factor = history.bars.when(399), np.where(np.arange(500) < 400, 1, 10)
    plain, other = (Examples.of([each], last_taught, 0).data for each in (history, scaled(history, factor)))
    taught = plain["taught"] > 0
    assert taught.any() and not (taught & (plain["checked"] > 0)).any()
    np.testing.assert_array_equal(plain["taught"], other["taught"])
    for name, rows in (("outcome", taught), ("ahead", taught), ("past", taught.any(axis=1))):
        np.testing.assert_array_equal(plain[name][rows], other[name][rows])


def test_a_refit_is_tested_after_both_cutoffs(offline):
    history, shipped = wander(1500), offline.catalogue.shipped()
    planned = plan([history, wander(30, symbol="NEW")], RECIPE, shipped)
    assert shipped.card.cutoff < planned.card.cutoff < history.bars.when(planned.tests[0][0])
    assert planned.data.histories[0].bars.when(-1) == planned.card.cutoff
    assert planned.data.weights
    assert planned.card.symbols == ("WALK",) and "NEW: not trained on" in planned.notes[0]


def test_weights_that_have_seen_the_test_days_are_not_used(offline):
    planned = plan([wander(1500)[:600]], RECIPE, offline.catalogue.shipped())
    assert not planned.data.weights
    assert "from scratch" in planned.notes[0]


def test_what_cannot_be_fitted_is_refused(offline):
    with pytest.raises(UsageError, match="warm_start"):
        plan([wander()], RECIPE.changed({"units": [8]}), offline.catalogue.shipped())
    with pytest.raises(StocktuiError, match="needs a source with 60 bars"):
        plan([wander(50)], RECIPE, None)
