"""One step at a time of what keeps an open app fresh. The selected symbol always goes first."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.market import store as quotes
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.upstream import Outage
from stocktui.engine.watch.alerts.alert import FiredAlert
from stocktui.errors import SourceError, StocktuiError

_SLICE = 0.5  # Seconds of work on bars between two repaints.
_FORECASTS = 100  # And at most this many forecasts.
_EAGER = timedelta(minutes=1)
_RETRY = timedelta(minutes=2)  # For a symbol whose own bars failed.


@dataclass(frozen=True)
class Done:
    changed: bool
    rest: float  # Seconds until there can be more to do.
    notes: Sequence[str] = ()
    fired: Sequence[FiredAlert] = ()
    unreachable: str = ""  # Why Yahoo failed, if the store has nothing to show either.


def catch_up(engine: Engine, symbols: Sequence[str], note: Note, bars: bool = True) -> None:
    """All at once, for a command: quotes and, with `bars`, daily bars and forecasts. A failure is a note."""
    try:
        engine.quotes.refresh(symbols)
    except SourceError as error:
        note(str(error))
    if bars and symbols:
        jumped = (row.symbol for row in engine.snapshots.of(symbols) if not row.near_stored_closes)
        for symbol in {*engine.prices.due(symbols), *jumped}:
            try:
                engine.prices.refresh(symbol, note=note)
            except StocktuiError as error:
                note(f"{symbol}: {error}")
        engine.forecasts.refresh(symbols)


class Upkeep:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._context = engine.context
        self._failed: dict[str, datetime] = {}
        self._forced: set[str] = set()
        self._current: dict[str, object] = {}  # What each symbol's forecast was last made from.
        self._judged: dict[str, object] = {}
        self._stale: set[str] = set()
        self._trading = False
        self._repoll: str | None = None

    def forget(self, selected: str | None) -> None:
        """Makes every quote due at once, with the selected symbol's bars and news."""
        self._engine.upstream.resume()
        self._engine.quotes.forget()
        self._failed.clear()
        self._current.clear()
        if selected:
            self._forced.add(selected)
            self._repoll = selected

    def quotes(self, selected: str | None, listed: Sequence[str]) -> Done:
        engine, unreachable = self._engine, ""
        wanted = [*self._followed(selected, listed), *engine.holdings.rates()]
        due = engine.quotes.due(wanted, engine.quotes.stored(wanted))
        try:
            engine.quotes.refresh(due)
        except SourceError as error:
            unreachable = "" if quotes.any_stored(self._context.db) else str(error)
        known = engine.quotes.stored(wanted)
        before, self._stale = self._stale, {symbol for symbol, quote in known.items() if quote.stale}
        self._trading = any(quote.state != "closed" for quote in known.values())
        notes: list[str] = []
        fired = engine.alerts.check(notes.append) if due else []
        # A failure is tried again soon. Otherwise the rest stays short enough to notice waking from sleep.
        rest = min(engine.quotes.until_due(known), 5 if engine.quotes.failing else 15)
        return Done(bool(due) or before != self._stale, rest, notes, fired, unreachable)

    def bars(self, selected: str | None, listed: Sequence[str]) -> Done:
        """Fetches bars and earnings dates, and forecasts from them."""
        engine, deadline = self._engine, time.monotonic() + _SLICE
        rows = [row for row in engine.snapshots.of(self._followed(selected, listed)) if not row.unknown]
        wanted = [row.symbol for row in rows]
        due = {*engine.prices.due(wanted), *self._forced.copy()}
        notes: list[str] = []
        outdated: list[str] = []
        for row in rows:
            fetched = (row.symbol in due or self._is_eager(row, selected)) and self._fetch(row.symbol, notes)
            basis = (row.bars_fetched, row.quote and row.quote.reports, self._context.settings.forecast)
            if fetched or (row.bars_fetched and self._current.get(row.symbol) != basis):
                self._current[row.symbol] = basis
                outdated.append(row.symbol)
                if row.symbol == selected or len(outdated) == _FORECASTS or time.monotonic() > deadline:
                    break
        # Past earnings only sharpen a forecast, so they wait until every symbol has one.
        outdated = outdated or self._fetch_reports(wanted, deadline)
        if not outdated:
            return Done(False, 10 if self._failed else 30, notes)
        engine.forecasts.refresh(outdated)  # Where there can be none, the screens say why.
        return Done(True, 0, notes, engine.alerts.check(notes.append))

    def news(self, selected: str | None, listed: Sequence[str]) -> Done:
        engine, settings = self._engine, self._context.settings.news
        wanted = [symbol for symbol in self._followed(selected, listed) if not engine.quotes.unknown(symbol)]
        selected = selected if selected in wanted else None
        if self._repoll:
            engine.poller.forget(self._repoll)
            self._repoll = None
        changed = False
        for symbol in wanted:
            if self._judged.get(symbol) != settings and not self._context.closing.is_set():
                self._judged[symbol] = settings
                changed |= engine.archive.score_pending(symbol, newest=60) > 0
        turn = engine.poller.next(selected, wanted, self._trading)
        if turn is None:
            return Done(changed, 5)
        engine.poller.poll(turn, social=turn == selected)
        notes: list[str] = []
        return Done(True, 0, notes, engine.alerts.check(notes.append))

    def _followed(self, selected: str | None, listed: Sequence[str]) -> list[str]:
        engine = self._engine
        symbols = [selected, *engine.alerts.symbols(), *listed, *engine.holdings.symbols()]
        return list(dict.fromkeys(filter(None, symbols)))

    def _is_eager(self, row: SymbolSnapshot, selected: str | None) -> bool:
        """For the chart in view while it trades, and for bars that a quote has left behind."""
        if row.quote is None or row.quote.stale or row.bars_fetched is None:
            return False
        watched = row.symbol == selected and row.quote.state == "open"
        return self._context.now() - row.bars_fetched > _EAGER and (watched or not row.split_consistent)

    def _fetch_reports(self, wanted: Sequence[str], deadline: float) -> list[str]:
        fetched = []
        with suppress(SourceError):
            for symbol in self._engine.earnings_dates.due(wanted):
                self._engine.earnings_dates.refresh(symbol)
                fetched.append(symbol)
                if time.monotonic() > deadline:
                    break
        return fetched

    def _fetch(self, symbol: str, notes: list[str]) -> bool:
        now = self._context.now()
        if self._failed.get(symbol, now) > now:
            return False
        self._forced.discard(symbol)
        try:
            self._engine.prices.refresh(symbol, note=notes.append)
        except StoreError:
            raise
        except StocktuiError as error:
            self._failed[symbol] = now if isinstance(error, Outage) else now + _RETRY
            return False
        self._failed.pop(symbol, None)
        return True
