"""Latest prices."""

from datetime import datetime

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Rows, row_from
from stocktui.api.session import Api, read_only
from stocktui.engine.market.quote import MarketState
from stocktui.engine.refresh.catch_up import catch_up


class QuoteRow(msgspec.Struct, frozen=True):
    """A symbol's latest price, in the listing's own unit. `delay` is in minutes."""

    symbol: str
    price: float
    change_pct: float | None
    currency: str | None
    time: datetime
    stale: bool
    change: float | None
    extended: float | None
    state: MarketState
    name: str | None
    source: str
    delay: int
    fetched: datetime
    timezone: str
    decimals: int | None


class QuotesApi(Api):
    @read_only
    def quote(self, *symbols: str, list: str | None = None) -> Rows[QuoteRow]:
        """Latest prices, in one request."""
        messages, quotes = self._session.messages(), self._engine.quotes
        wanted = arguments.symbols(self._session, symbols, list, messages)
        catch_up(self._engine, wanted, messages.note, bars=False)
        known = quotes.stored(wanted)
        for symbol in wanted:
            if symbol not in known:
                messages.fail(symbol, quotes.why_missing(symbol))
        return Rows(QuoteRow, [row_from(QuoteRow, known[each]) for each in wanted if each in known], messages)
