"""The jobs that keep the store fresh. Declaring a subclass of RefreshJob is all that it takes to add one."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.forecast.result import BUILT_IN
from stocktui.engine.market import intervals
from stocktui.engine.market import store as market_store
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import SourceError, StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.news.backlog import Backlog

_SLICE = 0.5  # Seconds of work on bars between two repaints.
_FORECASTS = 100  # And at most this many forecasts.
_FOREMOST = 20  # Symbols whose earnings pages and first news do not wait for spare requests.
_FIRST_QUOTES = 5  # Requests in one step, for symbols that have had no answer yet.
_LONG_LIST = (
    1.2  # How much longer the wait between requests is, when one cannot take every quote that is due.
)
# How much sooner a quote's turn comes round if it is on the screen, or is held or has an alert.
_IN_VIEW, _AT_STAKE = 16, 8
_INTRADAY = timedelta(minutes=1)  # Between fetches of the chart in view, while its market trades.
_DAILY = timedelta(minutes=5)  # The same for daily bars. Quotes move the last one in between.
# The wait after a symbol's bars have failed: with the whole source, by themselves, or as not listed.
_AFTER_OUTAGE, _RETRY, _AFTER_NOTHING = timedelta(seconds=10), timedelta(minutes=2), timedelta(minutes=30)


class Focus(NamedTuple):
    """What the user is looking at, which is refreshed first."""

    selected: str | None
    listed: Sequence[str]
    charted: Sequence[str] = ()  # The symbols on the chart in view,
    interval: str = "1d"  # and the length of its bars.
    quoted: bool = False  # A quote of the selected symbol is stored.
    visible: Sequence[str] = ()  # Those of the list that are on the screen.
    quoted_too: Sequence[str] = ()  # Others on the screen, of which only the quotes are wanted.
    expiry: date | None = None  # Of the options in view, if any are. `date.min` stands for the nearest.
    movers: Sequence[str] | None = None  # The most unusual on Today, if that is in view.


class JobResult(NamedTuple):
    """What one step of a job did."""

    changed: bool
    rest: float  # Seconds until there can be more to do.
    unreachable: str = ""  # Why the source of prices failed, if the store has nothing to show either.
    progress: str = ""  # Of a long run.


class RefreshJob:
    """Keeps one kind of data fresh, a short step at a time."""

    KINDS: ClassVar[dict[str, type["RefreshJob"]]] = {}

    def __init_subclass__(cls, name: str) -> None:
        cls.KINDS[name] = cls

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._context = engine.context
        self._budget = engine.yahoo.budget

    def step(self, focus: Focus, note: Note) -> JobResult:
        raise NotImplementedError

    def force(self, focus: Focus) -> None:
        """Makes what the user is looking at due at once."""
        raise NotImplementedError

    def _followed(self, focus: Focus) -> list[str]:
        """Every symbol to keep fresh, the most wanted first."""
        symbols = [focus.selected, *focus.charted, *self._at_stake(), *focus.visible, *focus.listed]
        return list(dict.fromkeys(filter(None, symbols)))

    def _at_stake(self) -> list[str]:
        return [*self._engine.alerts.symbols(), *self._engine.holdings.symbols()]


class Waits:
    """The things that are being left alone for a while, by a clock that may step either way."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._waits: dict[object, tuple[datetime, timedelta]] = {}
        self.clear = self._waits.clear

    def start(self, key: object, length: timedelta) -> None:
        self._waits[key] = self._context.now(), length

    def __contains__(self, key: object) -> bool:
        start, length = self._waits.get(key, (None, timedelta()))
        return self._context.age(start) < length


