"""`earnings`, and the record on report days that stands beside a range."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import stocktui as package
from stocktui.api.earnings import reports_by_day
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.forecast.moves import mean_move
from stocktui.engine.forecast.reports import report_moves
from stocktui.engine.forecast.result import POOLED_REPORTS, Z_SCORES
from stocktui.engine.market.earnings import Report
from tests.forecast.series import FRIDAY, quarterly, wander
from tests.replay import Listing, walk

LAST = pd.Timestamp("2025-10-29")  # A Wednesday.


def company(next_report=None, count=15, hour="17h", **more):
    """It has reported on every thirteenth Tuesday."""
    past = [LAST - pd.Timedelta(days=8 + 91 * back) + pd.Timedelta(hour) for back in range(count)]
    stamp = next_report and pd.Timestamp(next_report, tz="America/New_York").timestamp()
    return Listing(walk(1100, end=LAST), reports=past, quote={"earningsTimestamp": stamp} | more)


@pytest.fixture
def desk(yahoo):
    with package.open() as opened:
        opened._engine.context.now = lambda: datetime(2025, 10, 29, 23, tzinfo=UTC)
        yield opened


def test_the_mean_move_of_a_normal_is_four_fifths_of_its_deviation():
    assert mean_move(0.01 * np.array(Z_SCORES)) == pytest.approx(0.007979, rel=0.005)


@pytest.mark.parametrize(("hour", "before", "bars"), [("17h", 0, 1), ("8h", 1, 1), ("12h", 1, 2)])
def test_each_report_has_the_forecast_of_its_eve_and_the_move_that_came(desk, yahoo, hour, before, bars):
    listing = yahoo.listings["AAPL"] = company("2026-01-20 17:00", hour=hour)
    *past, coming = desk.earnings("AAPL")
    assert [row.date for row in past] == sorted(at.date() for at in listing.reports[:12])
    closes = listing.bars["close"]
    for row in past[::4]:
        eve = closes.index.get_loc(pd.Timestamp(row.date)) - before
        (said,) = desk.forecast("AAPL", as_of=closes.index[eve], horizon=bars)
        assert row.move == pytest.approx(100 * (closes.iloc[eve + bars] / closes.iloc[eve] - 1), abs=1e-3)
        assert (row.low, row.high) == pytest.approx(
            [100 * (q / said.close - 1) for q in (said.q10, said.q90)], abs=1e-3
        )
        assert row.held == (said.q10 <= closes.iloc[eve + bars] <= said.q90)
        assert 0.5 < row.forecast_move / ((row.high - row.low) / 2) < 0.8
    assert (coming.date, coming.when, coming.coming) == (date(2026, 1, 20), "after_close", True)
    assert coming.move is coming.held is None
    assert coming.forecast_move == pytest.approx(past[-1].forecast_move, rel=0.35)


def test_a_report_of_tonight_is_out_and_has_no_move_until_the_next_close(desk, yahoo):
    listing = yahoo.listings["AAPL"] = company("2025-10-29 16:30")
    del listing.reports[0]
    *past, last = desk.earnings("AAPL")
    (said,) = desk.forecast("AAPL", horizon=1, at_close=True)
    assert (len(past), last.date, last.coming, last.move) == (12, date(2025, 10, 29), False, None)
    assert last.high == pytest.approx(100 * (said.q90 / said.close - 1), abs=1e-3)


def test_a_report_is_to_come_until_its_stated_time(desk, yahoo):
    yahoo.listings["AAPL"] = company("2025-10-29 19:30", count=0)  # Half an hour from now.
    assert desk.earnings("AAPL")[-1].coming


def test_a_far_report_is_forecast_as_wide_as_a_near_one(shipped):
    def expected(report):
        history = wander(earnings=(*quarterly(FRIDAY - timedelta(40)), report))
        return report_moves(shipped, history, report)[0].forecast_move

    tonight = expected(Report(FRIDAY, "after_close"))
    for far in (Report(FRIDAY + timedelta(50), "before_open"), Report(FRIDAY + timedelta(3), estimated=True)):
        assert expected(far) == pytest.approx(1.06 * tonight, rel=0.01)


def test_a_report_in_a_gap_of_the_bars_has_no_figures_and_none_that_the_model_saw_counts(shipped):
    history = wander(1200)
    seen, lost = Report(date(2022, 6, 1), "before_open"), Report(date(2024, 6, 12), "before_open")
    keep = (history.bars.days < np.datetime64("2024-06-01")) | (
        history.bars.days > np.datetime64("2024-06-25")
    )
    first, second = report_moves(shipped, history[keep], seen, lost)
    assert (first.in_sample, first.held is None, first.counts) == (True, False, False)
    assert (second.move, second.forecast_move, second.held) == (None, None, None)


def test_a_fund_a_company_without_dates_and_a_new_listing(desk, yahoo):
    yahoo.listings["SPY"] = Listing(walk(end=LAST), quote={"quoteType": "ETF"})
    yahoo.listings["MSFT"] = Listing(walk(end=LAST))
    yahoo.listings["NEW"] = company("2026-01-28 17:00", count=0)
    yahoo.listings["NEW"].bars = walk(8, end=LAST)
    rows = desk.earnings("SPY", "MSFT", "NEW")
    assert [(row.symbol, row.date, row.forecast_move) for row in rows] == [("NEW", date(2026, 1, 28), None)]
    assert [str(each) for each in rows.failures] == ["MSFT: its earnings dates are not known"]
    assert "SPY is not a company, and has no earnings reports" in rows.notes


def test_a_weeks_reports_come_in_order_of_time_and_from_the_store_alone(desk, yahoo):
    days = {
        "AAPL": "2025-11-04 17:00",
        "GOOG": "2025-11-04 08:00",
        "MSFT": "2025-11-20 17:00",
        "AMZN": "2025-11-03 17:00",
    }
    for symbol, at in days.items():
        yahoo.listings[symbol] = company(at, count=0)
    week = date(2025, 11, 3), date(2025, 11, 7)
    asked = desk.earnings("AAPL", "GOOG", "MSFT", start=week[0], end=week[1])
    desk.quote("AMZN")
    yahoo.requests.clear()
    without_bars, *rest = reports_by_day(desk._session, list(days), *week)
    assert [(row.symbol, row.when) for row in asked] == [("GOOG", "before_open"), ("AAPL", "after_close")]
    assert [(row.symbol, row.date) for row in rest] == [(row.symbol, row.date) for row in asked]
    assert yahoo.requests == []
    assert (without_bars.symbol, without_bars.forecast_move) == ("AMZN", None)


def test_a_price_file_takes_its_dates_from_a_file(stocktui, written, tmp_path):
    prices, dates = written(wander()), tmp_path / "dates.csv"
    dates.write_text("symbol,date,when\nWALK,2026-01-15,after_close\n")
    assert "give them in --earnings" in stocktui("earnings", prices, "--offline").err
    (row,) = stocktui("earnings", prices, "--earnings", dates, "--offline", "--format", "json").rows
    assert (row["date"], type(row["held"])) == ("2026-01-15", bool)


def test_the_record_on_reports_stands_beside_a_range_only_if_one_lies_inside(stocktui):
    listed = stocktui("earnings", "AAPL", "--demo").out
    assert "Next on Thursday Nov 2, after the close: expect a move of ±" in listed
    assert "held 2 of 3 here; 76% of 3,220 for all companies" in listed
    assert "On reports" not in stocktui("forecast", "AAPL", "--demo").out
    # The report of the next day is not yet part of it.
    assert "held 2 of 2 here; 76% of" in stocktui("forecast", "AAPL", "--as-of", "2023-08-03", "--demo").out
    assert (
        "held 2 of 2 here" in stocktui("plan", "AAPL", "--stop", "5%", "--as-of", "2023-08-03", "--demo").out
    )
    other = stocktui("forecast", "AAPL", "--as-of", "2023-08-03", "--model", "ewma", "--demo").out
    assert "of 6 here; quantile-lstm's 76%" in other


def test_the_pooled_record_is_that_of_real_reports(offline, shipped, real_data):
    """A tenth of the companies, as a check on the figure that the benchmark takes from all."""
    files, held = InputFiles(real_data / "prices" / "earnings.csv"), []
    for path in sorted((real_data / "prices" / "universe").iterdir())[::10]:
        (history,) = offline.histories.load(path, files=files)
        reports = [report for report in history.earnings or () if report.day.year >= 2023]
        held += [each.held for each in report_moves(shipped, history, *reports) if each.counts]
    assert np.mean(held) == pytest.approx(POOLED_REPORTS.held / POOLED_REPORTS.reports, abs=0.05)
