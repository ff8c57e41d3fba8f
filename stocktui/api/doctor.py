"""The state of the installation, the store and the sources."""

import platform
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata

import msgspec

from stocktui.api.rows import Rows
from stocktui.api.session import Api
from stocktui.engine.engine import Engine
from stocktui.engine.runtime.home import Home
from stocktui.errors import SourceError, StocktuiError, UsageError
from stocktui.version import __version__

_LIBRARIES = ("textual", "plotext", "yfinance", "numpy", "pandas", "ai-edge-litert", "keras")
_OPTIONAL = ("tensorflow-cpu", "tensorflow", "textual-serve", "distributed")
_KEPT = ("quotes", "series", "imports", "headlines", "issued_forecasts", "alerts", "transactions")


class Finding(msgspec.Struct, frozen=True):
    """One fact about the installation, and whether it is as it should be."""

    section: str
    name: str
    value: str
    ok: bool = True


class DoctorApi(Api):
    def doctor(self, *, live: bool = False) -> Rows[Finding]:
        """Paths, versions, the store's health and each source's state.

        Parameters
        ----------
        live
            Instead, try each route to an outside service once, and say whether its answer was understood.
        """
        if live:
            return Rows(Finding, list(_routes(self._engine)), self._session.messages())
        findings = [*_installation(self._session.home)]
        try:
            findings += _store(self._engine)
            findings += _sources(self._engine)
        except StocktuiError as error:
            findings.append(Finding("problem", "store", str(error), ok=False))
        return Rows(Finding, findings, self._session.messages())


def failed_start(error: StocktuiError) -> list[Finding]:
    """What can be said of an installation in which no session opens."""
    return [*_installation(Home.find()), Finding("problem", "start-up", str(error), ok=False)]


def _installation(home: Home) -> Iterator[Finding]:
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


def _store(engine: Engine) -> Iterator[Finding]:
    db = engine.context.db
    db.check()
    yield Finding("store", "health", f"sound, format {db.version}, {db.path.stat().st_size / 1e6:.1f} MB")
    for table in _KEPT:
        yield Finding("store", table, f"{db.count(table):,}")
    for path in sorted(db.path.parent.glob("*.damaged-*[0-9]")):
        yield Finding("store", "set aside", str(path))
    for path in sorted(db.path.parent.glob("*.format-*[0-9]")):
        yield Finding("store", "before migration", str(path))


def _routes(engine: Engine) -> Iterator[Finding]:
    from stocktui.engine.route_checks import check_routes

    if not engine.context.live:
        raise UsageError("`live` needs the network, so it cannot be given offline or in the sample")
    for check in check_routes(engine):
        yield Finding("live", check.route, check.outcome, check.understood)


def _sources(engine: Engine) -> Iterator[Finding]:
    """How each source answers when asked once or, offline, how it last answered."""
    symbol = next(iter(engine.lists.current().symbols), "AAPL")
    with suppress(SourceError):
        engine.quotes.refresh([symbol])
    engine.poller.poll(symbol)
    for state in engine.upstream.all_states():
        told = f"{state.problem or 'answering'} at {state.time:%Y-%m-%d %H:%M} UTC"
        yield Finding("sources", state.name, told, ok=state.problem is None)
    settings = engine.context.settings.news
    for name in ("yahoo", "yahoo_rss", "google", "stocktwits"):
        if not getattr(settings, name):
            yield Finding("sources", f"news.{name}", "switched off")
