"""Keeping quotes fresh."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from stocktui.engine.market import split_events, store
from stocktui.engine.market.continuity import is_doubtful, normalise_quote
from stocktui.engine.market.outline import SeriesOutline, outlines
from stocktui.engine.market.quote import FILE, LONGEST_HOLIDAY, Quote
from stocktui.engine.market.sources.cboe import Cboe
from stocktui.engine.market.sources.protocol import QuoteSource
from stocktui.engine.market.symbols import hint
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import SourceError

_BACKUP_PERIOD = timedelta(minutes=1)  # Between a symbol's quotes from the second source, in an open app.
_MOST_FROM_BACKUP = 100  # Symbols in one call, since each is a request.
# What only some routes say of a listing, and is carried over from the quote before.
_LASTING = ("reports", "name", "kind", "exchange", "decimals")


class Quotes:
    """The stored quotes: which are stale, which are due, and fetching them."""

    def __init__(self, context: Context, source: QuoteSource, backup: Cboe) -> None:
        self._context = context
        self._source = source
        self._backup = backup
        # When each source last answered about a symbol, if only with "no".
        self._answered: dict[str, datetime] = {}
        self._backup_answered: dict[str, datetime] = {}
        self._unconfirmed: set[str] = set()

    def stored(
        self, symbols: Sequence[str], series: dict[str, SeriesOutline] | None = None
    ) -> dict[str, Quote]:
        """The quotes, each marked if it is stale. `series` saves reading the symbols' outlines again."""
        series = outlines(self._context.db, symbols) if series is None else series
        known = store.quotes(self._context.db, symbols)
        return {symbol: self._marked_if_stale(quote, series.get(symbol)) for symbol, quote in known.items()}

    def unknown(self, symbol: str) -> bool:
        """Whether the source has answered without the symbol."""
        return symbol in self._answered and symbol in self._unconfirmed

    def why_missing(self, symbol: str) -> str:
        """The reason that a symbol has no quote."""
        reason = (
            f"{self._source.name} does not know {symbol}" if self.unknown(symbol) else "no quote is stored"
        )
        return reason + hint(symbol)

    def waited(self, symbol: str) -> timedelta:
        """How long ago this process had an answer about the symbol. `timedelta.max` if it has had none."""
        return self._context.age(self._answered.get(symbol))

    def outdated(self, symbols: Sequence[str]) -> list[str]:
        """The symbols that this process has not asked about in the last `watch.refresh_open` seconds."""
        period = timedelta(seconds=self._context.settings.watch.refresh_open)
        return [symbol for symbol in symbols if self.waited(symbol) >= period]

    def due(self, symbols: Sequence[str], known: dict[str, Quote]) -> list[str]:
        """The symbols whose turn has come: soon while their market trades, seldom while it is closed."""
        if not self._context.live:
            return []
        now = _clock(self._context.now())

        def is_due(symbol: str) -> bool:
            period = self._period(known.get(symbol))
            answered = self._answered.get(symbol) if symbol in known or self.unknown(symbol) else None
            return answered is None or now // period != _clock(answered) // period

        return [symbol for symbol in symbols if is_due(symbol)]

    def until_due(self, known: dict[str, Quote]) -> float:
        """Seconds until the next turn of any of the quotes."""
        now = _clock(self._context.now())
        return min(
            period - now % period for period in {self._period(None), *map(self._period, known.values())}
        )

    def failing_among(self, symbols: Sequence[str]) -> bool:
        """Whether the last request for any of the symbols failed."""
        return any(symbol in self._unconfirmed and symbol not in self._answered for symbol in symbols)

    def forget(self) -> None:
        """Makes every quote due."""
        self._answered.clear()
        self._backup_answered.clear()

    def refresh(self, symbols: Sequence[str], requests: int | None = None, note: Note = no_note) -> None:
        """Fetches quotes and stores them: all, or as many of the first as so many `requests` bring.

        After a SourceError, those that were not fetched are stale, and the second source has been asked.
        """
        if not self._context.live:
            return
        imported = store.imported(self._context.db)
        settled = {symbol for symbol in symbols if symbol in imported and not imported[symbol]}
        self._answered |= dict.fromkeys(settled, self._context.now())
        left = [symbol for symbol in dict.fromkeys(symbols) if symbol not in settled]
        try:
            for _ in range(requests or len(left)):
                if not left:
                    break
                answer = self._source.quotes(left)
                self._context.db.retrying(partial(self._keep, answer, note))
                self._answered |= dict.fromkeys(answer, self._context.now())
                self._unconfirmed.difference_update(answer)
                self._unconfirmed.update(each for each in answer if not answer[each] and each not in imported)
                self._backup.service.forget()
                del left[: len(answer)]
        except SourceError:
            self._unconfirmed.update(left)
            for symbol in left:
                self._answered.pop(symbol, None)
            with suppress(SourceError):  # The first source's failure is the one to tell of.
                self._ask_backup([symbol for symbol in left if symbol not in imported], requests)
            raise

    def _ask_backup(self, symbols: list[str], requests: int | None) -> None:
        known = store.quotes(self._context.db, symbols)
        waited = {
            symbol: self._context.age(self._backup_answered.get(symbol))
            for symbol in symbols
            if self._backup.covers(symbol, known.get(symbol))
        }
        if requests:  # An open app asks again every few seconds, so the symbols take turns.
            period = {s: max(_BACKUP_PERIOD, timedelta(seconds=self._period(known.get(s)))) for s in waited}
            waited = {symbol: age for symbol, age in waited.items() if age >= period[symbol]}
        for symbol in sorted(waited, key=waited.__getitem__, reverse=True)[: requests or _MOST_FROM_BACKUP]:
            self._backup_answered[symbol] = self._context.now()
            quote, before = self._backup.quotes([symbol])[symbol], known.get(symbol)
            if quote and (before is None or quote.time > before.time or before.source == quote.source):
                self._context.db.retrying(partial(self._keep, {symbol: quote}, no_note))

    def _keep(self, answer: dict[str, Quote | None], note: Note) -> None:
        db = self._context.db
        with db.write():
            before = store.quotes(db, list(answer))
            for quote in filter(None, answer.values()):
                known = before.get(quote.symbol)
                if known and known.source == FILE:
                    if not store.imported(db)[quote.symbol]:
                        continue  # It was imported while the request was under way.
                    known, name = None, store.move_import(db, quote.symbol)
                    note(f"{quote.symbol} is listed by {quote.source}, so its imported bars are now {name}")
                quote = self._normalised(quote, known)
                store.write_quotes(db, [quote])
                if known:
                    store.keep_jump(db, known, quote)
                if known is None or known.reports != quote.reports:
                    store.add_earnings(db, quote.symbol, quote.reports)

    def _normalised(self, quote: Quote, known: Quote | None) -> Quote:
        db, before = self._context.db, known.price if known else None
        if known is None or is_doubtful(quote, known.price):
            outline = outlines(db, [quote.symbol]).get(quote.symbol)
            before = outline.recent[-1] if outline and outline.recent else before
        # Only a large move is worth a look for a split.
        events = split_events.read(db, quote.symbol) if abs(quote.change_pct or 0) > 10 else []
        split = next((event.ratio for event in events if event.counts and event.day == quote.day), 1)
        if known:
            lasting = {name: getattr(known, name) for name in _LASTING if getattr(quote, name) in (None, ())}
            quote = replace(
                quote, **lasting, timezone=known.timezone if quote.timezone == "UTC" else quote.timezone
            )
        return normalise_quote(quote, before, known.currency if known else None, split)

    def _period(self, quote: Quote | None) -> float:
        watch = self._context.settings.watch
        if quote is None or quote.state == "closed":
            return watch.refresh_closed
        return (
            watch.refresh_open if quote.state == "open" else min(6 * watch.refresh_open, watch.refresh_closed)
        )

    def _marked_if_stale(self, quote: Quote, outline: SeriesOutline | None) -> Quote:
        if quote.source == FILE:
            return quote
        now, from_backup = self._context.now(), quote.source == self._backup.name
        period = max(self._period(quote), _BACKUP_PERIOD.seconds if from_backup else 0)
        doubted = is_doubtful(quote, outline.recent[-1] if outline and outline.recent else None)
        recent = (
            abs((now - quote.fetched).total_seconds()) <= 2 * period + 60
            and now - quote.time < LONGEST_HOLIDAY
        )
        sound = self._context.live and recent and not doubted
        if sound and not from_backup and quote.symbol not in self._unconfirmed:
            return quote
        return replace(quote, stale=True, doubted=doubted, stands_in=sound and from_backup)


def _clock(moment: datetime) -> float:
    """The seconds by which quotes come due.

    Turns fall just after round times, so one request serves many and no opening bell is missed.
    """
    return moment.timestamp() - 2
