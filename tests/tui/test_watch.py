import os
import pty
import select
import subprocess
import sys
import time
from datetime import UTC, datetime

from rich.cells import cell_len

from benchmarks.terminal import Terminal
from tests.replay import Listing, walk
from tests.tui.conftest import DEFAULT


def price(yahoo, symbol="AAPL"):
    return f"{yahoo.listings[symbol].bars['close'].iloc[-1]:.2f}"


async def test_prices_ranges_chart_and_news_arrive_then_go_stale_and_recover(opened, yahoo):
    yahoo.listings["AAPL"].news = [(datetime.now(UTC), "Apple profit soars")]
    async with opened() as trader:
        await trader.sees(
            price(yahoo), "●", "MA50", "(80%)", "no edge", "Apple profit soars", "NASDAQ closed"
        )
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        yahoo.answers[""] = (429, "Edge: Too Many Requests")
        await trader.press("r")
        await trader.sees(price(yahoo), "stale", "rate limited", "MA50")
        yahoo.answers.clear()
        await trader.press("r")
        await trader.sees("live")
    yahoo.stop()
    async with opened() as trader:
        await trader.sees(price(yahoo), "stale", "no connection", "(80%)", "Apple profit soars")


async def test_with_nothing_stored_and_no_yahoo_it_shows_the_sample_until_asked_again(opened, yahoo):
    yahoo.answers[""] = "drop"
    async with opened() as trader:
        await trader.sees("SAMPLE, as of 2023-09-21", "173.93", "no connection", "r tries again")
        yahoo.answers.clear()
        await trader.press("r")
        await trader.sees(price(yahoo), "live")
        assert trader.symbols() == DEFAULT


async def test_a_list_is_edited_from_the_keyboard_and_kept(opened, yahoo):
    yahoo.listings |= {
        "TSLA": Listing(walk(), "Tesla, Inc."),
        "M&M.NS": Listing(walk()),
        "^GSPC": Listing(walk()),
    }
    async with opened() as trader:
        await trader.press("plus")
        await trader.type("tesla")
        await trader.sees("TSLA Tesla, Inc.")
        await trader.press("plus")
        await trader.type("m&m.ns, ^GSPC nope")
        await trader.sees("Yahoo does not know 'nope'")
        for keys, wanted in [
            ((), [*DEFAULT, "TSLA", "M&M.NS", "^GSPC"]),
            (("g", "minus"), [*DEFAULT[1:], "TSLA", "M&M.NS", "^GSPC"]),
            (("u",), [*DEFAULT, "TSLA", "M&M.NS", "^GSPC"]),
            (("J", "J"), ["GOOG", "MSFT", "AAPL", "AMZN", "NVDA", "TSLA", "M&M.NS", "^GSPC"]),
        ]:
            await trader.press(*keys)
            await trader.until(lambda wanted=wanted: trader.symbols() == wanted)
    async with opened("offline") as trader:
        assert trader.symbols() == wanted


async def test_lists_sorting_and_filtering(opened):
    async with opened("demo") as trader:
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        await trader.press("exclamation_mark")
        await trader.sees("↓Move")
        moves = [abs(row.move_in_sigmas) for row in trader.app.state.rows]
        assert (moves, trader.app.state.symbol) == (sorted(moves, reverse=True), "AMZN")
        await trader.press("slash")
        await trader.type("net")
        await trader.until(lambda: trader.symbols() == ["NFLX"] and len(trader.app.screen_stack) == 1)
        await trader.press("escape", "l", "G", "k", "k", "enter")
        await trader.type("Chips [/b]")
        await trader.sees("Chips [/b] is empty. Press +")
        await trader.press("l", "g", "enter")
        await trader.until(lambda: len(trader.symbols()) == 6)


async def test_the_chart_follows_its_keys(opened, yahoo):
    async with opened(size=(120, 44)) as trader:
        await trader.sees("MA50")
        await trader.press("left", "left")
        day = yahoo.listings["AAPL"].bars.iloc[-2]
        await trader.sees(f"{day.name:%Y-%m-%d} O {day.open:.2f} H {day.high:.2f}")
        await trader.press("escape", "c", "i", "G", "space", "up", "space", "escape")
        await trader.sees("║", "┃", "RSI", "MACD")
        await trader.press(*["left_square_bracket"] * 4)
        await trader.sees("[1D]", "2m", "11:00")
        await trader.press(*["right_square_bracket"] * 5, "m", "j")
        await trader.sees("Rebased to 100", "AAPL -")


