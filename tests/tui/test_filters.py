"""Conditions and columns on the Watch screen."""

import subprocess
import sys

from tests.tui.test_exports import exported, lines

WEAK = "rsi(14) < 36"


def passing(stocktui, condition):
    return [row["symbol"] for row in stocktui("screen", condition, "--demo", "--format", "json").rows]


async def test_a_condition_is_completed_kept_and_exported(opened, stocktui, tmp_path):
    weak = passing(stocktui, WEAK)
    assert 0 < len(weak) < 6
    async with opened("demo") as trader:
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        await trader.burst(*"/rs")
        await trader.sees("Wilder's relative strength", "▸AAPL")
        await trader.burst("tab", *"14) < 36 and clos", "enter")
        await trader.sees("did you mean close?")
        await trader.burst(*["backspace"] * 9, "enter")
        assert trader.symbols() == weak
        await trader.burst("3")
        assert len(trader.symbols()) == 6
        await trader.burst("1")
        await trader.sees(f"{len(weak)} of 6 pass {WEAK}")
        saved = await exported(trader, tmp_path / "weak.csv")
        await trader.press("escape")
        assert len(trader.symbols()) == 6
    assert saved == lines(stocktui("watch", "--filter", WEAK, "--demo", "--format", "csv").out)


async def test_a_saved_condition_and_a_sorted_column_are_there_after_a_restart(opened, stocktui):
    weak = passing(stocktui, WEAK)
    async with opened("demo") as trader:
        await trader.burst(
            *f"/{WEAK}", "enter", *"SWeak", "enter", *"Echange(20)", "enter", *"sG", "enter", "-"
        )
        await trader.sees("↓change(20)", "Weak is a filter of Sample")
    async with opened("demo") as trader:
        await trader.sees("in Sample pass", "↓change(20)")
        await trader.until(trader.symbols)
        changes = [row.values["change(20)"] for row in trader.app.state.rows]
        assert (len(changes), changes) == (len(weak), sorted(changes, reverse=True))
    code = "import sys; from stocktui.tui.launch import build; build('demo'); print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


async def test_a_saved_condition_follows_the_quotes(opened, yahoo, stocktui):
    last = yahoo.listings["MSFT"].bars["close"].iloc[-1]
    stocktui("lists", "create", "Up", "MSFT", "--filter", f"close > {last * 1.01}")
    stocktui("lists", "use", "Up")
    async with opened() as trader:
        await trader.sees("0 of 1 pass", "Nothing is in Up")
        await trader.settled()
        yahoo.listings["MSFT"].quote["regularMarketPrice"] = last * 1.02
        await trader.press("r")
        await trader.sees("1 of 1 pass", "▸MSFT")


async def test_a_symbol_that_is_still_loading_neither_passes_nor_fails(opened, yahoo):
    yahoo.answers["/chart/NVDA"] = "hang"
    async with opened() as trader:
        await trader.burst(*"/rsi(14) > 0", "enter")
        await trader.sees("1 still loading · 4 of 4 pass")


async def test_an_index_is_opened_from_the_lists_and_shows_its_progress(opened, yahoo):
    async with opened() as trader:
        await trader.sees("live")
        yahoo.answers["/chart/ADBE"] = "hang"
        yahoo.listings["ADBE"] = yahoo.listings["AAPL"]
        await trader.burst(*"lGkkk", "enter")
        await trader.sees("Nasdaq-100", "members as of 2026-10-09", "of 102 loaded")
