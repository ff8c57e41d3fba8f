from datetime import timedelta

from stocktui.engine.engine import Engine
from stocktui.engine.refresh.bars import DailyBarsJob
from stocktui.engine.refresh.job import Focus
from stocktui.engine.refresh.quotes import QuotesJob

SYMBOLS = ("AAPL", "MSFT", "GOOG")


def steps(engine, selected):
    """How many it takes to have nothing left to do."""
    focus, bars = Focus(selected, SYMBOLS), DailyBarsJob(engine)
    QuotesJob(engine).step(focus, print)
    return next(count for count in range(30) if bars.step(focus, print).rest)


def test_the_selected_symbol_goes_first_and_then_it_rests(engine, yahoo):
    assert steps(engine, "GOOG")
    assert "/chart/GOOG" in yahoo.asked("/chart/")[0]
    assert all(row.current_forecast for row in engine.snapshots.of(SYMBOLS))
    assert len(yahoo.asked("/chart/")) == len(SYMBOLS)


def test_offline_it_rests_though_the_market_was_open(engine, yahoo):
    yahoo.listings["AAPL"].open = True
    steps(engine, "AAPL")
    offline, later = Engine.open("offline"), engine.context.now() + timedelta(hours=1)
    offline.context.now = lambda: later
    assert steps(offline, "AAPL") <= 2


def test_one_unreadable_earnings_page_does_not_hold_up_the_others(engine, yahoo):
    yahoo.answers["earnings?symbol=AAPL"] = (200, "<table><tr><th>Other</th></tr><tr><td>1</td></tr></table>")
    for _ in range(2):
        steps(engine, "AAPL")
    assert engine.earnings_dates.due(SYMBOLS) == []
    assert len(yahoo.asked("calendar/earnings")) == len(SYMBOLS)