async def test_the_chart_takes_an_average_of_any_length(opened):
    async with opened("demo") as trader:
        await trader.burst("[", "A", "1", "enter")
        await trader.sees("2 to 999 bars")
        await trader.burst("5", "0", "enter", "A", *"EMA 21", "enter")
        await trader.sees("[3M]", "─ MA150  ─ MA50  ─ EMA21")
        await trader.press("i")
        await trader.sees("[x]  Exponential average of 21 bars", "[ ]  Moving average of 200 bars")


async def test_a_headline_stays_text_and_its_link_is_copied_over_ssh(opened, yahoo, monkeypatch):
    monkeypatch.setenv("SSH_TTY", "/dev/pts/0")
    yahoo.listings["AAPL"].news = [(datetime.now(UTC), "Apple [/bold] \x1b[2J&lt;b&gt; 🚀 " + "苹果" * 40)]
    async with opened() as trader:
        await trader.sees("Apple [/bold] <b> 🚀 苹果")
        assert {cell_len(line) for line in trader.screen.splitlines()} == {80}
        await trader.press("3")
        await trader.sees("Apple [/bold]", "Example Wire")
        assert {cell_len(line) for line in trader.screen.splitlines()} == {80}
        await trader.press("o")
        assert trader.app.clipboard == "https://example.org/AAPL/0"


async def test_an_alert_set_by_key_fires_into_a_toast_and_the_history(opened, yahoo):
    async with opened() as trader:
        await trader.sees("(80%)")
        await trader.press("a")
        await trader.type("AAPL sideways")
        await trader.sees("is no alert")
        await trader.type("AAPL above 1")
        await trader.sees(f"AAPL is at {float(price(yahoo)):g}, above 1")
        await trader.press("7")
        await trader.sees("fired, and still holds")


async def test_a_file_is_imported_by_key_then_charted_and_forecast(opened, tmp_path):
    walk().to_csv(tmp_path / "my prices.csv")
    async with opened("offline") as trader:
        await trader.press("I")
        await trader.type(f"{tmp_path / 'my prices.csv'} --symbol mine")
        await trader.sees("▸MINE", "MA50", "imported, as of")
        await trader.until(lambda: trader.app.state.row.current_forecast)


async def test_a_workers_failure_does_not_end_the_app(opened, monkeypatch, caplog):
    monkeypatch.setattr("stocktui.engine.refresh.bars.DailyBarsJob.step", lambda *_: 1 / 0)
    async with opened("demo") as trader:
        await trader.sees("ZeroDivisionError")
        await trader.press("j")
        await trader.sees("▸AMZN")
        caplog.clear()


def test_q_ends_the_real_process_while_a_request_hangs(yahoo, home):
    (home / "config.toml").write_text("[network]\ntimeout = 60\n")
    yahoo.answers[""] = "hang"
    ours, theirs = pty.openpty()
    process = subprocess.Popen([sys.executable, "-m", "stocktui"], stdin=theirs, stdout=theirs, stderr=theirs)
    deadline, sent = time.monotonic() + 30, False
    while process.poll() is None and time.monotonic() < deadline:
        if select.select([ours], [], [], 0.02)[0]:
            os.read(ours, 65_536)
        if yahoo.requests and not sent:
            sent = os.write(ours, b"q")
    process.kill()
    assert (sent, process.wait()) == (1, 0)


async def test_a_running_session_shows_on_the_chart_and_in_the_chance_of_a_price(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.open, now = True, round(listing.bars["close"].iloc[-2] * 1.05, 2)
    listing.quote["regularMarketPrice"] = now
    async with opened() as trader:
        await trader.sees("NASDAQ open", f"┤ {now:.2f}")
        await trader.press("2", "P")
        await trader.type(f"{now - 1}")
        await trader.sees(f"AAPL  {now:.2f}  at ", "09:40", "+5.00% since the close", f"Touch {now - 1:.2f}")


def test_a_fired_alert_rings_and_asks_the_terminal_for_a_notification(stocktui, yahoo):
    stocktui("alerts", "add", "AAPL", "above", "1")
    with Terminal([sys.executable, "-m", "stocktui"], {}) as app:
        assert app.until(r"(?s)\x1b]9;stocktui: AAPL is at [\d.]+, above 1\x07.*\x07", 60)
