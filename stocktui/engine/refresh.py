"""The jobs that keep the store fresh. Declaring a subclass of RefreshJob is all that it takes to add one."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.market import intervals
from stocktui.engine.market import store as market_store
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.upstream import Outage
from stocktui.errors import SourceError, StocktuiError

_SLICE = 0.5  # Seconds of work on bars between two repaints.
_FORECASTS = 100  # And at most this many forecasts.
_WHILE_TRADING = timedelta(minutes=1)  # Between fetches of the chart in view.
_RETRY = timedelta(minutes=2)  # For a symbol whose own bars failed.


class Focus(NamedTuple):
    """What the user is looking at, which is refreshed first."""

    selected: str | None
    listed: Sequence[str]
    charted: Sequence[str] = ()  # The symbols on the chart in view,
    interval: str = "1d"  # and the length of its bars.
    quoted: bool = False  # A quote of the selected symbol is stored.


class JobResult(NamedTuple):
    """What one step of a job did."""

    changed: bool
    rest: float  # Seconds until there can be more to do.
    unreachable: str = ""  # Why the source of prices failed, if the store has nothing to show either.


class RefreshJob:
    """Keeps one kind of data fresh, a short step at a time."""

    KINDS: ClassVar[dict[str, type["RefreshJob"]]] = {}

    def __init_subclass__(cls, name: str) -> None:
        cls.KINDS[name] = cls

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._context = engine.context

    def step(self, focus: Focus, note: Note) -> JobResult:
        raise NotImplementedError

    def force(self, focus: Focus) -> None:
        """Makes what the user is looking at due at once."""
        raise NotImplementedError

    def _followed(self, focus: Focus) -> list[str]:
        """Every symbol to keep fresh, the most wanted first."""
        engine = self._engine
        symbols = [focus.selected, *engine.alerts.symbols(), *focus.listed, *engine.holdings.symbols()]
        return list(dict.fromkeys(filter(None, symbols)))


class QuotesJob(RefreshJob, name="quotes"):
    """Fetches the quotes that are due, exchange rates among them."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._stale: set[str] = set()

    def force(self, focus: Focus) -> None:
        self._engine.quotes.forget()

    def step(self, focus: Focus, note: Note) -> JobResult:
        quotes, unreachable = self._engine.quotes, ""
        wanted = [*self._followed(focus), *self._engine.holdings.rates()]
        due = quotes.due(wanted, quotes.stored(wanted))
        try:
            quotes.refresh(due)
        except SourceError as error:
            unreachable = "" if market_store.any_stored(self._context.db) else str(error)
        known = quotes.stored(wanted)
        before, self._stale = self._stale, {symbol for symbol, quote in known.items() if quote.stale}
        # A failure is tried again soon. Otherwise the rest stays short enough to notice waking from sleep.
        rest = min(quotes.until_due(known), 5 if quotes.failing else 15)
        return JobResult(bool(due) or before != self._stale, rest, unreachable)


