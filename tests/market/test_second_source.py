from datetime import UTC, datetime, timedelta

import pytest

from stocktui import open as open_desk
from stocktui.engine.refresh.job import Focus
from stocktui.engine.refresh.quotes import QuotesJob
from tests.replay import walk

WHOLE = walk(300, end="2026-12-10")
NOW = datetime(2026, 12, 10, 22, tzinfo=UTC)


@pytest.fixture
def desk(yahoo):
    """AAPL as Yahoo had it two days ago, and as the second sources have it now."""
    listing = yahoo.listings["AAPL"]
    listing.bars, listing.elsewhere = WHOLE[:-2], WHOLE.copy()
    with open_desk() as desk:
        travel(desk, NOW - timedelta(2))
        yield desk


def travel(desk, moment):
    desk._engine.context.now = lambda: moment


def outage(desk, yahoo, answer=(503, "")):
    yahoo.answers["yahoo.com"] = answer
    travel(desk, NOW)


@pytest.mark.parametrize("answer", [(503, ""), (429, ""), (403, ""), "drop"])
def test_nasdaq_and_cboe_stand_in_and_yahoo_takes_over_again(desk, yahoo, answer):
    desk.watch("AAPL")
    outage(desk, yahoo, answer)
    (row,) = desk.watch("AAPL")
    assert (row.price, row.source, row.delay, row.stale) == (WHOLE["close"].iloc[-1], "Cboe", 15, True)
    assert (row.name, str(row.target_date)) == ("Apple Inc.", "2026-12-11")
    bars = desk.history("AAPL")
    assert [bar.close for bar in bars] == WHOLE["close"].tolist()
    assert [bar.source for bar in bars[-3:]] == ["Yahoo", "Nasdaq", "Nasdaq"]
    assert any("Nasdaq" in note for note in bars.notes)
    yahoo.answers.clear()
    yahoo.listings["AAPL"].bars = WHOLE
    travel(desk, NOW + timedelta(minutes=10))
    assert [(row.source, row.delay, row.stale) for row in desk.watch("AAPL")] == [("Yahoo", 0, False)]
    assert {bar.source for bar in desk._engine.prices.stored("AAPL") and desk.history("AAPL")} == {"Yahoo"}


def test_a_crossing_in_a_delayed_quote_fires_once_and_says_how_late_it_is(desk, yahoo):
    level = WHOLE["close"].iloc[-3:].max() + 1
    desk.alerts_add("AAPL", "above", level)
    assert desk.alerts_check() == []
    yahoo.listings["AAPL"].elsewhere.loc[WHOLE.index[-1], ["high", "close"]] = level + 1
    outage(desk, yahoo)
    fired = desk.alerts_check()
    assert ([(each.delay, "15 minutes late" in each.message) for each in fired], fired.failures) == (
        [(15, True)],
        [],
    )
    assert desk.alerts_check() == []


@pytest.mark.parametrize("adjusted", [slice(None), slice(-1, None)])
def test_a_split_that_only_the_second_source_shows_changes_nothing_and_fires_nothing(desk, yahoo, adjusted):
    desk.alerts_add("AAPL", "below", WHOLE["close"].iloc[-3] * 0.7)
    desk.holdings_add("AAPL", 10, 100)
    desk.holdings()
    elsewhere = yahoo.listings["AAPL"].elsewhere
    elsewhere.loc[elsewhere.index[adjusted], ["open", "high", "low", "close"]] /= 4
    outage(desk, yahoo)
    assert desk.alerts_check() == []
    assert [(lot.quantity, lot.value) for lot in desk.holdings()] == [(10, None)]
    assert [bar.close for bar in desk.history("AAPL")][:298] == WHOLE["close"][:-2].tolist()


def test_a_first_start_without_yahoo_has_prices_and_values_only_lots_that_cannot_have_split(desk, yahoo):
    yahoo.listings["AAPL"].quote["quoteType"] = "ETF"
    outage(desk, yahoo)
    day, close = WHOLE.index[10].date(), WHOLE["close"].iloc[10]
    for cost in (close, 4 * close):
        desk.holdings_add("AAPL", 1, cost, date=day)
    assert [lot.value for lot in desk.holdings()] == [WHOLE["close"].iloc[-1], None]
    assert str(desk.forecast("AAPL")[0].as_of) == "2026-12-10"


def test_it_is_not_asked_when_switched_off_or_about_other_markets(stocktui, yahoo, home):
    yahoo.answers["yahoo.com"] = "drop"
    stocktui("watch", "VOD.L", "BTC-USD", "^GSPC", "EURUSD=X", "GC=F")
    (home / "config.toml").write_text("[network]\nsecond_source = false\n")
    stocktui("watch", "AAPL")
    assert yahoo.asked("nasdaq") + yahoo.asked("cboe") == []


def test_a_late_quote_never_replaces_a_newer_one(desk, yahoo):
    yahoo.listings["AAPL"].bars = WHOLE
    yahoo.listings["AAPL"].elsewhere = WHOLE[:-1]
    travel(desk, NOW)
    desk.quote("AAPL")
    outage(desk, yahoo)
    assert [(row.price, row.source) for row in desk.quote("AAPL")] == [(WHOLE["close"].iloc[-1], "Yahoo")]


def test_an_open_app_asks_cboe_about_each_symbol_in_turn_and_not_at_every_step(desk, yahoo):
    outage(desk, yahoo, "drop")
    job, focus = QuotesJob(desk._engine), Focus("AAPL", ["AAPL", "ZZZZ"])
    assert [job.step(focus, print).unreachable for _ in range(4)] == [""] * 4
    assert len(yahoo.asked("cboe")) == 2


def test_recorded_answers_are_read(desk, yahoo, real_data):
    recordings = {"nasdaq": "nasdaq_historical_CAPR.json", "cboe": "cboe_options_CLX.excerpt.json"}
    yahoo.answers = {
        host: (200, (real_data / "responses" / name).read_bytes()) for host, name in recordings.items()
    }
    outage(desk, yahoo)
    last, (quote,) = desk.history("CAPR")[-1], desk.quote("CLX")
    assert (str(last.date), last.open, last.close, last.volume, last.source) == (
        "2026-08-14",
        7.66,
        6.65,
        66_333_880,
        "Nasdaq",
    )
    assert (quote.price, quote.time) == (95.55, datetime(2026, 7, 24, 19, 59, 59, tzinfo=UTC))
    assert quote.change_pct == pytest.approx(1.8657, abs=1e-3)


def test_a_404_that_is_not_yahoos_own_is_an_outage(desk, yahoo):
    outage(desk, yahoo, (404, "<html>Not found</html>"))
    assert [row.source for row in desk.quote("AAPL")] == ["Cboe"]
    assert len(desk.holdings_add("MSFT", 1, 1)) == 1
