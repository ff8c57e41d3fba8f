import re
import time

import pytest

from stocktui.engine.engine import Engine
from stocktui.engine.market.sources.yahoo_options import read_options
from stocktui.tui.launch import build
from stocktui.tui.pages import PAGES
from tests.replay import Listing, walk
from tests.replay.options import options
from tests.tui.conftest import Trader

SIZES = {"80x24": (80, 24), "wide": (160, 44)}
SCREENS = {
    "today": ("0", "1-in-20 day -"),
    "watch": ("1", "held"),
    "forecast": ("2", "held on"),
    "news": ("3", "sentiment|headlines"),
    "explore": ("4", "Mean return"),
    "train": ("5", "AAPL: "),
    "holdings": ("6", "1-in-20 day -"),
    "alerts": ("7", "250"),
}


@pytest.fixture
def looks_the_same(snap_compare, stocktui, home, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()

    def compare(size, keys, words, display=""):
        # With a baseline and VADER, the pictures change only when the screens do.
        settings = f'[forecast]\nmodel = "ewma"\n[news]\nscorer = "vader"\n[display]\n{display}\n'
        (home / "config.toml").write_text(settings)
        stocktui("alerts", "add", "AAPL", "above", "250", "--demo")

        async def arrive(pilot):
            trader = Trader(pilot)
            await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
            await trader.press(*keys)
            await trader.until(lambda: re.search(words, trader.screen))
            await trader.settled(seconds=90)

        return snap_compare(build("demo"), terminal_size=size, run_before=arrive)

    return compare


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("screen", PAGES)
def test_screen(looks_the_same, screen, size):
    assert looks_the_same(SIZES[size], *SCREENS[screen])


@pytest.mark.parametrize("size", SIZES)
def test_company_card(looks_the_same, size):
    assert looks_the_same(SIZES[size], "d", "sample has no")


@pytest.mark.parametrize("size", SIZES)
def test_reports(looks_the_same, size):
    assert looks_the_same(SIZES[size], "2i", "Next on")


@pytest.mark.parametrize("size", SIZES)
def test_options(looks_the_same, size):
    sample = Engine.open("demo")
    listing = Listing(walk(end=sample.context.now().date()))
    quote = {"symbol": "AAPL", "regularMarketPrice": 173.93, "regularMarketTime": listing.traded()}
    for stamp in options(listing, quote, {})["expirationDates"][:6]:
        answer = {"optionChain": {"result": [options(listing, quote, {"date": stamp})]}}
        sample.option_chains._keep("AAPL", read_options("AAPL", answer, sample.context.now()))
    sample.close()
    assert looks_the_same(SIZES[size], "2O", "ITM")


@pytest.mark.parametrize(
    ("display", "size", "keys"),
    [('theme = "light"\nglyphs = "block"', (120, 30), "c"), ('glyphs = "ascii"', (80, 24), "2")],
    ids=["light-candles", "ascii-forecast"],
)
def test_theme(looks_the_same, display, size, keys):
    assert looks_the_same(size, keys, "held", display)


async def test_without_colour_the_fan_is_shaded_with_characters(opened, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened("demo") as trader:
        await trader.sees("▒▒▒", "▸AAPL", "-0.89%")
        colours = {
            segment.style.color for line in trader.app.screen._compositor.render_strips() for segment in line
        }
        assert all(colour is None or colour.is_default for colour in colours)


@pytest.mark.parametrize("size", SIZES)
def test_plan(looks_the_same, size):
    assert looks_the_same(SIZES[size], ["2", "p", *"165 190 10d $500", "enter"], "55 shares")


@pytest.mark.parametrize("size", SIZES)
def test_filter(looks_the_same, size):
    assert looks_the_same(SIZES[size], [*"/rsi(14)<45 and cha", "tab", *"5)<0"], r"pass .*change\(5\) < 0")


@pytest.mark.parametrize("size", SIZES)
def test_backtest(looks_the_same, size):
    assert looks_the_same(SIZES[size], "5vvvs", "What 1 became")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("keys", "words"),
    [("6v", "dividend"), ("6vv", "Out at"), ("6VV", "Drawdown"), ("6V", "Passed")],
    ids=["transactions", "closed", "performance", "risk"],
)
def test_holdings_view(looks_the_same, keys, words, size):
    assert looks_the_same(SIZES[size], keys, f"(?s)1-in-20 day -.*{words}")


@pytest.mark.parametrize("size", SIZES)
def test_backfill_dialog(looks_the_same, size):
    assert looks_the_same(SIZES[size], "3b", "Google's terms")
