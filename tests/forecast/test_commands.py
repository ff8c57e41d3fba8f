import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from stocktui.engine.forecast.result import BASELINES, LEVEL_NAMES
from stocktui.engine.market import series
from tests.forecast.series import wander


@pytest.fixture
def rows(stocktui):
    def run(*arguments):
        result = stocktui(*arguments, "--offline", "--format", "json")
        assert result.code == 0, result.err
        return result.rows

    return run


def test_rows_follow_the_contract_and_the_calendar(rows, written):
    found = rows("forecast", written(wander()))
    assert list(found[0]) == [
        "symbol", "model", "as_of", "horizon", "target_date", "close", *LEVEL_NAMES,
        "p_up", "earnings", "in_sample", "price", "price_time",
    ]  # fmt: skip
    # 3 April is Good Friday.
    assert [row["target_date"] for row in found] == ["2026-03-30", "2026-04-06", "2026-04-27"]
    assert {(row["model"], row["earnings"], row["in_sample"]) for row in found} == {
        ("quantile-lstm", None, False)
    }


def test_since_gives_what_each_day_gave(rows, written):
    path = written(wander(1000))
    found = rows("forecast", path, "--since", "2022-12-29", "--as-of", "2023-01-03", "--horizon", "2")
    assert [row["in_sample"] for row in found] == [True, True, False, False]
    assert rows("forecast", path, "--as-of", "2023-01-01", "--horizon", "2") == [pytest.approx(found[1])]


def test_an_earnings_file_dates_a_price_file(rows, written, tmp_path):
    dates = tmp_path / "dates.csv"
    dates.write_text("symbol,date,when\nWALK,2026-03-31,after_close\n")
    found = rows("forecast", written(wander()), written(wander(symbol="OTHER")), "--earnings", dates)
    assert [row["earnings"] for row in found] == [False, True, True, None, None, None]


def test_a_symbol_takes_its_next_date_from_the_quote(stocktui, yahoo):
    moment = int((datetime.now(UTC) + timedelta(days=12)).timestamp())
    yahoo.listings["AAPL"].quote = dict.fromkeys(("earningsTimestamp", "earningsTimestampStart"), moment)
    assert [row["earnings"] for row in stocktui("forecast", "AAPL", "--format", "json").rows] == [
        False,
        False,
        True,
    ]
    assert "Earnings on" in stocktui("forecast", "AAPL").out
    assert stocktui("evaluate", "AAPL", "--live", "--format", "json").rows[-1]["issued"] == 1


def test_a_price_past_the_outer_quantiles_gets_no_figure(stocktui, rows, written):
    history = wander()
    arguments = ("forecast", written(history), "--price", history.bars.close[-1] * 0.92)
    day, _, month = rows(*arguments)
    assert (day["p_beyond"], day["p_beyond_under"]) == (None, 0.025)
    assert month["p_touch"] > 1.7 * month["p_beyond"]
    assert "under 2.5%" in stocktui(*arguments, "--offline").out


@pytest.mark.parametrize(("distance", "factor"), [("5%", 0.95), ("-5%", 0.95), ("+5%", 1.05)])
def test_a_price_can_be_a_distance_from_each_symbols_own(stocktui, distance, factor):
    flags = ("--price", distance, "--horizon", "5", "--demo", "--format", "json")
    rows = stocktui("forecast", "AAPL", "NVDA", *flags).rows
    assert [row["level"] for row in rows] == pytest.approx([173.93 * factor, 410.17 * factor])
    assert all(0 < row["p_touch"] < 1 for row in rows)
    assert f"{410.17 * factor:.2f}" in stocktui("forecast", "--list", "Sample", *flags[:-2]).out


def test_the_table_says_what_is_not_known(stocktui, written):
    out = stocktui("forecast", written(wander(symbol="[bold]X")), "--offline").out
    assert all(words in out for words in ("[bold]X", "80% range", "no edge", "dates are not known", "usual"))


