"""The real process on a pseudo-terminal: what it makes of bursts and resizes, and how it ends."""

import signal
import sys
import time
from datetime import UTC, datetime
from itertools import cycle, islice

import pytest

from benchmarks.terminal import Terminal
from stocktui.tui.driver import KeyReader
from tests.replay import Listing, walk
from tests.tui import monkey

APP = [sys.executable, "-P", "-m", "stocktui"]
# The app, in which `r` sets the event loop spinning.
SPINNING = [
    sys.executable,
    "-Pc",
    "from stocktui.tui.app import Stocktui\n"
    "def spin(app):\n"
    "    while True: pass\n"
    "Stocktui.action_refresh = spin\n"
    "from stocktui.cli.main import main; main()",
]


@pytest.mark.parametrize(
    ("chunks", "keys"),
    [
        (["\x1b1"], "escape 1"),
        (["\x1bf\x1b\r\x1b\x1b[A"], "escape f escape enter escape up"),
        (["\x1b", "j"], "escape j"),
        (["\x1b", ""], "escape"),
        (["\x1b[", ""], "escape left_square_bracket"),
        (["\x1b[j"], "escape left_square_bracket j"),
        (["\x1b", "[", "1;2", "Aj"], "shift+up j"),
        (["\x1bOB\x1b[27u"], "down escape"),
    ],
)
def test_escape_is_a_key_whatever_follows_it(chunks, keys):
    reader = KeyReader()
    assert [event.key for chunk in chunks for event in reader.read(chunk)] == keys.split()


def test_a_key_that_the_user_has_bound_with_alt_keeps_it():
    reader = KeyReader()
    assert list(reader.read("\x1bn", "n")) == []
    time.sleep(0.15)
    assert [event.key for event in reader.read("", "n")] == ["alt+n"]


def test_keys_typed_before_the_app_opens_all_count(stocktui):
    with Terminal([*APP, "--demo"], {}, (80, 24)) as app:
        app.press("2345671jj/net\r\x1b-6+AAPL 10 100\r")
        app.until(r"Value 99,036", 60)
        app.press("q")
        assert app.wait(20) == 0
    assert stocktui("lists", "--demo", "--format", "json").rows[0]["symbols"] == "AAPL AMZN GOOG META NVDA"


def test_resizes_between_screens_leave_it_at_rest():
    with Terminal([*APP, "--demo"], {}, (80, 24)) as app:
        app.until("held", 60)
        for size, key in islice(zip(cycle([(80, 24), (400, 120), (40, 10)]), cycle("16")), 32):
            app.resize(size)
            app.press(key)
            app.rest(0.04)
        app.resize((80, 24))
        app.press("7")
        app.until("No alerts", 60)
        assert app.comes_to_rest(30)


@pytest.mark.parametrize("command", [APP, SPINNING], ids=["idle", "spinning"])
@pytest.mark.parametrize("end", ["SIGTERM", "hang-up"])
def test_it_ends_on_sigterm_and_with_its_terminal(command, end):
    with Terminal([*command, "--offline"], {}) as app:
        app.until("Watch", 60)
        app.press("r")
        app.rest(0.3)
        if end == "hang-up":
            app.hang_up()
            assert app.wait(20) == 128 + signal.SIGHUP
        else:
            app.process.terminate()
            assert app.wait(20) == (0 if command is APP else 128 + signal.SIGTERM)
            assert app.is_restored()


@pytest.mark.timeout(monkey.SECONDS + 240)
@pytest.mark.parametrize("mode", ["demo", "market open"])
def test_a_monkey_cannot_crash_or_stall_it(mode, yahoo, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONFAULTHANDLER", "1")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("SSH_TTY", "/dev/pts/0")  # So that `o` opens no browser.
    walk().to_csv("bars.csv")
    with (home / "config.toml").open("a") as config:
        config.write("[watch]\nrefresh_open = 1\n[training]\njobs = 1\n")
        config.write("[recipes.sentiment-lstm]\nunits = [3]\nwindow = 5\nepochs = 1\n")
    yahoo.listings["TSLA"] = Listing(walk(seed=9), "Tesla, Inc.")
    for listing in yahoo.listings.values():
        listing.open, listing.news = True, [(datetime.now(UTC), f"{listing.name} profit soars")]
    moves = cycle([1.0, 1.01, 0.97, 1.04])

    def trade():
        for listing in yahoo.listings.values():
            listing.quote["regularMarketPrice"] = listing.bars["close"].iloc[-1] * next(moves)

    with Terminal([*APP, *(["--demo"] if mode == "demo" else [])], {}, (80, 24)) as app:
        app.until("Watch", 60)
        monkey.Monkey(app, home / "logs" / "stocktui.log").run(trade)
        if mode == "demo":
            app.process.terminate()
        else:
            app.hang_up()
        assert app.wait(20) in (0, 128 + signal.SIGTERM, 128 + signal.SIGHUP)
