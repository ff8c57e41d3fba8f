"""The day's largest gainers and losers among US shares, from Yahoo's screener."""

from datetime import datetime, timedelta
from typing import Literal, get_args

import msgspec

from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context

Ranking = Literal["gainers", "losers"]
_COUNT = 5
_WHILE_TRADING, _WHILE_CLOSED = timedelta(minutes=5), timedelta(minutes=30)


class RankedQuotes(msgspec.Struct, frozen=True):
    """One answer of the screener. Before the open, its quotes are of the day before."""

    fetched: datetime
    quotes: list[Quote]


class MarketMovers:
    """The stored rankings, and fetching them."""

    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self._context = context
        self._yahoo = yahoo

    def stored(self, ranking: Ranking) -> RankedQuotes | None:
        return memos.get(self._context.db, f"movers:{ranking}", RankedQuotes)

    def is_fresh(self, ranked: RankedQuotes | None, periods: int = 1) -> bool:
        if ranked is None:
            return False
        closed = ranked.quotes and all(quote.state == "closed" for quote in ranked.quotes)
        return self._context.age(ranked.fetched) < periods * (_WHILE_CLOSED if closed else _WHILE_TRADING)

    def refresh(self, force: bool = False) -> bool:
        """Fetches the rankings that are due, and says whether any was."""
        due = [each for each in get_args(Ranking) if force or not self.is_fresh(self.stored(each))]
        for ranking in due if self._context.live else ():
            quotes = self._yahoo.screen(f"day_{ranking}", _COUNT)
            memos.put(self._context.db, f"movers:{ranking}", RankedQuotes(self._context.now(), quotes))
        return bool(due)