class DailyBarsJob(RefreshJob, name="bars"):
    """Fetches daily bars and earnings dates, and forecasts from them."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._retries: dict[str, datetime] = {}
        self._forced: set[str] = set()
        self._forecast_from: dict[str, object] = {}  # What each symbol's forecast was last made from.

    def force(self, focus: Focus) -> None:
        self._retries.clear()
        self._forecast_from.clear()
        self._forced.update(filter(None, [focus.selected]))

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine, deadline = self._engine, time.monotonic() + _SLICE
        listed = [each for each in engine.snapshots.of(self._followed(focus)) if not each.unknown]
        wanted = [each.symbol for each in listed]
        due = {*engine.prices.due(wanted), *self._forced.copy()}
        outdated: list[str] = []
        for each in listed:
            symbol = each.symbol
            fetched = (symbol in due or _is_urgent(each, focus)) and self._fetch(symbol, note)
            basis = (each.bars_fetched, each.quote and each.quote.reports, self._context.settings.forecast)
            if fetched or (each.bars_fetched and self._forecast_from.get(symbol) != basis):
                self._forecast_from[symbol] = basis
                outdated.append(symbol)
                if symbol == focus.selected or len(outdated) == _FORECASTS or time.monotonic() > deadline:
                    break
        # Past earnings only sharpen a forecast, so they wait until every symbol has one.
        outdated = outdated or self._fetch_earnings(wanted, deadline)
        if not outdated:
            return JobResult(False, 10 if self._retries else 30)
        engine.forecasts.refresh(outdated)  # Where there can be none, the screens say why.
        return JobResult(True, 0)

    def _fetch(self, symbol: str, note: Note) -> bool:
        now = self._context.now()
        if self._retries.get(symbol, now) > now:
            return False
        self._forced.discard(symbol)
        try:
            self._engine.prices.refresh(symbol, note=note)
        except StoreError:
            raise
        except StocktuiError as error:
            self._retries[symbol] = now if isinstance(error, Outage) else now + _RETRY
            return False
        self._retries.pop(symbol, None)
        return True

    def _fetch_earnings(self, wanted: Sequence[str], deadline: float) -> list[str]:
        fetched = []
        with suppress(SourceError):
            for symbol in self._engine.earnings_dates.due(wanted):
                self._engine.earnings_dates.refresh(symbol)
                fetched.append(symbol)
                if time.monotonic() > deadline:
                    break
        return fetched


class IntradayBarsJob(RefreshJob, name="intraday"):
    """Fetches intraday bars, only for the chart in view."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._due: dict[tuple[str, str], datetime] = {}

    def force(self, focus: Focus) -> None:
        self._due.clear()

    def step(self, focus: Focus, note: Note) -> JobResult:
        if not self._context.live or not intervals.is_intraday(focus.interval):
            return JobResult(False, 60)
        changed, at_rest = False, timedelta(seconds=self._context.settings.watch.refresh_closed)
        for each in self._engine.snapshots.of(focus.charted):
            key = (each.symbol, focus.interval)
            if self._due.get(key, each.taken) > each.taken:
                continue
            try:
                self._engine.prices.refresh(*key)
            except Outage:
                break  # The source's own pause says when to ask again.
            except StocktuiError:
                self._due[key] = each.taken + _RETRY
            else:
                self._due[key], changed = each.taken + (_WHILE_TRADING if each.trading else at_rest), True
        return JobResult(changed, 5)


class NewsJob(RefreshJob, name="news"):
    """Scores the stored headlines, and polls the feeds for one symbol."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._scored_with: dict[str, object] = {}  # The settings under which each symbol was last scored.
        self._forced: str | None = None

    def force(self, focus: Focus) -> None:
        self._forced = focus.selected

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine, settings = self._engine, self._context.settings.news
        wanted = [symbol for symbol in self._followed(focus) if not engine.quotes.unknown(symbol)]
        selected = focus.selected if focus.selected in wanted else None
        if self._forced:
            engine.poller.forget(self._forced)
            self._forced = None
        changed = False
        for symbol in wanted:
            if self._scored_with.get(symbol) != settings and not self._context.closing.is_set():
                self._scored_with[symbol] = settings
                changed |= engine.archive.score_pending(symbol, newest=60) > 0
        trading = any(quote.state != "closed" for quote in engine.quotes.stored(wanted).values())
        turn = engine.poller.next(selected, wanted, trading)
        if turn is None:
            return JobResult(changed, 5)
        engine.poller.poll(turn, social=turn == selected)
        return JobResult(True, 0)


def catch_up(engine: Engine, symbols: Sequence[str], note: Note, bars: bool = True) -> None:
    """Fetches quotes and, with `bars`, daily bars and their forecasts, all at once. A failure is a note."""
    try:
        engine.quotes.refresh(symbols)
    except SourceError as error:
        note(str(error))
    if bars and symbols:
        listed = [each for each in engine.snapshots.of(symbols) if not each.unknown]
        due = set(engine.prices.due(symbols))
        for each in listed:
            try:
                if each.symbol in due or not each.near_stored_closes:
                    engine.prices.refresh(each.symbol, note=note)
            except StocktuiError as error:
                note(f"{each.symbol}: {error}")
        engine.forecasts.refresh(symbols)


def _is_urgent(snapshot: SymbolSnapshot, focus: Focus) -> bool:
    """Whether bars are wanted before the next bell: for the chart in view, or since a quote has left them."""
    if snapshot.quote is None or snapshot.quote.stale or snapshot.bars_fetched is None:
        return False
    watched = snapshot.symbol == focus.selected and snapshot.trading
    aged = snapshot.taken - snapshot.bars_fetched > _WHILE_TRADING
    return aged and (watched or not snapshot.split_consistent)
