"""What must be true of every model, and then of the shipped one."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast import baselines, scores
from stocktui.engine.forecast.result import BASELINES, MEDIAN
from stocktui.engine.market.bars import Bars
from stocktui.errors import StocktuiError
from tests.forecast.series import changed, last, quarterly, scaled, wander

HORIZONS = [1, 5, 20]


@pytest.fixture(params=["quantile-lstm", *BASELINES])
def model(request, offline):
    return offline.catalogue.model(request.param)


def test_later_bars_change_nothing(model):
    history = wander(300, earnings=quarterly(date(2026, 4, 30)))
    origins = np.arange(270, 300)
    together = model.quantiles(history, origins, HORIZONS)
    alone = [model.quantiles(history[: origin + 1], np.array([origin]), HORIZONS)[0] for origin in origins]
    np.testing.assert_allclose(alone, together, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("factor", [1e-4, 100])
def test_the_price_scale_changes_nothing(model, factor):
    history = wander(200)
    found = [model.quantiles(each, last(history), HORIZONS) for each in (history, scaled(history, factor))]
    np.testing.assert_allclose(*found, rtol=1e-3, atol=1e-6)


def test_ranges_hold_on_a_random_walk(model):
    history = wander(1500, seed=3)
    origins = np.arange(1100, 1499)
    quantiles = model.quantiles(history, origins, [1])
    assert 0.74 < scores.coverage(quantiles, returns.ahead(history.bars, origins, [1]), 80) < 0.86


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        (wander(8), "there are 8"),
        (changed(wander(200), open=5, high=5, low=5, close=5), "moved too seldom"),
        (changed(wander(200), close=np.append(np.linspace(20, 10, 199), -37.6)), "which was -37.6"),
    ],
)
def test_a_refusal_gives_its_reason(model, history, reason):
    with pytest.raises(StocktuiError, match=reason):
        model.quantiles(history, last(history), HORIZONS)


def test_a_step_between_segments_is_no_return():
    history = wander(200)
    segment = np.arange(200) // 50
    shifted = changed(history, segment=segment, close=history.bars.close * 3.0**segment)
    found = [
        baselines.Baseline("ewma").quantiles(h, last(h), [1])
        for h in (changed(history, segment=segment), shifted)
    ]
    np.testing.assert_allclose(*found)


def test_garch_matches_arch():
    from arch import arch_model

    close = wander(260).bars.close
    past = np.diff(np.log(close)) * np.repeat([1, 3, 1, 2], [100, 50, 80, 29])
    history = changed(wander(260), close=np.exp(np.append(0, past.cumsum())))
    fit = arch_model(100 * past, mean="Zero", dist="t").fit(last_obs=252, disp="off")
    spread = np.sqrt(fit.forecast(horizon=20, start=258).variance.to_numpy()[-1].cumsum()[[0, 4, 19]]) / 100
    expected = spread * fit.model.distribution.ppf(0.9, [fit.params["nu"]])
    found = baselines.Baseline("garch").quantiles(history, last(history), HORIZONS)
    np.testing.assert_allclose(found[0, :, 6], expected, rtol=0.01)


def test_arima_matches_statsmodels():
    from statsmodels.tsa.arima.model import ARIMA

    history = wander(260)
    ours = baselines.Baseline("arima", lambda _, samples: [[0.5, -0.2, 1.0]] * len(samples))
    level, variance = np.log(history.bars.close), np.mean(returns.past(history.bars)[1:253] ** 2)
    theirs = ARIMA(level, order=(1, 1, 1)).filter([0.5, -0.2, variance]).get_forecast(20).conf_int(alpha=0.2)
    found = ours.quantiles(history, last(history), HORIZONS)
    np.testing.assert_allclose(found[0][:, [2, 6]], theirs[[0, 4, 19]] - level[-1], atol=1e-5)


@settings(max_examples=30)
@given(
    days=st.integers(25, 900),
    daily=st.floats(1e-4, 0.3),
    missing=st.sets(st.sampled_from(["open", "high", "low", "volume"])),
    shock=st.sampled_from([1, 0.01, 50, -1]),
    dated=st.booleans(),
)
def test_quantiles_are_finite_and_in_order(shipped, days, daily, missing, shock, dated):
    history = wander(days, days, daily=daily, earnings=quarterly(date(2026, 4, 2)) if dated else None)
    close = history.bars.close * np.where(np.arange(days) == days - 3, shock, 1)
    history = changed(history, close=close, **dict.fromkeys(missing, np.nan))
    quantiles = shipped.quantiles(history, last(history), range(1, 21))
    assert np.isfinite(np.exp(quantiles)).all()
    assert (np.diff(quantiles) > 0).all()


def test_holes_in_the_bars_and_their_first_day_change_nothing(shipped):
    whole = wander(2200)
    history = replace(whole, bars=whole.bars[np.random.default_rng(0).random(2200) > 0.05])
    together = shipped.quantiles(history, np.arange(len(history)), HORIZONS)
    for origin in range(len(history) - 40, len(history), 3):
        cut = history[origin - 1700 : origin + 1]
        np.testing.assert_allclose(
            shipped.quantiles(cut, last(cut), HORIZONS)[0], together[origin], rtol=1e-5
        )


@pytest.mark.parametrize(
    "history",
    [
        wander(symbol="EURUSD=X"),
        wander(symbol="CL=F"),
        wander(symbol="BTC-USD"),
        changed(wander(symbol="no-volume"), volume=0),
        replace(wander(), calendar=replace(wander().calendar, name="24/7")),
    ],
)
def test_only_shares_drift(shipped, history):
    quantiles = shipped.quantiles(history, last(history), HORIZONS)
    np.testing.assert_allclose(quantiles, -quantiles[..., ::-1], atol=1e-7)
    assert (quantiles[..., MEDIAN] == 0).all()
    assert (shipped.quantiles(wander(), last(history), HORIZONS)[..., MEDIAN] > 0).all()


def test_a_market_with_quiet_weekends_gets_narrower_ranges_for_them(shipped, offline):
    days = np.datetime64("2026-03-27") - np.arange(400).astype("m8[D]")[::-1]  # Up to a Friday.
    moves = np.random.default_rng(0).normal(0, 0.03, 400) * np.where(np.is_busday(days), 1, 0.5)
    bars = Bars.of("COIN", "1d", days, close=np.exp(moves.cumsum()))
    history = History(bars, offline.prices.calendars.of(bars))
    friday, saturday = shipped.quantiles(history, np.array([398, 399]), [1])[:, 0, -1]
    assert saturday < 0.75 * friday


def test_a_daily_model_refuses_other_bars(shipped):
    history = replace(wander(), bars=replace(wander().bars, interval="5m"))
    with pytest.raises(StocktuiError, match="daily model"):
        shipped.quantiles(history, last(history), HORIZONS)


def test_unusual_series_get_calibrated_ranges(shipped, offline, real_data):
    for path in (real_data / "prices" / "unusual").iterdir():
        (history,) = offline.histories.load(path)
        origins = np.arange(20, len(history) - 1)
        quantiles = shipped.quantiles(history, origins, [1])[:, 0]
        happened = returns.ahead(history.bars, origins, [1])[:, 0]
        known = np.isfinite(happened + quantiles[:, 0])
        # Two standard errors on top, for the listings that are only months old.
        slack = 0.05 + (known.sum() < 300) * 0.8 / np.sqrt(known.sum())
        assert scores.coverage(quantiles[known], happened[known], 80) == pytest.approx(0.8, abs=slack), (
            path.name
        )
