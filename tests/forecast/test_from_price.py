from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import stocktui as package
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.network import Network
from stocktui.engine.forecast.result import LEVEL_NAMES
from stocktui.engine.market.earnings import Report
from stocktui.engine.market.quote import Trade
from tests.forecast.series import FRIDAY, quarterly, wander, width
from tests.replay import Listing, walk

MONDAY = date(2026, 3, 30)


@pytest.fixture
def made(offline):
    """The forecast at a close, of a walk on an exchange's calendar."""

    def make(calendar="XNYS", earnings=(), day=None):
        history = replace(wander(earnings=earnings), calendar=offline.prices.calendars.named(calendar))
        return offline.forecasts.as_of(history, day)

    return make


def at(forecast, time, move=0.0, zone="America/New_York"):
    return from_price(
        forecast, Trade(forecast.close * (1 + move), pd.Timestamp(time, tz=zone).to_pydatetime())
    )


def widths(forecast, day, times, **more):
    return [width(at(forecast, f"{day} {time}", **more).steps[0]) for time in times]


def test_at_the_close_itself_nothing_changes(made):
    forecast = made()
    for live, closed in zip(at(forecast, "2026-03-27 16:00").steps, forecast.steps, strict=True):
        assert (live.prices, live.target) == (pytest.approx(closed.prices), closed.target)


def test_the_range_narrows_by_a_clock_of_variance(made):
    forecast = made()
    found = widths(forecast, MONDAY, ("04:00", "09:30", "10:00", "12:00", "15:00", "15:59"))
    assert all(earlier > later > 0 for earlier, later in pairwise([width(forecast.steps[0]), *found]))
    assert found[3] / found[1] < 0.8 * (4 / 6.5) ** 0.5  # Far less than by the root of the time left.


def test_the_range_follows_the_price_and_up_stays_against_the_close(made):
    forecast = made()
    calm, fallen = at(forecast, "2026-03-30 12:00"), at(forecast, "2026-03-30 12:00", -0.07)
    assert (fallen.close, fallen.steps[0].target) == (forecast.close, MONDAY)
    assert fallen.steps[0].median == pytest.approx(0.93 * forecast.close, rel=0.002)
    assert fallen.steps[0].p_up < 0.01 < fallen.steps[-1].p_up < 0.4
    assert all(width(wild) > width(quiet) for wild, quiet in zip(fallen.steps, calm.steps, strict=True))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 6 * 86_400), st.floats(-0.95, 20))
def test_any_later_price_gives_a_sound_forecast(made, request, seconds, move):
    forecast = vars(request).setdefault("forecast", None) or made(earnings=quarterly(MONDAY))
    vars(request)["forecast"], time = forecast, forecast.price_time + timedelta(seconds=seconds)
    live = from_price(forecast, Trade(forecast.close * (1 + move), time))
    assert [step.horizon for step in live.steps] == list(range(1, 21))
    assert live.periods[0].closes > time.timestamp()
    assert all(np.all(np.diff(step.prices) > 0) and 0 <= step.p_up <= 1 for step in live.steps)


@pytest.mark.parametrize(
    ("report", "before", "after"),
    [
        (Report(FRIDAY, "after_close"), "2026-03-27 16:10", "2026-03-27 17:00"),
        (
            Report(FRIDAY, "after_close", time=datetime(2026, 3, 27, 22, tzinfo=UTC)),
            "2026-03-27 17:59",
            "2026-03-27 18:01",
        ),
        (Report(MONDAY, "before_open"), "2026-03-30 06:00", "2026-03-30 09:00"),
        (Report(MONDAY, "after_close"), "2026-03-30 16:05", "2026-03-30 18:00"),
    ],
)
def test_a_report_widens_the_range_until_the_price_is_later_than_it(made, report, before, after):
    forecast = made(earnings=(*quarterly(report.day, when=report.when)[:-1], report))
    early, late = at(forecast, before), at(forecast, after)
    assert (early.steps[0].earnings, early.report) == (True, report)
    assert (late.steps[0].earnings, late.steps[-1].earnings, late.report) == (False, False, None)
    assert width(late.steps[0]) < 0.9 * width(early.steps[0])


