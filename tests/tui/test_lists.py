"""Adding, undoing, sorting and filtering, and what the user enters beside the sample."""

import pytest

from tests.replay import Listing, walk
from tests.tui.conftest import DEFAULT

NEW_LIST, RENAME = ("l", "G", "k", "k", "enter"), ("l", "G", "k", "enter")


async def test_a_name_that_nothing_goes_by_is_not_added(opened, yahoo):
    yahoo.listings["TSLA"] = Listing(walk(), "Tesla, Inc.")
    async with opened() as trader:
        await trader.burst(*"+Acme Widgets", "enter")
        await trader.sees("Yahoo does not know 'Acme Widgets'")
        await trader.type("Tesla, Inc.")
        await trader.sees("Added TSLA (Tesla, Inc.)")
        assert trader.symbols() == [*DEFAULT, "TSLA"]


async def test_an_arrow_that_is_typed_ahead_chooses_among_the_matches(opened, yahoo):
    yahoo.listings |= {"F": Listing(walk(), "Ford Motor"), "FORD": Listing(walk(), "Forward Industries")}
    async with opened() as trader:
        await trader.burst(*"+ford", "down", "enter")
        await trader.until(lambda: trader.symbols() == [*DEFAULT, "F"])


async def test_what_is_entered_beside_the_sample_is_kept(opened, yahoo, stocktui):
    yahoo.listings |= {symbol: Listing(walk(seed=7)) for symbol in ("TSLA", "AMD")}
    yahoo.answers[""] = "drop"
    async with opened() as trader:
        await trader.sees("SAMPLE")
        await trader.burst(*"+TSLA", "enter")
        await trader.sees("Could not check TSLA", "unchecked")
        await trader.burst(*NEW_LIST, *"Chips", "enter", *"+AMD", "enter")
        await trader.sees("▸AMD")
    async with opened() as trader:  # The sample would now hide something.
        await trader.sees("▸AMD", "unchecked", "no connection")
        await trader.settled()
        assert not trader.app.state.unreachable
        yahoo.answers.clear()
        await trader.press("r")
        await trader.sees("live", f"{yahoo.listings['AMD'].bars['close'].iloc[-1]:.2f}")
    kept = {row["name"]: row["symbols"] for row in stocktui("lists", "--format", "json").rows}
    assert kept == {"Main": " ".join([*DEFAULT, "TSLA"]), "Chips": "AMD"}


@pytest.mark.parametrize(
    ("keys", "command", "field", "value"),
    [
        ((*"6+AAPL 1 100", "enter"), "holdings", "symbol", "AAPL"),
        ((*"aabove 900", "enter"), "alerts", "level", 900),
        ((*RENAME, *"Mine", "enter"), "lists", "name", "Mine"),
        (("-",), "lists", "symbols", "GOOG MSFT AMZN NVDA"),
    ],
)
async def test_each_kind_of_entry_leaves_the_sample(opened, stocktui, keys, command, field, value):
    async with opened() as trader:
        await trader.sees("SAMPLE")
        await trader.burst(*keys)
        await trader.settled()
        assert "SAMPLE" not in trader.screen
    assert stocktui(command, "--offline", "--format", "json").rows[0][field] == value


async def test_a_ready_made_filter_opens_in_the_sample_that_stands_in(opened, stocktui):
    async with opened() as trader:
        await trader.sees("SAMPLE")
        await trader.burst("l", "j", "j", "j", "enter")
        await trader.sees("SAMPLE", "1 of 6", "▸GOOG")
    assert [row["name"] for row in stocktui("lists", "--offline", "--format", "json").rows] == ["Main"]


@pytest.mark.parametrize("keys", [("+",), ("a",), ("6", "+"), NEW_LIST])
async def test_the_sample_comes_back_if_nothing_is_entered(opened, stocktui, keys):
    async with opened() as trader:
        await trader.sees("SAMPLE")
        await trader.burst(*keys)
        await trader.settled()
        assert not trader.app.state.unreachable
        await trader.press("escape")
        await trader.sees("SAMPLE")
    assert stocktui("holdings", "--offline", "--format", "json").rows == []


async def test_undo_follows_a_rename_and_goes_to_its_list(opened):
    async with opened("demo") as trader:
        await trader.burst("j", "-", *RENAME, *"Big", "enter", *NEW_LIST, *"Other", "enter")
        await trader.sees("Other is empty")
        await trader.press("u")
        await trader.sees("AMZN is back in Big", "▸AMZN")
        assert trader.symbols()[:3] == ["AAPL", "AMZN", "GOOG"]
        await trader.burst("-", "l", "G", "enter", "j", "enter", "u")
        await trader.sees("nothing to undo")


async def test_the_filter_is_the_watch_screens_alone(opened):
    async with opened("demo") as trader:
        await trader.burst(*"/netf", "enter", *"3w")
        await trader.until(lambda: len({row.symbol for row in trader.app.page.rows.items}) == 6)
        await trader.burst("4")
        await trader.until(lambda: len(trader.app.page.rows.items) == 6)
        await trader.burst("1")
        await trader.sees("Sample /netf")
        await trader.burst(*"2.1")
        await trader.sees("▸NVDA", "AAPL")


async def test_marks_and_picks_go_with_their_symbols_and_lists(opened):
    async with opened("demo") as trader:
        state = trader.app.state
        await trader.burst(*"mjm4vvv k 1-")
        await trader.until(lambda: (state.marked, state.picked) == (("AMZN",), ("AMZN",)))
        await trader.burst(*NEW_LIST, *"Other", "enter", *"+AMZN", "enter")
        await trader.sees("▸AMZN")
        assert (state.marked, state.picked) == ((), ())


async def test_a_second_press_for_unusual_moves_brings_the_earlier_sort_back(opened):
    async with opened("demo") as trader:
        await trader.burst(*"sj", "enter", "s", "enter", "!")
        await trader.sees("↓Move")
    async with opened("demo") as trader:
        await trader.burst("!")
        await trader.until(lambda: trader.symbols() == ["NVDA", "NFLX", "META", "GOOG", "AMZN", "AAPL"])
