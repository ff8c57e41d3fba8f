"""What the prompts make of what is typed, and what the screens say around them."""

import re
import stat
import threading
from datetime import UTC, datetime, timedelta

import pytest

from stocktui.api.alerts import AlertsApi
from stocktui.api.rows import Rows
from stocktui.display.tables import Column
from stocktui.engine.market.prices import Prices
from stocktui.engine.watch.alerts.alert import FiredAlert
from stocktui.tui.dialogs.prompts import _symbol_and_condition
from stocktui.tui.widgets.rows import CursorTable
from tests.replay import walk


@pytest.mark.parametrize(
    ("text", "symbol", "condition"),
    [
        ("above 250", "", "above 250"),
        ("250", "", "250"),
        ("$1,250.50", "", "$1,250.50"),
        (">250", "", ">250"),
        (">= 250", "", ">= 250"),
        ("Move 5%", "", "Move 5%"),
        ("news", "", "news"),
        ("", "", ""),
        ("AMD 100", "AMD", "100"),
        ("amd>100", "amd", ">100"),
        ("0700.HK below 300", "0700.HK", "below 300"),
        ("MOVE above 5", "MOVE", "above 5"),
        ("$AMD range", "$AMD", "range"),
    ],
)
def test_an_alert_may_start_with_another_symbol(text, symbol, condition):
    assert _symbol_and_condition(text) == (symbol, condition)


async def test_a_symbol_typed_in_the_alert_prompt_is_the_one_that_gets_it(opened, stocktui):
    async with opened("demo") as trader:
        await trader.burst(*"aNVDA above 900", "enter", *"abelow 20", "enter")
        await trader.settled()
    rows = stocktui("alerts", "--demo", "--format", "json").rows
    assert {(row["symbol"], row["level"]) for row in rows} == {("NVDA", 900), ("AAPL", 20)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("5%", "Touch 165.23"),
        ("-5 %", "Touch 165.23"),
        ("+5%", "Touch 182.63"),
        ("100%", "must be above 0"),
        ("+5", "a price has no sign"),
    ],
)
async def test_a_stop_in_per_cent_is_a_distance(opened, text, words):
    async with opened("demo") as trader:
        await trader.burst("2", "P", *text, "enter")
        await trader.sees(words)


@pytest.mark.parametrize("key", ["1I", "6I", "1x"])
@pytest.mark.parametrize("path", ["~no-such-user/x.csv", "no/such/folder.csv", "x" * 300, ".", " "])
async def test_a_bad_path_gets_plain_words(opened, tmp_path, monkeypatch, key, path):
    monkeypatch.chdir(tmp_path)
    async with opened("demo") as trader:
        await trader.burst(*key)
        await trader.type(path)
        await trader.until(lambda: trader.app.screen._remark[1] == "down")
        assert not re.search("Errno|Error|a fault", trader.screen)


async def test_escape_cancels_an_import(opened, offline, tmp_path, monkeypatch):
    reading, read = threading.Event(), Prices.read_file
    monkeypatch.setattr(Prices, "read_file", lambda *given: reading.wait(20) and read(*given))
    walk().to_csv(tmp_path / "MINE.csv")
    async with opened("offline") as trader:
        await trader.press("I")
        await trader.type(str(tmp_path / "MINE.csv"))
        await trader.sees("Esc cancels")
        await trader.press("escape")
        reading.set()
        await trader.sees("Cancelled. Nothing was saved.")
    assert not offline.prices.stored("MINE")


async def test_toasts_leave_a_prompts_error_in_view(opened):
    async with opened("demo") as trader:
        for number in range(8):
            trader.app.notify(f"Alert number {number} " + "is long " * 12, severity="warning", timeout=60)
        await trader.burst(*"asideways", "enter")
        await trader.sees("Alert on AAPL", "is no alert", "Alert number")
        await trader.settled()
        assert all("Alert number" not in line for line in trader.screen.splitlines()[-8:])


async def test_a_theme_and_glyphs_are_kept_beside_the_users_comments(opened, home):
    (home / "config.toml").write_text("# Mine.\n[network]\npace = 0  # Quick.\n")
    async with opened("demo") as trader:
        await trader.burst(*"TTBB")
        await trader.sees("Glyphs: ascii")
    assert (home / "config.toml").read_text().startswith("# Mine.\n[network]\npace = 0  # Quick.\n")
    assert stat.S_IMODE((home / "config.toml").stat().st_mode) == 0o600
    async with opened("demo") as trader:
        assert (trader.app.theme, trader.app.state.look.glyphs) == ("colour-blind", "ascii")


async def test_the_newest_fired_alert_stays_in_view(opened, monkeypatch):
    start = datetime(2021, 9, 1, 12, tzinfo=UTC)
    fired = [FiredAlert(start - timedelta(n), "AAPL", "above", f"event {n}.", 1.0) for n in range(60)]
    history = fired[30:]
    monkeypatch.setattr(AlertsApi, "alerts_history", lambda _: Rows(FiredAlert, list(history)))
    async with opened("demo") as trader:
        await trader.press("7")
        await trader.sees("event 30.", " 2021 ")
        history[:] = fired
        trader.app.state.reload("all")
        await trader.sees("event 0.")


@pytest.mark.parametrize(
    ("key", "entry"), [("6", "holdings add MSFT 1 100"), ("7", "alerts add MSFT above 900")]
)
async def test_the_status_line_is_of_the_row_in_view(opened, yahoo, stocktui, key, entry):
    yahoo.listings["MSFT"].open = True
    stocktui(*entry.split())
    async with opened() as trader:
        await trader.sees("NASDAQ closed")
        await trader.press(key)
        await trader.sees("NASDAQ open")


async def test_a_column_comes_back_when_a_long_cell_has_gone(opened):
    async with opened("demo") as trader:
        table = CursorTable([Column("Name"), Column("Value"), Column("Cost")], lambda text: ["A", text, "1"])
        await trader.app.page.query_one("#body").mount(table, before=0)
        table.show(["x" * 68])
        await trader.sees("xxx")
        assert "Cost" not in trader.screen
        table.show(["1"])
        await trader.sees("Cost")


async def test_an_alert_shows_how_far_the_price_has_to_go(opened):
    async with opened("demo") as trader:
        await trader.burst(*"7+below 165", "enter")
        await trader.sees("173.93", "-5.1%")
