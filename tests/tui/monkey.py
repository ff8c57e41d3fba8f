"""Random bursts of keys, clicks and resizes for a real app on a pseudo-terminal.

It runs for `STOCKTUI_MONKEY_SECONDS`, from the seed `STOCKTUI_MONKEY_SEED`.
"""

import os
import random
import subprocess
import time

SECONDS = float(os.environ.get("STOCKTUI_MONKEY_SECONDS", 5))
SEED = int(os.environ.get("STOCKTUI_MONKEY_SEED", 1))

ESCAPE, ENTER, PALETTE = "\x1b", "\r", "\x10"
SIZES = [(80, 24), (80, 24), (400, 120), (40, 10), (160, 44), (119, 30), (121, 30), (3, 2)]
# No `q`, and no `/` outside PHRASES, which could begin a path out of the test's folder.
KEYS = [
    *"01234567" * 3,
    *"rTB?jkgG,.o+=-u!s[]cKJlCatIxiLmfpvVwed FSEADPO<>nb",
    *(f"\x1b[{code}" for code in ("A", "B", "C", "D", "H", "F", "Z", "3~", "5~", "6~", "1;2A", "1;2D")),
    *[ESCAPE] * 8,
    *[ENTER] * 6,
    *("\t", "\x7f", PALETTE, "é", "苹", "\x1b[O", "\x1b[I", "\x1b[200~tsla\namd\x1b[201~"),
]
# Each starts on a screen with no dialog open.
PHRASES = [
    "1+tesla\r", "1+aapl, goog msft\r", "1+Tesla, Inc.\r", "1+nvda\x1b[B\r", "1/a\r", "1/zzz\r",
    "1l\x1b[Fkk\rNew\r", "1l\x1b[Fk\rOld\r", "1l\x1b[F\rj\r", "1aabove 1\r", "1aMSFT move 0.1%\r",
    "1I~no-such-user/x.csv\r", "1Ibars.csv --symbol MINE\r", "2P5%\r", "2P1e306\r", "2mjj\r", "2x\r",
    "3/apple’s\r", "3wff", "4vvv j j ", "5s", "5vv-j\r", "6+AAPL 10 100\r", "6+MINE -5 0.001\r", "6-u", "7-u",
    "1/rsi(14) < 60\r", "1/close >\r", "1Echange(5)\r", "1A200\r", "1d.]", "1Fnvda\r", "0jjd", "0l\r",
    "2p5% 10% 10d $500\r<>-+sna", "2i.", "2O]ce5\r", "1atrailing 5\r", "6+sell AAPL 4 110\r",
    "6vvv]v", "5vvvs",
]  # fmt: skip


class Monkey:
    def __init__(self, terminal, log):
        self._terminal, self._log = terminal, log
        self._random = random.Random(SEED)
        self.sent = []

    def run(self, between=lambda: None):
        """Fails if the app ends, logs a fault, stops answering or stays busy."""
        end = time.monotonic() + SECONDS
        try:
            while time.monotonic() < end:
                for _ in range(12):
                    self._burst()
                    between()
                self._check_answers()
        except OSError:  # The terminal has no other end.
            raise AssertionError(f"it ended after {self.sent[-24:]}\n{self._logged()}") from None
        self._check_rests()

    def _burst(self):
        pick, terminal = self._random, self._terminal
        keys = "".join(self._move() for _ in range(pick.choice([1, 2, 5, 12])))
        size = pick.choice(SIZES) if pick.random() < 0.4 else None
        self.sent.append((size, keys))
        if size:
            terminal.resize(size)
        terminal.press(keys)
        terminal.rest(pick.choice([0, 0.01, 0.04, 0.04, 0.3]))

    def _move(self):
        pick = self._random
        if (chance := pick.random()) < 0.12:
            return ESCAPE * 2 + pick.choice(PHRASES)
        if chance < 0.18:  # A click or the wheel, which may be outside the window.
            button, x, y = pick.choice([0, 0, 64, 65]), pick.randint(1, 130), pick.randint(1, 40)
            return f"\x1b[<{button};{x};{y}M\x1b[<{button};{x};{y}m"
        return pick.choice(KEYS)

    def _check_answers(self):
        word = f"echo{len(self.sent)}end"
        self._terminal.resize((80, 24))
        self._terminal.press(f"{ESCAPE * 3}{PALETTE}{word}")  # A card can have a dialog over it.
        try:
            self._terminal.until(word, 60)
        except subprocess.TimeoutExpired:
            stacks = self._terminal.abort()
            raise AssertionError(f"no answer after {self.sent[-24:]}\n{self._logged()}\n{stacks}") from None
        self._terminal.press(ESCAPE)
        assert " ERROR " not in self._logged(), f"after {self.sent[-24:]}\n{self._logged()}"

    def _check_rests(self):
        self._terminal.press(f"5{ESCAPE}v{ESCAPE}v{ESCAPE}1")  # Cancels any training.
        assert self._terminal.comes_to_rest(60), f"it is still busy after {self.sent[-24:]}"

    def _logged(self):
        return self._log.read_text() if self._log.exists() else ""
