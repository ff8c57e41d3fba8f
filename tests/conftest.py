import json
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from stocktui.cli import main
from stocktui.engine.engine import Engine
from stocktui.engine.runtime.processes import ProcessPool
from stocktui.engine.training import STARTUP
from tests.replay import Listing, Replay, walk

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

NAMES = {
    "AAPL": "Apple Inc.",
    "GOOG": "Alphabet Inc.",
    "MSFT": "Microsoft Corporation",
    "AMZN": "Amazon.com, Inc.",
    "NVDA": "NVIDIA Corporation",
}


@pytest.fixture(scope="session")
def real_data():
    """Real prices, headlines and recorded answers, which are kept beside the project and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not here")
    return folder


@pytest.fixture(scope="session")
def calendar_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("calendars")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, calendar_cache):
    """Every test has a home of its own, and no request of its leaves the machine."""
    folder = tmp_path / "home"
    (folder / "cache").mkdir(parents=True)
    (folder / "cache" / "calendars").symlink_to(calendar_cache)
    (folder / "config.toml").write_text("[network]\npace = 0\n")
    monkeypatch.setenv("STOCKTUI_HOME", str(folder))
    monkeypatch.setenv("STOCKTUI_UPSTREAM", "http://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("NO_COLOR", "FORCE_COLOR", "SSH_CONNECTION", "SSH_TTY"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def yahoo(monkeypatch):
    """A replay server that lists the default watchlist."""
    server = Replay()
    for seed, (symbol, name) in enumerate(NAMES.items()):
        server.listings[symbol] = Listing(walk(seed=seed), name)
    monkeypatch.setenv("STOCKTUI_UPSTREAM", server.url)
    yield server
    server.stop()


@pytest.fixture
def engine(yahoo):
    opened = Engine.open()
    yield opened
    opened.close()


@pytest.fixture
def offline():
    opened = Engine.open("offline")
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def _children():
    closing = threading.Event()
    yield ProcessPool(closing, STARTUP, niceness=0), ProcessPool(closing, niceness=0)
    closing.set()


def _keep(pool, module, monkeypatch):
    monkeypatch.setattr(f"stocktui.engine.{module}.ProcessPool", lambda *_: pool)
    monkeypatch.setattr(pool, "rest", lambda keep=0: None)


@pytest.fixture(autouse=True)
def warm_baselines(_children, monkeypatch):
    """The process that fits baselines is kept from test to test, since its libraries load slowly."""
    _keep(_children[1], "forecast.stored_estimates", monkeypatch)


@pytest.fixture
def warm_children(_children, monkeypatch):
    """The same for the processes that train."""
    _keep(_children[0], "training.service", monkeypatch)
    return _children


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return json.loads(self.out)


@pytest.fixture
def stocktui(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        code = main.run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run
