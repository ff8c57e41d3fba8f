"""Today: moves net of the market, their reasons, the week's reports, new alerts and the market's movers."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stocktui as package
from stocktui.display import today as display
from stocktui.display.tables import width_of
from stocktui.engine.analysis.net_moves import Sensitivity
from stocktui.engine.market.indices import INDICES, SECTORS
from stocktui.engine.refresh.job import Focus
from tests.market.test_requests import App, many, to_yahoo
from tests.replay import Listing, walk

NOW = datetime(2026, 12, 10, 22, tzinfo=UTC)  # A Thursday, an hour after the close.
DAYS = pd.bdate_range(end="2026-12-10", periods=300, name="date")
MARKET = np.append(np.random.default_rng(1).normal(0, 0.008, 299), -0.03)


def listing(beta, own=0.0, seed=2, name="Example Inc.", noise=0.008, **more):
    """A share that follows the market, and on the last day makes a move of its `own` too."""
    returns = beta * MARKET + np.append(np.random.default_rng(seed).normal(0, noise, 299), own)
    close = 100 * (1 + returns).cumprod()
    prices = {"open": close, "high": close * 1.004, "low": close / 1.004, "close": close, "volume": 10**6}
    return Listing(pd.DataFrame(prices, DAYS).round(2), name, **more)


def report(time):
    return {"earningsTimestamp": int(pd.Timestamp(time, tz="America/New_York").timestamp())}


def section(rows, name, *fields):
    return [
        tuple(getattr(row, field) for field in ("symbol", *fields)) for row in rows if row.section == name
    ]


@pytest.fixture
def desk(yahoo):
    yahoo.listings |= {
        "SPY": listing(1, noise=0, quote={"quoteType": "ETF"}),
        "^GSPC": listing(1, noise=0, quote={"quoteType": "INDEX"}),
        "XLK": listing(1.2, quote={"quoteType": "ETF"}),
        "AAPL": listing(1, 0.06, 3, "Apple Inc."),
        "GOOG": listing(2, seed=4, name="Alphabet Inc."),  # Down 6%, all of it with the market.
        "MSFT": listing(1.5, 0.045, 5, "Microsoft Corporation"),  # Flat, when it should have fallen.
        "AMZN": listing(1, seed=6),
        "NVDA": listing(0.5, seed=7),
    }
    with package.open() as opened:
        opened._engine.context.now = lambda: NOW
        yield opened


def test_only_moves_of_a_symbols_own_are_unusual(desk):
    rows = desk.today()
    assert section(rows, "unusual", "net_pct", "market_pct") == [
        ("AAPL", pytest.approx(6, abs=0.4), pytest.approx(-3, abs=0.02)),
        ("MSFT", pytest.approx(4.5, abs=0.4), pytest.approx(-3, abs=0.02)),
    ]
    assert section(rows, "index") + section(rows, "sector") == [("^GSPC",), ("XLK",)]
    assert (rows.of("breadth")[0].falling >= 3, rows.failures) == (True, [])
    assert section(desk.today("SPY", "GOOG"), "unusual") == []


def test_without_its_market_a_move_is_whole_and_the_page_says_so(desk, yahoo):
    del yahoo.listings["SPY"]
    rows = desk.today()
    assert ("GOOG", None) in section(rows, "unusual", "market_pct")
    assert any("not net of the market" in text for line in display.page(rows, 78, True) for text, _ in line)


def test_a_share_abroad_is_netted_against_its_own_index(desk, yahoo):
    london = {"zone": "Europe/London", "opens": "8h"}
    yahoo.listings["SPY"] = listing(0)
    yahoo.listings |= {"^FTSE": listing(1, noise=0, **london), "VOD.L": listing(2, currency="GBp", **london)}
    rows = desk.today("VOD.L")
    assert (section(rows, "unusual"), rows.usual[0].market_pct) == ([], pytest.approx(-3, abs=0.02))


def test_a_future_that_trades_on_into_the_next_day_hides_no_share(desk, yahoo):
    yahoo.listings["CL=F"] = Listing(listing(0).bars.set_axis(DAYS + pd.offsets.BDay(1)), open=True)
    desk._engine.context.now = lambda: NOW + timedelta(hours=17)
    assert ("AAPL",) in section(desk.today("CL=F", "AAPL"), "unusual")


def test_a_halted_share_or_an_unlisted_split_is_no_mover(desk, yahoo):
    desk.today()
    yahoo.listings["HALT"] = Listing(listing(1, 0.3).bars.set_axis(DAYS - pd.offsets.BDay(3)))
    last = yahoo.listings["AMZN"].bars["close"].iloc[-2]
    yahoo.listings["AMZN"].quote = {"regularMarketPrice": last / 4, "regularMarketPreviousClose": last / 4}
    rows = desk.today("HALT", "AMZN", "NVDA")
    assert (section(rows, "unusual"), rows.judged) == ([], 1)


@pytest.mark.parametrize(
    ("time", "reason"),
    [
        ("2026-12-09 16:05", "report"),
        ("2026-12-10 07:00", "report"),
        ("2026-12-09 07:00", "headline"),
        ("2026-12-10 16:05", "headline"),
    ],
)
def test_the_reason_is_a_report_within_the_move_or_else_the_strongest_headline(desk, yahoo, time, reason):
    strong = "Apple profit soars to a record and beats estimates"
    yahoo.listings["AAPL"].quote = report(time)
    yahoo.listings["AAPL"].news = [
        (NOW - timedelta(hours=2), "Apple holds its annual meeting"),
        (NOW - timedelta(hours=9), strong),
        (NOW - timedelta(hours=8), "Tesla surges on strong results"),
        (NOW - timedelta(hours=30), "Apple surges after stellar, record results"),
    ]
    assert section(desk.today(), "unusual", "reason", "headline") == [
        ("AAPL", reason, strong),
        ("MSFT", None, None),
    ]


def test_a_jump_after_hours_is_put_down_to_the_evenings_report(desk, yahoo):
    price = 1.08 * yahoo.listings["NVDA"].bars["close"].iloc[-1]
    late = {"marketState": "POST", "postMarketPrice": price, "postMarketTime": NOW.timestamp() - 60}
    yahoo.listings["NVDA"].quote = report("2026-12-10 16:05") | late
    found = section(desk.today("NVDA"), "unusual", "hours", "reason", "change_pct")
    assert found == [("NVDA", "post", "report", pytest.approx(8))]


def test_the_weeks_reports_go_by_day_with_holdings_first_and_the_moves_of_earnings(desk, yahoo):
    times = {"AAPL": "12-15 07:00", "GOOG": "12-11 16:05", "MSFT": "12-17 07:00", "XYZ": "12-15 16:05"}
    yahoo.listings["XYZ"] = listing(1)
    for symbol, time in times.items():
        yahoo.listings[symbol].quote = report(f"2026-{time}")
        yahoo.listings[symbol].reports = [datetime(2026, month, 15, 16) for month in (3, 6, 9)]
    desk.holdings_add("XYZ", 10, 100)
    rows = desk.today()
    assert section(rows, "report", "when", "holding") == [
        *(("GOOG", "after_close", False), ("XYZ", "after_close", True), ("AAPL", "before_open", False))
    ]
    assert rows.of("report")[0].forecast_move == desk.earnings("GOOG")[-1].forecast_move > 0
    assert section(desk.today("MSFT"), "report") == [("XYZ",)]


@pytest.mark.parametrize("day", ["12-15", "12-28"])
def test_a_report_has_no_expected_move_until_the_past_ones_are_known(desk, yahoo, day):
    yahoo.listings["AAPL"].quote = report(f"2026-{day} 07:00")
    assert [row.forecast_move for row in desk.today("AAPL").of("report", "next_report")] == [None]
    yahoo.listings["GOOG"].quote = report(f"2026-{day} 07:00")
    yahoo.listings["GOOG"].reports = [datetime(2026, month, 15, 16) for month in (3, 6, 9)]
    (row,) = desk.today("GOOG").of("report", "next_report")
    assert row.forecast_move == desk.earnings("GOOG")[-1].forecast_move > 0


def test_an_alert_is_given_once_and_not_lost_if_it_could_not_be_delivered(desk):
    def full_disk(_rows):
        raise OSError

    assert section(desk.today(), "alert") == []
    desk.alerts_add("GOOG", "move", 4)
    desk.alerts_check()
    with pytest.raises(OSError):
        desk.today(deliver=full_disk)
    assert [section(desk.today(), "alert") for _ in range(3)] == [[("GOOG",)], [], []]
    assert section(desk.today(since="2026-12-10"), "alert") == [("GOOG",)]


def test_the_portfolios_figures_are_those_of_its_own_commands(desk):
    for symbol in ("AAPL", "GOOG"):
        desk.holdings_add(symbol, 10, 90, date="2026-01-05")
    (row,), (summary,) = desk.today().of("portfolio"), desk.portfolio(view="summary")
    day = sum(each.day_profit for each in desk.portfolio())
    assert (row.value, row.bad_day, row.day_profit) == pytest.approx((summary.value, summary.bad_day, day))


def test_the_recorded_movers_are_dated_by_their_trades_and_outlive_a_failure(desk, yahoo, real_data):
    for side in ("day_gainers", "day_losers"):
        yahoo.answers[side] = 200, json.loads((real_data / "responses" / f"screener_{side}.json").read_text())
    rows = desk.today()
    assert section(rows, "gainer", "change_pct", "stale")[0] == ("U", pytest.approx(30.41, abs=0.01), False)
    assert {str(row.date) for row in rows.of("gainer", "loser")} == {"2025-02-20"}
    desk.today()
    assert len(yahoo.asked("screener")) == 2
    desk._engine.context.now, yahoo.answers = lambda: NOW + timedelta(hours=3), {"yahoo.com": (503, "")}
    rows = desk.today()
    assert (section(rows, "loser", "stale")[0], section(rows, "index", "stale")) == (
        ("TFII", True),
        [("^GSPC", True)],
    )
    page = "".join(text for line in display.page(rows, 78, True) for text, _ in line)
    assert page.count("fetched 3h ago") == 2


def test_with_no_prices_at_all_the_page_claims_no_quiet_week(stocktui):
    result = stocktui("today", "--offline")
    assert (result.code, "not known without prices" in result.out, "0 up" in result.out) == (1, True, False)


def test_the_mail_is_plain_and_whole(stocktui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    result = stocktui("today", "--demo")
    assert (result.code, result.out.isascii(), "\x1b" in result.out) == (0, True, False)
    assert all(len(line) <= 78 and line == line.rstrip() for line in result.out.splitlines())
    words = " ".join(result.out.split())
    assert "Amazon sinks 4% as the Fed's rate outlook hits growth stocks" in words
    assert "The sample has no indices" in words


def test_the_page_fits_any_screen_and_its_cursor_is_always_in_view(desk, yahoo):
    names = [f"S{number}" for number in range(24)]
    for number, name in enumerate(names):
        day = f"2026-12-{(10, 11, 14, 15, 16)[number % 5]} 16:05"
        yahoo.listings[name] = listing(1, 0.08 * (number % 3 - 1), number, quote=report(day))
    yahoo.listings |= dict.fromkeys([*INDICES, *SECTORS], yahoo.listings["^GSPC"])
    rows = desk.today(*names)
    for width, height in ((80, 21), (119, 40), (120, 28), (200, 60)):
        reachable = display.screen(rows, width, height, None).reachable
        assert set(reachable) >= set(rows.of("unusual", "report", "gainer", "loser"))
        for row in reachable:
            lines = display.screen(rows, width, height, row).lines
            assert (len(lines) <= height, {width_of(line) for line in lines}) == (True, {width})
            assert any(f"▸{row.symbol}" in "".join(text for text, _ in line) for line in lines)


def test_with_today_in_view_a_long_list_keeps_to_the_budget(engine, yahoo):
    names = many(yahoo, 110)
    yahoo.listings["SPY"] = Listing(walk(3, end="2026-12-10"), open=True)
    focus = Focus("S0", names, quoted_too=[*INDICES, *SECTORS, "SPY"], movers=names[:8], visible=names[:28])
    app = App(engine, focus, ["quotes", "today"])
    app.run(280)
    assert (len(yahoo.asked("screener")), len(yahoo.asked("nexus-finance"))) == (2, 8)
    assert (pages := len(yahoo.asked("calendar/earnings"))) == 28  # Each is asked for once a month.
    assert len(to_yahoo(yahoo)) - pages <= 900 * 280 / 3600


@given(st.floats(-3, 3), st.floats(-10, 10), st.integers(0, 99))
def test_a_move_that_is_all_the_markets_is_never_unusual(beta, move, seed):
    market = np.random.default_rng(seed).normal(0, 1, 60)
    assert Sensitivity.of(beta * market, market).net(beta * move, move) == pytest.approx((0, 0), abs=1e-9)
