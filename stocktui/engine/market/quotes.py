"""Keeping quotes fresh."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from stocktui.engine.market import store
from stocktui.engine.market.continuity import normalise_quote
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.protocol import PriceSource
from stocktui.engine.market.symbols import hint
from stocktui.engine.runtime.context import Context


class Quotes:
    """The stored quotes: which are stale, which are due, and fetching them."""

    def __init__(self, context: Context, source: PriceSource) -> None:
        self._context = context
        self._source = source
        # When the source last answered about a symbol, if only with "no".
        self._answered: dict[str, datetime] = {}
        self._unconfirmed: set[str] = set()

    def stored(self, symbols: Sequence[str]) -> dict[str, Quote]:
        now = self._context.now()
        return {
            symbol: replace(quote, stale=True) if self._is_stale(quote, now) else quote
            for symbol, quote in store.quotes(self._context.db, symbols).items()
        }

    def unknown(self, symbol: str) -> bool:
        """Whether the source has answered without the symbol."""
        return symbol in self._answered and symbol in self._unconfirmed

    def why_missing(self, symbol: str) -> str:
        """The reason that a symbol has no quote."""
        reason = (
            f"{self._source.name} does not know {symbol}" if self.unknown(symbol) else "no quote is stored"
        )
        return reason + hint(symbol)

    def outdated(self, symbols: Sequence[str]) -> list[str]:
        """The symbols that this process has not asked about in the last `watch.refresh_open` seconds."""
        since = self._context.now() - timedelta(seconds=self._context.settings.watch.refresh_open)
        return [symbol for symbol in symbols if self._answered.get(symbol, since) <= since]

    def due(self, symbols: Sequence[str], known: dict[str, Quote]) -> list[str]:
        """The symbols whose turn has come: soon while their market trades, seldom while it is closed."""
        if not self._context.live or self._source.paused:
            return []
        now = _clock(self._context.now())

        def is_due(symbol: str) -> bool:
            period = self._period(known.get(symbol))
            answered = self._answered.get(symbol)
            return answered is None or now // period > _clock(answered) // period

        return [symbol for symbol in symbols if is_due(symbol)]

    def until_due(self, known: dict[str, Quote]) -> float:
        """Seconds until the next turn of any of the quotes."""
        now = _clock(self._context.now())
        return min(
            period - now % period for period in {self._period(None), *map(self._period, known.values())}
        )

    @property
    def failing(self) -> bool:
        return not self._unconfirmed <= self._answered.keys()

    def forget(self) -> None:
        """Makes every quote due."""
        self._answered.clear()

    def refresh(self, symbols: Sequence[str]) -> None:
        """Fetches quotes and stores them. After a SourceError, those that were not fetched are stale."""
        if not self._context.live:
            return
        imported = store.imported(self._context.db)
        self._answered |= dict.fromkeys(imported.keys() & symbols, self._context.now())
        left = [symbol for symbol in symbols if symbol not in imported]
        try:
            while left:
                batch = left[: self._source.batch]
                self._keep(batch, self._source.quotes(batch))
                del left[: len(batch)]
        finally:
            self._unconfirmed.update(left)
            for symbol in left:
                self._answered.pop(symbol, None)

    def _keep(self, asked: Sequence[str], quotes: list[Quote]) -> None:
        db = self._context.db
        with db.write():
            before = store.quotes(db, asked)
            quotes = [self._normalised(quote, before.get(quote.symbol)) for quote in quotes]
            store.write_quotes(db, quotes)
            for quote in quotes:
                if quote.symbol not in before or before[quote.symbol].reports != quote.reports:
                    store.add_earnings(db, quote.symbol, quote.reports)
        self._answered |= dict.fromkeys(asked, self._context.now())
        self._unconfirmed.update(asked)
        self._unconfirmed.difference_update(quote.symbol for quote in quotes)

    def _normalised(self, quote: Quote, known: Quote | None) -> Quote:
        db = self._context.db
        outline = None if known else store.outlines(db, [quote.symbol]).get(quote.symbol)
        before = known.price if known else outline.recent[-1] if outline else None
        # Only a large move is worth a look for a split.
        splits = dict(store.splits(db, quote.symbol)) if abs(quote.change_pct or 0) > 10 else {}
        if known and not quote.reports:  # Not every route has them.
            quote = replace(quote, reports=known.reports)
        return normalise_quote(quote, before, known.currency if known else None, splits.get(quote.day, 1))

    def _period(self, quote: Quote | None) -> float:
        watch = self._context.settings.watch
        if quote is None or quote.state == "closed":
            return watch.refresh_closed
        return (
            watch.refresh_open if quote.state == "open" else min(6 * watch.refresh_open, watch.refresh_closed)
        )

    def _is_stale(self, quote: Quote, now: datetime) -> bool:
        overdue = (now - quote.fetched).total_seconds() > 2 * self._period(quote) + 60
        return overdue or not self._context.live or quote.symbol in self._unconfirmed


def _clock(moment: datetime) -> float:
    """Turns fall just after round times, so one request serves many and no opening bell is missed."""
    return moment.timestamp() - 2
