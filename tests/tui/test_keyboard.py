"""Keys that arrive at once, or with no focus, do what they would if typed slowly."""

import asyncio
import threading

import pytest
from textual import events

from tests.replay import Listing, walk
from tests.tui.conftest import DEFAULT


async def test_keys_behind_a_dialog_wait_for_its_work(opened, yahoo):
    yahoo.listings["ROKU"] = Listing(walk(), "Roku, Inc.")
    async with opened() as trader:
        await trader.burst(*"+roku", "enter", *"aabove 900", "enter", *"sj", "enter", "enter", "7")
        await trader.sees("ROKU", "price at or above 900")
        assert (trader.app.state.watchlist.sort, list(trader.app.state.by_symbol)) == (
            "symbol",
            [*DEFAULT, "ROKU"],
        )


async def test_every_screen_is_opened_in_one_burst(opened):
    async with opened("demo") as trader:
        await trader.burst(*"234567")
        await trader.sees("No alerts")


async def test_each_edit_sees_the_one_before(opened):
    async with opened("demo") as trader:
        await trader.burst(*"---uJJ")
        await trader.until(lambda: trader.symbols() == ["META", "NFLX", "GOOG", "NVDA"])


async def test_keys_wait_for_the_rows_of_a_screen_that_is_opening(opened, stocktui):
    ids = [row["id"] for row in stocktui("portfolio", "--view=transactions", "--demo", "--format=json").rows]
    async with opened("demo") as trader:
        await trader.burst(*"6vj--", *"4vvvj j ", *"2mjj", "enter")
        await trader.sees("GOOG", " ewma  ░ 95%")
        assert trader.app.state.picked == ("AMZN", "GOOG")
    left = stocktui("portfolio", "--view=transactions", "--demo", "--format=json").rows
    assert [row["id"] for row in left] == ids[:-3] + ids[-1:]


@pytest.mark.parametrize("lost", ["blurred", "released outside"])
async def test_keys_need_no_focus(opened, lost):
    outside = events.MouseUp(None, 500, 500, 0, 0, 1, False, False, False)
    async with opened("demo") as trader:
        trader.app.post_message(events.AppBlur() if lost == "blurred" else outside)
        await trader.burst(*"j/netf", "enter")
        assert (trader.symbols(), trader.app.current_mode) == (["NFLX"], "watch")


async def test_escape_leaves_a_dialog_whose_request_hangs(opened, yahoo, monkeypatch):
    monkeypatch.setattr("stocktui.tui.keyboard._PATIENCE", 0.5)
    async with opened() as trader:
        await trader.sees("(80%)")
        yahoo.answers["/finance/"] = "hang"
        await trader.pilot.press("plus", *"zz", "enter", "minus")
        await trader.sees("Looking it up")
        await trader.press("escape", "j")
        assert (trader.symbols(), trader.app.state.symbol) == (DEFAULT, "GOOG")


async def test_an_escape_that_was_typed_ahead_also_ends_the_wait(opened, yahoo, monkeypatch):
    monkeypatch.setattr("stocktui.tui.keyboard._PATIENCE", 0.5)
    async with opened() as trader:
        await trader.sees("(80%)")
        yahoo.answers["/finance/"] = "hang"
        await asyncio.wait_for(trader.burst(*"+zz", "enter", "escape", "j"), 5)
        assert trader.app.state.symbol == "GOOG"


async def test_an_escape_behind_other_keys_cancels_nothing(opened, yahoo):
    answer, answering = yahoo.answer, threading.Event()
    yahoo.listings["ROKU"] = Listing(walk(), "Roku, Inc.")
    async with opened() as trader:
        await trader.sees("(80%)")
        yahoo.answer = lambda *request: answering.wait(20) and answer(*request)
        await trader.pilot.press("plus", *"ROKU", "enter", "s", "escape")
        answering.set()
        await trader.press("K")
        await trader.until(lambda: trader.symbols() == [*DEFAULT[:-1], "ROKU", "NVDA"])


async def test_a_locked_store_holds_keys_up_only_once(opened, monkeypatch):
    monkeypatch.setattr("stocktui.tui.keyboard._PATIENCE", 0.2)
    async with opened("demo") as trader:
        unlocked = threading.Event()
        trader.app.state.edits.run(unlocked.wait)
        await trader.burst(*"jj")
        unlocked.set()
        assert trader.app.state.symbol == "GOOG"


async def test_pasted_lines_are_all_kept(opened):
    async with opened("demo") as trader:
        await trader.press("plus")
        trader.app.post_message(events.Paste("TSLA\nAMD\n"))
        await trader.burst("enter")
        await trader.until(lambda: trader.symbols()[-2:] == ["TSLA", "AMD"])


async def test_the_palette_goes_to_another_screen_for_its_action(opened):
    async with opened("demo") as trader:
        await trader.burst("ctrl+p", *"add a lot", "enter", *"AAPL 10 100", "enter")
        await trader.sees("Value 99,036")


async def test_a_click_on_a_toast_that_has_just_gone_is_harmless(opened):
    async with opened("demo") as trader:
        trader.app.notify("Going")
        await trader.sees("Going")
        toast = trader.app.screen.query_one("Toast")
        click = events.MouseDown(None, *toast.content_region.offset, 0, 0, 1, False, False, False)
        parent, toast._parent = toast._parent, None  # As between its removal and the next layout.
        await trader.app.on_event(click)
        toast._parent = parent
        await trader.press("j")
        assert trader.app.state.symbol == "AMZN"
