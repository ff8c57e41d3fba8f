from stocktui.tui.widgets.today import TodayBoard
from tests.replay import Listing, walk


async def test_today_follows_the_market_and_asks_nothing_more_once_it_is_left(opened, yahoo):
    yahoo.listings |= {
        "SPY": Listing(walk(seed=7), quote={"quoteType": "ETF"}),
        "^GSPC": (index := Listing(walk(seed=8, start=5000), open=True, quote={"quoteType": "INDEX"})),
    }
    closes = yahoo.listings["MSFT"].bars["close"]
    yahoo.listings["MSFT"].bars.iloc[-1, :4] = round(1.09 * closes.iloc[-2], 2)
    async with opened() as trader:
        await trader.sees("held")
        assert not yahoo.asked("GSPC") + yahoo.asked("screener")
        await trader.press("0")
        await trader.sees("0 Today", "7 Alerts", "Unusual in Main, net of the market", "▸MSFT", "MSFT +9.0%")
        index.quote["regularMarketPrice"] = price = round(index.bars["close"].iloc[-1] + 7)
        await trader.press("r")
        await trader.sees(f"S&P 500 {price:,}")
        await trader.press("o")
        await trader.sees("There is no headline on this line.")
        await trader.press("enter")
        await trader.sees("Microsoft Corporation makes things.")
        await trader.press("escape", "1")
        await trader.settled()
        yahoo.requests.clear()
        await trader.press("r")
        await trader.until(lambda: yahoo.asked("v7/finance/quote"))
        await trader.settled()
        assert not yahoo.asked("GSPC") + yahoo.asked("screener")


async def test_an_alert_stays_until_the_next_visit_and_the_mail_still_has_it(opened, yahoo, stocktui):
    stocktui("alerts", "add", "AAPL", "above", "1")
    (fired,) = stocktui("alerts", "check", "--format", "json").rows
    async with opened("offline") as trader:
        await trader.press("0")
        await trader.sees(fired["message"])
        await trader.press("d", "escape")
        await trader.settled()
        await trader.sees(fired["message"])
        await trader.press("7", "0")
        await trader.sees("Alerts since", ": none")
        await trader.until(lambda: fired["message"] not in trader.screen)
    assert fired["message"] in stocktui("today", "--offline").out


async def test_a_long_list_that_opens_in_parts_comes_out_whole(opened, yahoo, stocktui, monkeypatch):
    monkeypatch.setattr("stocktui.tui.screens.today._SHORT_LIST", 2)
    monkeypatch.setattr("stocktui.tui.screens.explore._FIRST_ROWS", 2)
    closes = yahoo.listings["MSFT"].bars["close"]
    yahoo.listings["MSFT"].bars.iloc[-1, :4] = round(1.09 * closes.iloc[-2], 2)
    stocktui("watch")
    async with opened("offline") as trader:
        await trader.press("G", "4")
        await trader.sees("▸  NVDA", "AAPL", "GOOG")
        assert "too few bars" not in trader.screen
        await trader.press("0")
        await trader.sees("▸MSFT", "Reports this week: none")


async def test_the_wheel_turns_just_as_the_window_shrinks_to_no_rows(opened, monkeypatch):
    async with opened("demo") as trader:
        await trader.press("0")
        await trader.settled()
        board = trader.app.page.query_one(TodayBoard)
        assert board.current
        monkeypatch.setattr(board, "paint", lambda *_: TodayBoard.paint(board, 3, 1))
        board.on_mouse_scroll_up()
        assert board.current is None
