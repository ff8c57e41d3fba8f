"""Earnings dates for a symbol: the next from its quote, and past ones from Yahoo's calendar page."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta

import numpy as np

from stocktui.engine.market import store, symbols
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Earnings, Report, When
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context

_Times = Sequence[tuple[datetime, bool]]  # Of reports, and whether each is an estimate.
_ASK_EVERY = timedelta(days=30)
_AFTER_FAILURE = timedelta(minutes=15)
_NEARLY_A_QUARTER = timedelta(days=75)


class EarningsDates:
    """Each company's stored reports, and fetching the past ones."""

    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self._context = context
        self._yahoo = yahoo

    def stored(self, symbol: str, calendar: Calendar) -> Earnings:
        """The reports, for a model: None unless they are enough to say that no other is near."""
        return self._reports(symbol, calendar, self._suffice)

    def listed(self, symbol: str, calendar: Calendar) -> Earnings:
        """The reports, however few are known."""
        return self._reports(symbol, calendar, bool)

    def version(self, symbol: str) -> object:
        """A value that changes with the reports that `stored` gives."""
        quote, times = store.quote(self._context.db, symbol), store.earnings(self._context.db, symbol)
        stamps = [(moment.timestamp(), estimated) for moment, estimated in times]
        return quote and (quote.kind, quote.timezone), stamps, self._suffice(times)

    def reporting(self, wanted: Sequence[str], first: date, last: date) -> list[str]:
        """The symbols with a report in those days or, by UTC's date, within a day of them."""
        start, end = first.toordinal() - 1, last.toordinal() + 1
        times = {symbol: store.earnings(self._context.db, symbol) for symbol in wanted}
        return [
            symbol for symbol, own in times.items() if any(start <= at.toordinal() <= end for at, _ in own)
        ]

    def due(self, wanted: Sequence[str]) -> list[str]:
        """The companies whose past reports have not been asked for lately."""
        db = self._context.db
        known = store.quotes(db, wanted) if self._context.live else {}
        companies = (symbol for symbol in wanted if symbol in known and known[symbol].kind == "EQUITY")
        asked = {symbol: memos.get(db, f"reports:{symbol}", datetime) for symbol in companies}
        return [symbol for symbol, last in asked.items() if self._context.age(last) >= _ASK_EVERY]

    def awaited(self, symbol: str) -> bool:
        """Whether a report may be missing from the symbol's next range until its page has been asked for."""
        db = self._context.db
        if not self._context.live or memos.get(db, f"reports:{symbol}", datetime) is not None:
            return False
        quote = store.quote(db, symbol)
        company = quote.kind == "EQUITY" if quote else symbols.asset_class(symbol) == "security"
        return company and not self._suffice(store.earnings(db, symbol))

    def refresh(self, symbol: str) -> None:
        if not self.due([symbol]):
            return
        db, now = self._context.db, self._context.now()
        # Until it is read. This also keeps a page that fails from standing in the way of every other.
        memos.put(db, f"reports:{symbol}", now - _ASK_EVERY + _AFTER_FAILURE)
        if (times := self._yahoo.earnings_times(symbol)) is not None:
            db.retrying(lambda: store.add_earnings(db, symbol, [(moment, False) for moment in times]))
            memos.put(db, f"reports:{symbol}", now)

    def _reports(self, symbol: str, calendar: Calendar, enough: Callable[[_Times], bool]) -> Earnings:
        quote = store.quote(self._context.db, symbol)
        if symbols.asset_class(symbol) != "security" or (quote and quote.kind not in (None, "EQUITY")):
            return ()
        times = store.earnings(self._context.db, symbol)
        if not quote or not enough(times):
            return None
        days = np.array([quote.local(moment).date() for moment, _ in times], "M8[D]")
        sessions = np.minimum(calendar.days.searchsorted(days), len(calendar.days) - 1)
        hours = zip(calendar.opens[sessions].tolist(), calendar.closes[sessions].tolist(), strict=True)
        return tuple(_report(quote, *own, *bells) for own, bells in zip(times, hours, strict=True))

    def _suffice(self, times: _Times) -> bool:
        """Whether some reports are known, and not only one so far off that another must just have passed."""
        return bool(times) and times[0][0] - self._context.now() < _NEARLY_A_QUARTER


def _report(quote: Quote, moment: datetime, estimated: bool, opens: datetime, closes: datetime) -> Report:
    """The report at a moment, given the bells of that day's session or else of the next, in UTC."""
    local, opens, closes = quote.local(moment), opens.replace(tzinfo=UTC), closes.replace(tzinfo=UTC)
    # Yahoo keeps summer's closing hour all year, which in winter is an hour before the bell.
    summer = max(local.replace(month=month, day=1).utcoffset() or timedelta() for month in (1, 7))
    when: When = "unknown"
    # It fills in an hour for an estimate, and where it has none, midnight or 10:59 UTC.
    if not estimated and local.time() != time(0) and moment.time() != time(10, 59):
        if moment <= opens:
            when = "before_open"
        elif moment + summer - (local.utcoffset() or timedelta()) >= closes:
            when = "after_close"
    return Report(local.date(), when, estimated, None if when == "unknown" else moment)