def test_intraday_bars_get_their_own_model_and_skip_the_night(stocktui, tmp_path):
    path = tmp_path / "FAST.csv"
    times = pd.date_range("2026-03-27 13:30", "2026-03-27 19:50", freq="5min", tz="UTC")
    pd.DataFrame({"date": times, "close": wander(len(times)).bars.close}).to_csv(path, index=False)
    result = stocktui("forecast", path, "--horizon", "1,2", "--offline", "--format", "json")
    assert [(row["model"], row["target_date"]) for row in result.rows] == [
        ("time-of-day", "2026-03-27T19:55:00Z"),
        ("time-of-day", "2026-03-30T13:30:00Z"),
    ]
    assert result.err == ""
    assert stocktui("forecast", path, "--model", "quantile-lstm", "--offline").code == 1


def test_one_bad_source_leaves_the_others(stocktui, written):
    result = stocktui(
        "forecast", written(wander(5, symbol="NEW")), written(wander()), "--offline", "--format", "json"
    )
    assert (result.code, len(result.rows)) == (1, 3)
    assert "NEW: quantile-lstm needs 21 bars" in result.err


@pytest.mark.parametrize(
    "flags",
    [
        ("--horizon", "21"),
        ("--horizon", "1,,x"),
        ("--model", "nothing"),
        ("--model", "../up"),
        ("--price", "0"),
        ("--since", "2026-02-01", "--as-of", "2026-01-01"),
    ],
)
def test_bad_flags_are_usage_errors(stocktui, written, flags):
    assert stocktui("forecast", written(wander(30)), *flags, "--offline").code == 2


def test_evaluate_counts_only_bars_after_the_cutoff(stocktui, written):
    history = wander(1000)
    path, unseen = written(history), np.count_nonzero(history.bars.days > np.datetime64("2022-12-31"))
    result = stocktui("evaluate", path, "--since", "2022-06-01", "--offline", "--format", "json")
    assert [(row["horizon"], row["model"], row["n_test"]) for row in result.rows] == [
        (horizon, model, unseen - horizon)
        for horizon in (1, 5, 20)
        for model in ("quantile-lstm", *BASELINES)
    ]
    assert "cut-off" in result.err
    out = stocktui("evaluate", path, "--offline").out
    assert all(words in out for words in ("Always up", "no edge", "within noise"))
    assert stocktui("evaluate", written(history[:100]), "--offline").code == 1


def test_heavy_libraries_stay_out_of_the_process(offline):
    series.write(offline.context.db, replace(wander().bars, source="Yahoo"), offline.context.now())
    offline.forecasts.latest("WALK")  # Builds the calendar, which takes pandas once a month.
    code = """
import sys
from stocktui.cli.main import run
for model in ("quantile-lstm", "garch"):
    assert not run(["forecast", "WALK", "--offline", "--model", model])
assert not {"arch", "statsmodels", "scipy", "pandas", "tensorflow"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "garch" in done.stdout


@pytest.mark.parametrize("interval", ["1wk", "1mo"])
@pytest.mark.parametrize("day", ["2026-02-25", "2026-02-27", "2026-02-28", "2026-03-02"])
def test_as_of_does_not_see_the_rest_of_a_week_or_a_month(rows, written, interval, day):
    history, flags = wander(), ("--model", "ewma", "--interval", interval)
    as_of = rows("forecast", written(history), *flags, "--as-of", day)
    known = np.count_nonzero(history.bars.days <= np.datetime64(day))
    assert as_of == rows("forecast", written(history[:known]), *flags)


def test_as_of_does_not_see_a_session_that_opens_on_that_evening_in_utc(rows, tmp_path):
    path = tmp_path / "BHP.AX.csv"
    times = pd.date_range("2026-02-02", "2026-02-07", freq="h", tz="Australia/Sydney")
    times = times[times.indexer_between_time("10:00", "15:00")]
    pd.DataFrame({"date": times, "close": wander(len(times)).bars.close}).to_csv(path, index=False)
    flags = ("--model", "ewma", "--horizon", "1", "--as-of", "2026-02-05")
    found = rows("forecast", path, *flags, "--since", "2026-02-05")
    assert [found[0]["as_of"], found[-1]["as_of"]] == ["2026-02-04T23:00:00Z", "2026-02-05T04:00:00Z"]
    assert rows("forecast", path, *flags) == found[-1:]


def test_evaluate_says_how_many_bars_had_no_forecast(stocktui, written):
    result = stocktui("evaluate", written(wander(45)), "--offline")
    assert "quantile-lstm has no forecast from 20 of 45 bars" in result.err
