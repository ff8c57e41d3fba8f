"""The state of the installation, the store and the sources."""

import platform
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata

from stocktui import __version__
from stocktui.engine.engine import Engine
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.home import Home
from stocktui.engine.runtime.upstream import SourceState
from stocktui.errors import SourceError

_LIBRARIES = ("textual", "plotext", "yfinance", "numpy", "pandas", "ai-edge-litert", "keras")
_OPTIONAL = ("tensorflow-cpu", "tensorflow", "textual-serve", "distributed")
_KEPT = ("quotes", "series", "headlines", "issued_forecasts", "alerts", "lots")


@dataclass(frozen=True)
class Finding:
    section: str
    name: str
    value: str
    ok: bool = True


def installation(home: Home) -> Iterator[Finding]:
    for name in ("config", "store", "models", "cache", "log"):
        yield Finding("paths", name, str(getattr(home, name)))
    yield Finding("versions", "stocktui", __version__)
    yield Finding(
        "versions", "python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    )
    yield Finding("versions", "sqlite", sqlite3.sqlite_version)
    for name in (*_LIBRARIES, *_OPTIONAL):
        try:
            yield Finding("versions", name, metadata.version(name))
        except metadata.PackageNotFoundError:
            if name in _LIBRARIES:
                yield Finding("versions", name, "not installed", ok=False)


def store(engine: Engine) -> Iterator[Finding]:
    db = engine.context.db
    db.check()
    yield Finding("store", "health", f"sound, format {db.version}, {db.path.stat().st_size / 1e6:.1f} MB")
    for table in _KEPT:
        yield Finding("store", table, f"{db.read(f'SELECT count(*) FROM {table}')[0][0]:,}")
    for path in sorted(db.path.parent.glob("*.damaged-*[0-9]")):
        yield Finding("store", "set aside", str(path))


def sources(engine: Engine) -> Iterator[Finding]:
    """Each is asked once, unless offline: then it is as it last answered."""
    symbol = next(iter(engine.lists.current().symbols), "AAPL")
    with suppress(SourceError):
        engine.quotes.refresh([symbol])
    engine.poller.poll(symbol)
    states = memos.under(engine.context.db, "source:", SourceState)
    for state in (states | {state.name: state for state in engine.upstream.states()}).values():
        told = f"{state.problem or 'answering'} at {state.time:%Y-%m-%d %H:%M} UTC"
        yield Finding("sources", state.name, told, ok=state.problem is None)
    settings = engine.context.settings.news
    for name in ("yahoo", "yahoo_rss", "google", "stocktwits"):
        if not getattr(settings, name):
            yield Finding("sources", f"news.{name}", "switched off")
