"""When a symbol's daily bars are due to be fetched."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from stocktui.engine.market import store, symbols
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.outline import SeriesOutline, outlines
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.protocol import SETTLING
from stocktui.engine.runtime.context import Context

_AFTER_THE_BELL = timedelta(minutes=1)
_ASK_AGAIN = timedelta(hours=1)  # For bars that were still behind the quote when fetched.


class BarSchedule:
    """Daily bars are due after each close, and whenever the quote shows that they are behind.

    They are not due at the open, when a long list would spend the hour's budget on bars that have just begun.
    """

    def __init__(self, context: Context, calendars: Calendars) -> None:
        self._context = context
        self._calendars = calendars
        self._quoted_at_fetch: dict[str, object] = {}

    def due(self, wanted: Sequence[str]) -> list[str]:
        if not self._context.live:
            return []
        db, now = self._context.db, self._context.now()
        stored, quotes, imported = outlines(db, wanted), store.quotes(db, wanted), store.imported(db)
        closes: dict[str, datetime] = {}

        def is_due(symbol: str) -> bool:
            if (outline := stored.get(symbol)) is None or (
                age := self._context.age(outline.updated)
            ) == timedelta.max:
                return True
            name = outline.calendar or symbols.calendar_name(symbol)
            if name not in closes:
                closes[name] = self._calendars.named(name).last_close(now - _AFTER_THE_BELL)
            close, quote = closes[name], quotes.get(symbol)
            if outline.updated < close + _AFTER_THE_BELL:
                return True
            if outline.unfinished and outline.updated < close + SETTLING <= now:
                return True
            asked = self._quoted_at_fetch.get(symbol) == _fingerprint(quote) and age < _ASK_AGAIN
            return quote is not None and not asked and _is_behind(outline, quote)

        return [symbol for symbol in wanted if symbol not in imported and is_due(symbol)]

    def mark_current(self, symbol: str) -> None:
        """Records that the daily bars have just been fetched, or found to agree with a new quote."""
        self._quoted_at_fetch[symbol] = self._quoted(symbol)

    def is_current(self, symbol: str) -> bool:
        """Whether this process has marked the daily bars so, and no bell or quote has outdated them since."""
        return self._quoted_at_fetch.get(symbol) == self._quoted(symbol) and not self.due([symbol])

    def _quoted(self, symbol: str) -> object:
        return _fingerprint(store.quote(self._context.db, symbol))


def _fingerprint(quote: Quote | None) -> object:
    """What a new bar or a split would change in a quote."""
    return (quote.day, quote.previous_close, quote.state == "open" or quote.price) if quote else ()


def _is_behind(outline: SeriesOutline, quote: Quote) -> bool:
    """Whether the quote knows of a close that the bars do not have."""
    if outline.last_day is None or quote.day < outline.last_day or quote.fetched <= outline.updated:
        return False
    if quote.state != "open":
        return quote.day > outline.last_day or not math.isclose(quote.price, outline.recent[-1], rel_tol=1e-3)
    agrees = math.isclose(quote.previous_close or outline.recent[-1], outline.recent[-1], rel_tol=0.005)
    return quote.day > outline.last_day and (outline.unfinished or not agrees)
