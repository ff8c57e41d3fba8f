"""The data of a point model, before any network is involved."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import preprocessing

from stocktui.engine.features.scaling import Scaling
from stocktui.engine.features.windows import Features
from stocktui.engine.training.point_training import PointTraining
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Curves
from stocktui.errors import StocktuiError

EVERY_INPUT = ("close", "sentiment", "ma10", "ma20", "ma50", "rsi", "bollinger", "vix", "yield")


def recipe(**changes):
    return Recipe(name="test").changed({"window": 10} | changes)


def prepare(history, chosen):
    return PointTraining([history], chosen)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("min-max", preprocessing.MinMaxScaler),
        ("robust", preprocessing.RobustScaler),
        ("standard", preprocessing.StandardScaler),
    ],
)
def test_scalers_match_scikit_learn(name, theirs):
    rows = np.column_stack([np.random.default_rng(0).lognormal(size=(50, 2)), np.full(50, 7.0)])
    scaling = Scaling.fit(name, rows)
    np.testing.assert_allclose(scaling.apply(rows), theirs().fit_transform(rows), atol=1e-12)
    np.testing.assert_allclose(scaling.undo(scaling.apply(rows)), rows)


@given(st.integers(0, 120), st.sampled_from(["price", "return"]))
def test_inputs_do_not_depend_on_later_bars(history_of, closes, cut, target):
    news = np.arange(121.0) % 3
    history = history_of(
        closes(121), sentiment=news / 4, headlines=news, vix=closes(121, 1), **{"yield": news}
    )
    features = Features(inputs=EVERY_INPUT, target=target, cap=0.01, by_volatility=target == "return")
    whole, early = (features.table(each) for each in (history, history[: cut + 1]))
    np.testing.assert_allclose(whole[: cut + 1], early, rtol=1e-9)


@given(st.integers(150, 400), st.sets(st.integers(1, 20), min_size=1, max_size=3))
def test_no_outcome_reaches_into_the_next_part(history_of, closes, count, horizons):
    history = history_of(closes(count))
    training = prepare(history, recipe(horizons=list(horizons)))
    parts = training.split
    assert parts.train[-1] + max(horizons) < parts.validation[0]
    assert history.bars.when(parts.validation[-1] + max(horizons)) == training.card.cutoff
    assert training.card.cutoff < history.bars.when(parts.test[0])


def test_a_year_at_the_published_settings_has_39_test_bars(history_of, closes):
    assert len(prepare(history_of(closes(251)), Recipe(name="test", target="price")).split.test) == 39


def test_a_crash_is_capped_in_training_but_stays_in_the_test(history_of, closes):
    close = closes(300)
    close[100:] *= 0.8
    close[290:] *= 0.5
    training = prepare(history_of(close), recipe(by_volatility=False))
    scaling = Scaling(**training.card.details["target_scaling"])
    targets = scaling.undo(training.arrays["targets"])[:, 0]
    assert targets[99] == pytest.approx(-training.card.details["cap"], rel=1e-4)
    assert targets[289] == pytest.approx(np.log(close[290] / close[289]), rel=1e-4)


def test_capping_leaves_price_levels_alone(history_of):
    close = 100 * 1.01 ** np.arange(200)
    close[50] *= 1.5
    seen = Features(inputs=("close",), target="price", cap=0.05).table(history_of(close))[:, 0]
    assert seen[50] == pytest.approx(close[49] * np.exp(0.05))
    np.testing.assert_allclose(seen[52:], close[52:])


def test_no_window_or_outcome_crosses_a_segment_or_a_negative_price(history_of, closes):
    close, segment = closes(600), np.arange(600) // 60
    close[200] = -37.0
    training = prepare(
        history_of(close, segment), recipe(target="return", horizons=[2], inputs=["close", "ma10"])
    )
    origins = np.concatenate([training.split.train, training.split.validation, training.split.test])
    assert (segment[origins - 18] == segment[origins + 2]).all()  # A window of ten, each an average of ten.
    assert not np.isin([198, *range(200, 211)], origins).any()


def test_the_data_does_not_grow_with_the_window(history_of, closes):
    trainings = [prepare(history_of(closes(3000)), recipe(window=window)) for window in (5, 1000)]
    short, long = (sum(array.nbytes for array in training.arrays.values()) for training in trainings)
    assert short == long < 3000 * 20


def test_inputs_that_are_not_available_are_named_and_left_out(history_of, closes):
    late = (np.arange(200) > 190).astype(float)
    history = history_of(closes(200), sentiment=late, headlines=late, vix=closes(200, 1))
    training = prepare(history, recipe(inputs=["close", "sentiment", "vix", "yield"]))
    assert training.card.inputs == ("close", "vix")
    assert list(training.left_out) == ["sentiment", "yield"]
    with pytest.raises(StocktuiError, match="no input is left"):
        prepare(history, recipe(inputs=["yield"]))


def test_no_news_is_told_from_neutral_news(history_of, closes):
    history = history_of(closes(3), sentiment=np.array([0, 0, 0.5]), headlines=np.array([0, 2, 1]))
    assert Features(inputs=("sentiment",), target="price").table(history).tolist() == [
        [0, 0],
        [0, 1],
        [0.5, 1],
    ]


@pytest.mark.parametrize(
    "changes", [{}, {"inputs": ["ma50", "rsi"]}, {"target": "return"}, {"horizons": [2, 20]}, {"test": 0}]
)
@pytest.mark.parametrize("count", [1, 30])
def test_too_little_history_says_exactly_how_much_is_needed(history_of, closes, changes, count):
    with pytest.raises(StocktuiError, match=f"there are {count}") as refusal:
        prepare(history_of(closes(count)), recipe(**changes))
    needed = int(re.search(r"needs (\d+) bars", str(refusal.value))[1])
    assert len(prepare(history_of(closes(needed)), recipe(**changes)).split.train) == 20
    with pytest.raises(StocktuiError):
        prepare(history_of(closes(needed - 1)), recipe(**changes))


def test_ranges_from_validation_errors_hold_as_often_as_they_say(history_of, closes):
    history = history_of(closes(50_000))
    training = prepare(history, recipe(target="return", scaler="standard", validation=0.4, test=0.4))
    parts = training.split
    silent = np.zeros((len(parts.validation) + len(parts.test), 1, 1))
    quantiles = training.fit(SimpleNamespace(call=lambda *_: (Curves(), b"", silent))).forecasts[history]
    happened = np.diff(np.log(history.bars.close))[parts.test]
    assert np.mean((quantiles[:, 0, 2] < happened) & (happened < quantiles[:, 0, 6])) == pytest.approx(
        0.8, abs=0.015
    )
    assert (np.diff(quantiles) > 0).all()


def with_news(history_of, close, *spans):
    news = np.zeros(len(close))
    for span in spans:
        news[span] = 1
    return history_of(close, sentiment=news / 2, headlines=news)


def test_training_keeps_to_the_span_that_headlines_cover(history_of, closes):
    history = with_news(history_of, closes(2000), slice(100, 101), slice(1200, 1700, 2))
    training = prepare(history, recipe())
    assert (training.split.train[0], training.split.test[-1]) == (1200, 1698)
    assert (training.news.state, training.news.with_news, training.news.bars) == ("enough", 250, 500)
    without = prepare(history, recipe(inputs=["close"]))
    np.testing.assert_array_equal(without.split.test, training.split.test)
    assert prepare(history, recipe(span="all")).split.train[0] == 10


def test_a_few_weeks_of_headlines_are_too_few_to_learn_from(history_of, closes):
    training = prepare(with_news(history_of, closes(2000), slice(100, 101), slice(1970, 2000)), recipe())
    assert (training.card.inputs, training.split.train[0]) == (("close",), 10)
    assert "only 31 of the 2,000 days" in training.left_out["sentiment"]


def test_headlines_that_begin_after_the_training_bars_are_not_called_too_few(history_of, closes):
    training = prepare(with_news(history_of, closes(2000), slice(1500, 2000)), recipe(span="all"))
    assert training.card.inputs == ("close",) and "set span to headlines" in training.left_out["sentiment"]


def test_a_short_history_with_headlines_throughout_learns_from_them(history_of, closes):
    assert prepare(with_news(history_of, closes(90), slice(90)), recipe()).card.inputs == (
        "close",
        "sentiment",
    )


def test_the_range_follows_volatility(history_of):
    sizes = np.repeat([0.01, 0.04, 0.005], [3400, 300, 300])
    history = history_of(100 * np.exp(np.random.default_rng(0).normal(0, sizes).cumsum()))
    training = prepare(history, recipe(test=0.15))
    parts = training.split
    silent = np.zeros((len(parts.validation) + len(parts.test), 1, 1))
    quantiles = training.fit(SimpleNamespace(call=lambda *_: (Curves(), b"", silent))).forecasts[history]
    held = abs(np.diff(np.log(history.bars.close))[parts.test]) < quantiles[:, 0, 6]
    assert (held[50:300].mean(), held[380:].mean()) == pytest.approx((0.8, 0.8), abs=0.06)