def test_tonights_report_is_in_tomorrows_range_and_not_in_todays(made):
    today, tomorrow, *_ = at(made(earnings=quarterly(MONDAY)), "2026-03-30 15:00").steps
    assert (today.earnings, tomorrow.earnings) == (False, True)
    assert width(tomorrow) > 1.3 * width(at(made(), "2026-03-30 15:00").steps[1])


def test_a_half_day_ends_early(made):
    forecast = made(day=date(2025, 11, 26))
    late, over = at(forecast, "2025-11-28 12:55"), at(forecast, "2025-11-28 13:05")
    assert (late.steps[0].target, over.steps[0].target) == (date(2025, 11, 28), date(2025, 12, 1))
    assert width(late.steps[0]) < 0.15 * width(over.steps[0])


def test_no_variance_is_spent_over_lunch(made):
    times = ("11:00", "11:35", "12:25", "13:00")
    morning, early, late, afternoon = widths(made("XTKS"), MONDAY, times, zone="Asia/Tokyo")
    assert morning > early == late > afternoon


def test_a_market_that_never_shuts_spends_it_evenly(made):
    forecast = made("24/7")
    (left,) = widths(forecast, "2026-03-28", ["18:00"], zone="UTC")
    assert left / width(forecast.steps[0]) == pytest.approx(0.5, abs=0.06)


def test_last_and_at_hide_later_bars_and_store_nothing(stocktui, written, offline):
    flags = ("--last", 90, "--at", "2026-03-25T12:00-04:00", "--offline", "--format", "json")
    whole = stocktui("forecast", written(wander()), *flags).rows
    assert whole == stocktui("forecast", written(wander()[:-3]), *flags).rows
    assert [whole[0][name] for name in ("as_of", "target_date", "price", "price_time")] == [
        "2026-03-24", "2026-03-25", 90, "2026-03-25T16:00:00Z",
    ]  # fmt: skip
    assert not offline.context.db.count("issued_forecasts")


def test_weekly_bars_start_from_the_price_too(stocktui, written):
    flags = (
        "--interval",
        "1wk",
        "--model",
        "ewma",
        "--horizon",
        1,
        "--last",
        90,
        "--offline",
        "--format",
        "json",
    )
    tuesday, friday = (
        stocktui("forecast", written(wander()), *flags, "--at", f"2026-03-{day}T12:00-04:00").rows[0]
        for day in (24, 27)
    )
    assert tuesday["target_date"] == friday["target_date"] == "2026-03-23"
    assert tuesday["q90"] > friday["q90"] > 90 == friday["q50"]


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        ("--last 90", 2, "go together"),
        ("--last 90 --at 2026-03-30T12:00", 2, "with an offset"),
        ("--last 0 --at 2026-03-30T12:00Z", 2, "--last must be"),
        ("--last 90 --at 2026-03-30T12:00Z --since 2026-01-01", 2, "--since"),
        ("--last 90 --at 2026-06-30T12:00Z", 1, "too long before"),
        ("--last 90 --at 2001-06-30T12:00Z", 1, "none of its bars"),
    ],
)
def test_a_bad_start_says_why(stocktui, written, flags, code, words):
    result = stocktui("forecast", written(wander(60)), *flags.split(), "--offline")
    assert (result.code, words in result.err) == (code, True)


@pytest.fixture
def trading(yahoo):
    """AAPL, 7% down in the first minutes of a session."""
    listing = yahoo.listings["AAPL"] = Listing(walk(end="2026-03-27"), open=True)
    listing.quote["regularMarketPrice"] = round(0.93 * listing.bars["close"].iloc[-2], 2)
    return listing