class QuotesJob(RefreshJob, name="quotes"):
    """Fetches the quotes that are due, with exchange rates: one request a step, however long the list."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._stale: set[str] = set()

    def force(self, focus: Focus) -> None:
        self._engine.quotes.forget()
        self._engine.yahoo.forget_login()

    def step(self, focus: Focus, note: Note) -> JobResult:
        quotes, unreachable = self._engine.quotes, ""
        wanted = [*self._followed(focus), *focus.quoted_too, *self._engine.holdings.rates()]
        due = self._ranked(quotes.due(wanted, quotes.stored(wanted)), focus)
        new = [symbol for symbol in due if quotes.waited(symbol) == timedelta.max]
        loading = bool(new) and self._budget.has_room
        try:
            quotes.refresh(new if loading else due, _FIRST_QUOTES if loading else 1, note)
        except SourceError as error:
            unreachable = "" if market_store.any_stored(self._context.db) else str(error)
        known = quotes.stored(wanted)
        before, self._stale = self._stale, {symbol for symbol, quote in known.items() if quote.stale}
        left = quotes.due(due, known)
        if quotes.failing_among(wanted):
            rest = min(quotes.until_due(known), 5)
        elif loading and any(quotes.waited(symbol) == timedelta.max for symbol in left):
            rest = 0
        elif left:
            rest = _LONG_LIST * self._context.settings.watch.refresh_open
        else:
            rest = min(quotes.until_due(known), 15)  # Short enough to notice waking from sleep.
        return JobResult(bool(due) or before != self._stale, rest, unreachable)

    def _ranked(self, due: list[str], focus: Focus) -> list[str]:
        weights = dict.fromkeys(self._at_stake(), _AT_STAKE)
        weights |= dict.fromkeys(focus.quoted_too, _IN_VIEW)
        weights |= dict.fromkeys([*filter(None, [focus.selected]), *focus.charted, *focus.visible], _IN_VIEW)
        waited = self._engine.quotes.waited
        return sorted(due, key=lambda symbol: -weights.get(symbol, 1) * waited(symbol).total_seconds())


class DailyBarsJob(RefreshJob, name="bars"):
    """Fetches daily bars and earnings dates, and forecasts from them."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._retries = Waits(engine.context)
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
            tried = (symbol in due or _is_urgent(each, focus)) and self._may_fetch(symbol, focus)
            if tried:
                self._fetch(symbol, note)
                (each,) = engine.snapshots.of([symbol])
            basis = (each.series, each.quote and each.quote.reports, self._context.settings.forecast)
            if each.series and self._forecast_from.get(symbol) != basis:
                self._forecast_from[symbol] = basis
                outdated.append(symbol)
                if symbol == focus.selected or len(outdated) == _FORECASTS:
                    break
            if (tried or outdated) and time.monotonic() > deadline:
                break
        else:
            # Past earnings only sharpen a forecast, so they wait until every symbol has one.
            outdated = outdated or self._fetch_earnings(wanted, deadline)
            if not outdated:
                return JobResult(False, 10 if due else 30)
        engine.forecasts.refresh(outdated)  # Where there can be none, the screens say why.
        return JobResult(bool(outdated), 0)

    def _may_fetch(self, symbol: str, focus: Focus) -> bool:
        affordable = symbol == focus.selected or self._budget.has_room
        return self._context.live and affordable and symbol not in self._retries

    def _fetch(self, symbol: str, note: Note) -> None:
        self._forced.discard(symbol)
        try:
            self._engine.prices.refresh(symbol, note=note)
        except StoreError:
            raise
        except StocktuiError as error:
            self._retries.start(symbol, wait_after(error))

    def _fetch_earnings(self, wanted: Sequence[str], deadline: float) -> list[str]:
        fetched = []
        with suppress(SourceError):
            for symbol in self._engine.earnings_dates.due(
                wanted if self._budget.has_spare else wanted[:_FOREMOST]
            ):
                if not (self._budget.has_room if symbol in wanted[:_FOREMOST] else self._budget.has_spare):
                    break
                fetched.append(symbol)
                self._engine.earnings_dates.refresh(symbol)
                if time.monotonic() > deadline:
                    break
        return fetched


