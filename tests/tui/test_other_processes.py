"""An open app, while other processes edit the store and sources come and go."""

import subprocess
import sys

from tests.replay import Listing, walk


def elsewhere(*arguments):
    subprocess.run(
        [sys.executable, "-m", "stocktui", *map(str, arguments), "--offline"], check=True, capture_output=True
    )


async def test_each_screen_sees_another_processs_edits(opened, yahoo):
    elsewhere("holdings", "add", "AAPL", "123456789", "1")
    async with opened("offline") as trader:
        elsewhere("lists", "add", "Main", "TSLA")
        await trader.sees("TSLA", seconds=5)
        await trader.press("6")
        await trader.sees("123,456,789")
        elsewhere("holdings", "remove", 1)
        elsewhere("holdings", "add", "MSFT", "777", "1")
        await trader.sees("777", seconds=5)
        await trader.press("7")
        elsewhere("alerts", "add", "NVDA", "above", "4321")
        await trader.sees("4,321", seconds=5)


async def test_an_import_is_dropped_from_watch_and_the_symbol_goes_live(opened, yahoo, tmp_path):
    walk(30, seed=7).to_csv(tmp_path / "AAPL.csv")
    elsewhere("import", tmp_path / "AAPL.csv")
    async with opened() as trader:
        await trader.sees("imported, as of")
        await trader.press("D", "down", "enter")
        await trader.sees("live", f"{yahoo.listings['AAPL'].bars['close'].iloc[-1]:.2f}")


async def test_the_status_names_the_second_source_until_yahoo_is_back(opened, yahoo):
    for listing in yahoo.listings.values():
        listing.elsewhere = listing.bars
    yahoo.answers["yahoo.com"] = "drop"
    async with opened(size=(120, 30)) as trader:
        await trader.sees("Cboe, 15 min late", "bars from Nasdaq", "Yahoo: no connection")
        await trader.press(*["left_square_bracket"] * 4)
        await trader.sees("are stored yet")
        yahoo.answers.clear()
        await trader.press("r")
        await trader.until(lambda: "live" in trader.screen and "stored yet" not in trader.screen)
        await trader.until(lambda: "Nasdaq" not in trader.screen)


async def test_prices_have_the_listings_own_decimals(opened, yahoo, stocktui):
    bars = walk(30, start=3.4).assign(close=3.415)
    yahoo.listings["ABC.AX"] = Listing(bars, quote={"priceHint": 3})
    assert "3.415" in stocktui("quote", "ABC.AX").out
    assert "123456789" in stocktui("holdings", "add", "ABC.AX", "123456789", "3").out
    async with opened(symbols=["ABC.AX"]) as trader:
        await trader.until(lambda: trader.screen.count("3.415") >= 2)


async def test_undo_follows_a_list_that_another_process_renames(opened):
    async with opened("offline") as trader:
        await trader.press("minus")
        await trader.until(lambda: "AAPL" not in trader.symbols())
        elsewhere("lists", "rename", "Main", "Chips")
        await trader.until(lambda: trader.app.state.watchlist.name == "Chips")
        await trader.press("u")
        await trader.sees("AAPL is back in Chips")


async def test_esc_during_a_look_up_saves_no_lot(opened, yahoo, home, offline):
    (home / "config.toml").write_text("[network]\npace = 0\ntimeout = 2\nsecond_source = false\n")
    async with opened() as trader:
        await trader.sees("live")
        yahoo.answers["symbols=JPM"] = "hang"
        await trader.press("6", "plus")
        await trader.type("JPM 7 100")
        await trader.until(lambda: yahoo.asked("symbols=JPM"))
        await trader.pilot.press("escape")
        await trader.until(lambda: any(each.problem for each in trader.app.state.session.services()))
        await trader.settled()
    assert offline.holdings.ledger.stored() == []
