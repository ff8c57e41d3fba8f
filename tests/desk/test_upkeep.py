from datetime import timedelta

from stocktui.engine.engine import Engine
from stocktui.engine.watch.refresh import Upkeep

SYMBOLS = ("AAPL", "MSFT", "GOOG")


def steps(upkeep, selected):
    """How many it takes to have nothing left to do."""
    upkeep.quotes(selected, SYMBOLS)
    return next(count for count in range(30) if upkeep.bars(selected, SYMBOLS).rest)


def test_the_selected_symbol_goes_first_and_then_it_rests(engine, yahoo):
    assert steps(Upkeep(engine), "GOOG")
    assert "/chart/GOOG" in yahoo.asked("/chart/")[0]
    assert all(row.current_forecast for row in engine.snapshots.of(SYMBOLS))
    assert len(yahoo.asked("/chart/")) == len(SYMBOLS)


def test_offline_it_rests_though_the_market_was_open(engine, yahoo):
    yahoo.listings["AAPL"].open = True
    steps(Upkeep(engine), "AAPL")
    offline, later = Engine.open("offline"), engine.context.now() + timedelta(hours=1)
    offline.context.now = lambda: later
    assert steps(Upkeep(offline), "AAPL") <= 2


def test_one_unreadable_earnings_page_does_not_hold_up_the_others(engine, yahoo):
    yahoo.answers["earnings?symbol=AAPL"] = (200, "<table><tr><th>Other</th></tr><tr><td>1</td></tr></table>")
    upkeep = Upkeep(engine)
    for _ in range(2):
        steps(upkeep, "AAPL")
    assert engine.earnings_dates.due(SYMBOLS) == []
    assert len(yahoo.asked("calendar/earnings")) == len(SYMBOLS)