def test_a_symbol_is_live_by_default_and_as_if_it_traded_then(trading):
    with package.open() as desk:
        live, closed = desk.forecast("AAPL"), desk.forecast("AAPL", at_close=True)
        assert (live[0].price, closed[0].price) == (trading.quote["regularMarketPrice"], closed[0].close)
        assert live == desk.forecast("AAPL", last=live[0].price, at=live[0].price_time)
        (row,) = desk.watch("AAPL")
    assert (row.q10, row.q90, row.p_up) == (live[0].q10, live[0].q90, live[0].p_up)
    assert (row.close_q10, row.close_q90, row.outside) == (closed[0].q10, closed[0].q90, True)


def test_a_quote_moves_the_forecast_with_no_run_of_the_network(trading, engine, monkeypatch):
    def latest():
        engine.quotes.refresh(["AAPL"])
        forecast, history = engine.forecasts.latest("AAPL"), engine.forecasts.history("AAPL")
        return forecast, engine.forecasts.hit_rate(forecast), engine.forecasts.drivers(history, forecast)

    engine.prices.refresh("AAPL")
    before, *_ = latest()
    monkeypatch.setattr(Network, "run", None)
    trading.quote["regularMarketPrice"] += 1
    assert latest()[0].steps[0].median == pytest.approx(before.steps[0].median + 1, abs=0.02)


def test_a_stale_quote_gives_the_range_as_it_stood_then(trading):
    with package.open() as desk:
        fresh = desk.forecast("AAPL")
    with package.open(offline=True) as desk:
        assert (desk.quote("AAPL")[0].stale, desk.forecast("AAPL")) == (True, fresh)


def test_after_the_bell_the_next_close_is_tomorrows_though_the_bar_is_not_in(trading, engine):
    engine.prices.refresh("AAPL")
    trading.quote |= {"marketState": "POST", "regularMarketTime": trading.session()[0] + 23_398}
    engine.quotes.refresh(["AAPL"])
    forecast = engine.forecasts.latest("AAPL")
    assert (forecast.as_of, forecast.steps[0].target, len(forecast.steps)) == (date(2026, 3, 26), MONDAY, 20)
    assert engine.snapshots.of(["AAPL"])[0].next_range == forecast.steps[0]


def test_a_post_market_price_is_used_and_a_closing_one_changes_nothing(yahoo):
    listing = yahoo.listings["AAPL"] = Listing(walk(end="2026-03-27"))
    close = listing.bars["close"].iloc[-1]
    listing.quote["regularMarketTime"] = listing.traded() + 2
    with package.open() as desk:
        assert desk.forecast("AAPL") == desk.forecast("AAPL", at_close=True)
    listing.quote |= {
        "marketState": "POST",
        "postMarketPrice": close + 3,
        "postMarketTime": listing.traded() + 3600,
    }
    with package.open() as desk:
        row = desk.forecast("AAPL")[0]
    assert (row.price, row.price_time, row.target_date) == (
        close + 3,
        datetime(2026, 3, 27, 21, tzinfo=UTC),
        MONDAY,
    )


def test_a_quote_in_doubt_is_not_started_from(trading):
    trading.quote["regularMarketPrice"] = 0.01
    with package.open() as desk:
        rows = desk.forecast("AAPL")
    assert rows[0].price == rows[0].close
    assert any("from the last close" in note for note in rows.notes)


def test_the_live_record_keeps_the_forecast_made_at_the_close(trading, engine):
    engine.context.now = lambda: datetime(2026, 3, 27, 13, 41, tzinfo=UTC)
    engine.quotes.refresh(["AAPL"])
    engine.prices.refresh("AAPL")
    trading.reports = [datetime(2026, 1, 29, 16)]
    engine.earnings_dates.refresh("AAPL")
    assert engine.forecasts.latest("AAPL").live
    ((packed,),) = engine.context.db.read("SELECT returns FROM issued_forecasts")
    closed = engine.forecasts.at_close("AAPL")
    kept = closed.close * np.exp(np.frombuffer(packed, "<f4")[: len(LEVEL_NAMES)])
    assert kept == pytest.approx(closed.steps[0].prices)
