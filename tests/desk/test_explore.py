import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.analysis import explore
from stocktui.engine.market.bars import Bars
from tests.replay import walk


def series(frame, **more):
    return explore.series(Bars.of("X", "1d", frame.index.to_numpy(), close=frame["close"], **more))


def test_returns_include_dividends():
    frame = pd.DataFrame({"close": [100, 100, 98, 98, 98]}, pd.bdate_range("2024-01-01", periods=5))
    assert explore.summary(series(frame, dividend=[0, 0, 2, 0, 0])).total_return == pytest.approx(0)


@given(st.integers(0, 10**6))
def test_the_figures_agree_with_pandas_when_calendars_differ(seed):
    first, second = walk(80, seed), walk(80, seed + 1).sample(60, random_state=seed).sort_index()
    shared = pd.concat([first["close"], second["close"]], axis=1, join="inner")
    every = [series(first), series(second), series(first * 2)]
    matrix = explore.correlations(every)
    assert matrix[0, 1] == matrix[1, 0] == pytest.approx(shared.pct_change().corr().iloc[0, 1])
    assert (matrix[0, 2], explore.regression(*every[:2]).correlation) == pytest.approx((1, matrix[0, 1]))
    assert explore.correlations(every, prices=True)[0, 1] == pytest.approx(shared.corr().iloc[0, 1])
    returns, summary = first["close"].pct_change(), explore.summary(every[0])
    assert summary.risk == pytest.approx(100 * returns.std() * 252**0.5)
    assert (summary.skew, summary.kurtosis) == pytest.approx(
        (returns.skew(), returns.kurt()), rel=0.2, abs=0.15
    )


def test_a_histograms_density_has_the_area_of_its_bins():
    wealth = np.exp(np.random.default_rng(0).normal(0, 0.01, 3000).cumsum())
    drawn = explore.histogram(explore.ReturnSeries("X", np.arange(3000).astype("M8[D]"), wealth, wealth), 60)
    assert drawn.density.sum() == pytest.approx(drawn.days.sum(), rel=0.01)


@pytest.mark.parametrize(
    ("view", "rows", "words"),
    [
        ("summary", 6, "Drawdown"),
        ("returns", 6 * 21, "daily return"),
        ("histogram", 6, "skew"),
        ("pairs", 15, "AMZN"),
        ("correlation", 15, "1.00"),
        ("risk", 6, "Mean return"),
    ],
)
def test_each_view_prints_rows_and_a_picture(stocktui, view, rows, words):
    arguments = ("explore", "--demo", "--view", view, "--start", "2023-08-22")
    assert len(stocktui(*arguments, "--format", "json").rows) == rows
    assert words in stocktui(*arguments).out


def daily(first, last, weekmask="Mon Tue Wed Thu Fri"):
    days = pd.bdate_range(first, last, freq="C", weekmask=weekmask)
    return Bars.of("X", "1d", days.to_numpy(), close=100 + np.arange(len(days)) % 2)


@pytest.mark.parametrize(
    ("period", "last", "first"),
    [
        ("1Y", "2026-12-31", "2025-12-31"),
        ("1Y", "2024-02-29", "2023-02-28"),
        ("1M", "2026-03-31", "2026-02-27"),
        ("3M", "2026-06-01", "2026-02-27"),
        ("5Y", "2026-12-31", "2021-12-31"),
    ],
)
def test_a_period_runs_from_the_close_on_or_before_its_calendar_day(period, last, first):
    summary = explore.summary(explore.series(daily("2020-01-01", last), period))
    assert (str(summary.first), str(summary.last), summary.short) == (first, last, False)


@pytest.mark.parametrize(
    ("weekmask", "days"), [("Sun Mon Tue Wed Thu", 252), ("Mon Tue Wed Thu Fri Sat Sun", 365)]
)
def test_a_year_has_as_many_days_as_the_symbol_trades(weekmask, days):
    series = explore.series(daily("2025-01-01", "2025-12-31", weekmask))
    assert explore.summary(series).risk == pytest.approx(100 * series.returns.std(ddof=1) * days**0.5)


def test_old_and_short_series_are_marked(stocktui, tmp_path):
    files = {"FULL": walk(), "OLD": walk(end="2023-06-30"), "NEW": walk(60)}
    for name, frame in files.items():
        frame.to_csv(tmp_path / f"{name}.csv")
    arguments = ("explore", *(tmp_path / f"{name}.csv" for name in files), "--offline")
    rows = stocktui(*arguments, "--format", "json").rows
    assert [(row["old"], row["short"]) for row in rows] == [(False, False), (True, False), (False, True)]
    pairs = stocktui(*arguments, "--view", "correlation", "--format", "json").rows
    assert [(row["old"], row["short"]) for row in pairs] == [(True, False), (False, True), (True, True)]
    table = stocktui(*arguments).out
    assert "OLD from the close of 2022-06-30 to 2023-06-30: old" in table
    assert "NEW short" in table
    assert not stocktui(*arguments, "--end", "2023-07-03", "--format", "json").rows[0]["old"]


def test_symbols_are_sorted_from_high_to_low_and_keep_both_names_of_the_mean(stocktui):
    rows = stocktui("explore", "--demo", "--sort", "mean_return", "--format", "json").rows
    means = [row["mean_return"] for row in rows]
    assert means == sorted((row["expected_return"] for row in rows), reverse=True)
    assert stocktui("explore", "--demo", "--sort", "luck").code == 2
