"""Earnings dates for a symbol: the next from its quote, and past ones from Yahoo's calendar page."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

import numpy as np

from stocktui.engine.market import store, symbols
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Earnings, Report, When
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context
from stocktui.errors import SourceError

_ASK_EVERY = timedelta(days=30)
_AFTER_FAILURE = timedelta(hours=1)


class EarningsDates:
    """Each company's stored reports, and fetching the past ones."""

    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self._context = context
        self._yahoo = yahoo

    def stored(self, symbol: str, calendar: Calendar) -> Earnings:
        quote = store.quotes(self._context.db, [symbol]).get(symbol)
        if symbols.asset_class(symbol) != "security" or (quote and quote.kind not in (None, "EQUITY")):
            return ()
        times = store.earnings(self._context.db, symbol)
        if not quote or not times:
            return None
        return tuple(_report(quote, moment, estimated, calendar) for moment, estimated in times)

    def due(self, wanted: Sequence[str]) -> list[str]:
        """The companies whose past reports have not been asked for lately."""
        db, since = self._context.db, self._context.now() - _ASK_EVERY
        known = store.quotes(db, wanted) if self._context.live else {}
        companies = (symbol for symbol in wanted if symbol in known and known[symbol].kind == "EQUITY")
        return [s for s in companies if (memos.get(db, f"reports:{s}", datetime) or since) <= since]

    def refresh(self, symbol: str) -> None:
        if not self.due([symbol]):
            return
        db = self._context.db
        try:
            times = self._yahoo.earnings_times(symbol)
        except SourceError:
            # So that a page that cannot be read does not stand in the way of every other company's.
            memos.put(db, f"reports:{symbol}", self._context.now() - _ASK_EVERY + _AFTER_FAILURE)
            raise
        with db.write():
            store.add_earnings(db, symbol, [(moment, False) for moment in times])
            memos.put(db, f"reports:{symbol}", self._context.now())


def _report(quote: Quote, moment: datetime, estimated: bool, calendar: Calendar) -> Report:
    local = quote.local(moment)
    session = min(int(np.searchsorted(calendar.days, np.datetime64(local.date()))), len(calendar.days) - 1)
    instant = np.datetime64(int(moment.timestamp()), "s")
    when: When = "unknown"
    # Yahoo fills in an hour for an estimate, and midnight where it has none.
    if not estimated and local.time() != time(0):
        if instant <= calendar.opens[session]:
            when = "before_open"
        elif instant >= calendar.closes[session]:
            when = "after_close"
    return Report(local.date(), when, estimated)
