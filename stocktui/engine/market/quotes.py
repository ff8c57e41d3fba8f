"""Keeping quotes fresh."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from stocktui.engine.market import store as stored
from stocktui.engine.market import symbols as symbol_rules
from stocktui.engine.market.continuity import normalise_quote
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.yahoo import BATCH, Match, NotListed, Yahoo
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.upstream import Outage
from stocktui.errors import SourceError


class Quotes:
    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self._context = context
        self._yahoo = yahoo
        self._answered: dict[
            str, datetime
        ] = {}  # When Yahoo last answered about a symbol, if only with "no".
        self._unconfirmed: set[str] = set()

    def stored(self, symbols: Sequence[str]) -> dict[str, Quote]:
        now = self._context.now()
        return {
            symbol: replace(quote, stale=True) if self._is_stale(quote, now) else quote
            for symbol, quote in stored.read(self._context.db, symbols).items()
        }

    def unknown(self, symbol: str) -> bool:
        """Whether Yahoo has answered without it."""
        return symbol in self._answered and symbol in self._unconfirmed

    def due(self, symbols: Sequence[str], known: dict[str, Quote]) -> list[str]:
        """Those whose turn has come: soon while their market trades, seldom while it is closed."""
        if not self._context.live or self._yahoo.prices.paused:
            return []
        now = _clock(self._context.now())

        def is_due(symbol: str) -> bool:
            period = self._period(known.get(symbol))
            answered = self._answered.get(symbol)
            return answered is None or now // period > _clock(answered) // period

        return [symbol for symbol in symbols if is_due(symbol)]

    def until_due(self, known: dict[str, Quote]) -> float:
        """Seconds until the next turn of any of them."""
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
        """Fetches and stores. After a SourceError, those that were not fetched are stale."""
        if not self._context.live:
            return
        imported = stored.imported(self._context.db)
        self._answered |= dict.fromkeys(imported.keys() & symbols, self._context.now())
        left = [symbol for symbol in symbols if symbol not in imported]
        try:
            while left:
                self._keep(left[:BATCH], self._fetch(left[:BATCH]))
                del left[:BATCH]
        finally:
            self._unconfirmed.update(left)
            for symbol in left:
                self._answered.pop(symbol, None)

    def search(self, query: str) -> list[Match]:
        """Yahoo's matches for a name or a symbol, or the store's while offline."""
        query = symbol_rules.share_class(query.upper()) or query
        if self._context.live:
            return self._yahoo.search(query)
        found = stored.matching(self._context.db, query)
        return [Match(quote.symbol, quote.name or "", quote.exchange or "", "stored") for quote in found]

    def _fetch(self, symbols: Sequence[str]) -> list[Quote]:
        try:
            return self._yahoo.quotes(symbols)
        except Outage:
            raise
        except SourceError:
            # The route for many quotes is not a public one. Charts still answer when it does not.
            return [quote for symbol in symbols if (quote := self._from_chart(symbol))]

    def _from_chart(self, symbol: str) -> Quote | None:
        from stocktui.engine.market.cleaning import clean

        try:
            chart = self._yahoo.chart(symbol, "1d", "5d")
        except NotListed:
            return None
        if chart.quote is None:
            return None
        bars = clean(chart.bars, splits=chart.splits, price=chart.quote.price)
        earlier = [float(bars.close[i]) for i in range(len(bars)) if bars.when(i) < chart.quote.day]
        known = stored.read(self._context.db, [symbol]).get(symbol)
        return replace(
            chart.quote,
            previous_close=earlier[-1] if earlier else None,
            reports=known.reports if known else (),
        )

    def _keep(self, asked: Sequence[str], quotes: list[Quote]) -> None:
        db = self._context.db
        with db.write():
            before = stored.read(db, asked)
            quotes = [self._following(quote, before.get(quote.symbol)) for quote in quotes]
            stored.write(db, quotes)
            for quote in quotes:
                if quote.symbol not in before or before[quote.symbol].reports != quote.reports:
                    stored.add_earnings(db, quote.symbol, quote.reports)
        self._answered |= dict.fromkeys(asked, self._context.now())
        self._unconfirmed.update(asked)
        self._unconfirmed.difference_update(quote.symbol for quote in quotes)

    def _following(self, quote: Quote, known: Quote | None) -> Quote:
        db = self._context.db
        outline = None if known else stored.outlines(db, [quote.symbol]).get(quote.symbol)
        before = known.price if known else outline.recent[-1] if outline else None
        # Only a large move is worth a look for a split.
        split = (
            dict(stored.splits(db, quote.symbol)).get(quote.day, 1) if abs(quote.change_pct or 0) > 10 else 1
        )
        return normalise_quote(quote, before, known.currency if known else None, split)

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