class IntradayBarsJob(RefreshJob, name="intraday"):
    """Fetches intraday bars, only for the chart in view."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._fresh = Waits(engine.context)

    def force(self, focus: Focus) -> None:
        self._fresh.clear()

    def step(self, focus: Focus, note: Note) -> JobResult:
        if not self._context.live or not intervals.is_intraday(focus.interval):
            return JobResult(False, 60)
        changed, at_rest = False, timedelta(seconds=self._context.settings.watch.refresh_closed)
        for each in self._engine.snapshots.of(focus.charted):
            key = (each.symbol, focus.interval)
            if key in self._fresh or not (each.symbol == focus.selected or self._budget.has_room):
                continue
            try:
                self._engine.prices.refresh(*key)
            except Outage:
                break  # The source's own pause says when to ask again.
            except StocktuiError as error:
                self._fresh.start(key, wait_after(error))
            else:
                self._fresh.start(key, _INTRADAY if each.trading else at_rest)
                changed = True
        return JobResult(changed, 5)


class ModelInputsJob(RefreshJob, name="inputs"):
    """Fetches the market's and the economy's series that the models in use read, such as VIX."""

    def force(self, focus: Focus) -> None:
        pass

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        own = bool(engine.saved_models.chosen()) or self._context.settings.forecast.model not in BUILT_IN
        if not (self._context.live and own and (names := engine.catalogue.exogenous_in_use())):
            return JobResult(False, 600)
        engine.histories.refresh_exogenous(names)
        catalogue = engine.catalogue
        engine.forecasts.refresh(
            [each for each in self._followed(focus) if catalogue.exogenous(catalogue.name_for(each))]
        )
        return JobResult(True, 600)


class NewsJob(RefreshJob, name="news"):
    """Polls the feeds for one symbol."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._forced: str | None = None
        self._polls = 0

    def force(self, focus: Focus) -> None:
        self._forced = focus.selected

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        wanted = [symbol for symbol in self._followed(focus) if not engine.quotes.unknown(symbol)]
        selected = focus.selected if focus.selected in wanted else None
        if self._forced:
            engine.poller.forget(self._forced)
            self._forced = None
        trading = any(quote.state != "closed" for quote in engine.quotes.stored(wanted).values())
        may_poll = self._budget.has_room if self._polls < _FOREMOST else self._budget.has_spare
        turn = engine.poller.next(selected, wanted if may_poll else (), trading)
        if turn is None:
            return JobResult(False, 5)
        self._polls += 1
        engine.poller.poll(turn, social=turn == selected)
        return JobResult(True, 0)


class ScoringJob(RefreshJob, name="scoring"):
    """Scores the stored headlines that are pending."""

    @cached_property
    def _backlog(self) -> "Backlog":
        from stocktui.engine.news.backlog import Backlog

        return Backlog(self._context, self._engine.archive)

    def force(self, focus: Focus) -> None:
        pass

    def step(self, focus: Focus, note: Note) -> JobResult:
        wanted, backlog, changed = self._followed(focus), self._backlog, False
        quotes = self._engine.quotes.stored(wanted)
        backlog.follow({symbol: quotes[symbol].name if symbol in quotes else None for symbol in wanted})
        deadline = time.monotonic() + _SLICE
        while time.monotonic() < deadline and backlog.score_some(wanted, focus.selected):
            changed = True
        return JobResult(changed, 0 if changed else 5, progress=str(backlog.progress or ""))


def wait_after(error: StocktuiError) -> timedelta:
    """How long to leave alone what has failed in this way."""
    return (
        _AFTER_OUTAGE
        if isinstance(error, Outage)
        else _AFTER_NOTHING
        if isinstance(error, NotListed)
        else _RETRY
    )


def _is_urgent(snapshot: SymbolSnapshot, focus: Focus) -> bool:
    """Whether bars are wanted before they are due: for the chart in view, or since a quote has left them."""
    quote, series = snapshot.quote, snapshot.series
    if quote is None or series is None or (quote.stale and not quote.doubted):
        return False
    age = snapshot.taken - series.updated
    if not snapshot.split_consistent:
        return age > (
            _INTRADAY if series.updated < quote.time and not snapshot.suspected_split else 3 * _DAILY
        )
    in_view = snapshot.trading and snapshot.symbol in (focus.selected, *focus.charted)
    return in_view and age > (_DAILY if series.last_day == quote.day else _INTRADAY)
