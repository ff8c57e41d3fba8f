"""Inflation, unemployment and growth as inputs."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.features.exogenous import latest_known
from stocktui.engine.market import macro

MONTHS = pd.date_range("2018-01-01", "2030-12-01", freq="MS").date
CAUTIOUS_LAGS = {"inflation": 50, "unemployment": 45, "gdp": 125}


def known_on(name, levels, moment):
    times, figures = macro.releases(macro.SERIES[name], levels)
    ends = np.array([moment], "M8[s]")
    return latest_known(np.array(figures), np.array(times, "M8[s]"), ends, macro.SERIES[name].lasts)[0]


@given(st.sampled_from(list(CAUTIOUS_LAGS)), st.integers(0, 3000), st.integers(0, 23))
def test_no_figure_counts_before_its_lag_and_some_figure_always_does(name, days, hour):
    moment = np.datetime64("2020-01-01T00") + np.timedelta64(24 * days + hour, "h")
    levels = {day: 100 + index**1.5 for index, day in enumerate(MONTHS[:: 3 if name == "gdp" else 1])}
    today = moment.item().date()
    out = {day: level for day, level in levels.items() if day + timedelta(CAUTIOUS_LAGS[name]) <= today}
    assert known_on(name, levels, moment) == known_on(name, out, moment)


def test_a_year_of_change_is_by_date_and_a_missing_month_keeps_the_one_before():
    levels = {day: 100 * 1.03 ** (index / 12) for index, day in enumerate(MONTHS) if day != date(2022, 10, 1)}
    for day in pd.date_range("2022-09-01", "2024-03-01", freq="10D"):
        assert known_on("inflation", levels, day) == pytest.approx(3)


def test_figures_held_up_by_the_shutdown_wait_for_their_release():
    levels = {date(2025, 8, 1): 4.3, date(2025, 9, 1): 4.4}
    assert known_on("unemployment", levels, "2025-11-19") == 4.3
    assert known_on("unemployment", levels, "2025-12-11") == 4.4


def test_a_model_reads_them_from_fred_and_then_from_the_store(stocktui, yahoo):
    command = (
        "train",
        "AAPL",
        "--recipe",
        "tiny",
        "--inputs",
        "close,inflation,unemployment,gdp",
        "--format",
        "json",
    )
    yahoo.answers["fredgraph"] = (200, "<html>Try later</html>")
    failing = stocktui(*command)
    assert failing.rows[0]["left_out"] == "inflation unemployment gdp" and "not a series" in failing.err
    yahoo.answers.clear()
    trained = stocktui(*command, "--use").rows[0]
    assert trained["left_out"] == ""
    asked = len(yahoo.asked("fredgraph"))
    assert (
        stocktui("forecast", "AAPL", "--horizon", "1", "--format", "json").rows[0]["model"]
        == trained["model"]
    )
    assert len(yahoo.asked("fredgraph")) == asked


def test_a_shorter_answer_takes_nothing_from_the_store(engine, yahoo):
    series = engine.histories.macro
    series.refresh("unemployment")
    whole, tomorrow = series.stored("unemployment"), engine.context.now() + timedelta(2)
    engine.context.now = lambda: tomorrow
    yahoo.answers["fredgraph"] = (200, "observation_date,UNRATE\n2020-01-01,9.5\n")
    series.refresh("unemployment")
    times, figures = series.stored("unemployment")
    assert times == whole[0] and 9.5 in figures


@pytest.mark.parametrize(
    ("file", "day"), [("fred_UNRATE", date(2025, 10, 1)), ("fredgraph_legacy", date(1946, 1, 1))]
)
def test_recorded_answers_are_read_without_their_missing_rows(engine, yahoo, real_data, file, day):
    yahoo.answers["fredgraph"] = (200, (real_data / "responses" / f"{file}.csv").read_bytes())
    levels = engine.histories.macro.fetch("unemployment")
    assert len(levels) > 100 and day not in levels
