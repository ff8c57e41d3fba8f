"""Bars for a symbol or a file. Whatever their source, they are cleaned before anything sees them."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from stocktui.engine.market import series, symbols
from stocktui.engine.market import store as quotes
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.fetching import REACH, Fetcher, fetched_interval
from stocktui.engine.market.resampling import can_make, resample
from stocktui.engine.market.sources.yahoo import NotListed, Yahoo
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import SourceError, StocktuiError


class Prices:
    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self.calendars = Calendars(context.home.cache / "calendars")
        fetcher = Fetcher(context, yahoo, self.calendars)
        self.due, self.refresh = fetcher.due, fetcher.refresh
        self._context = context

    def load(
        self,
        source: str,
        interval: str | None = None,
        *,
        start: date | None = None,
        end: date | None = None,
        day_first: bool | None = None,
        note: Note = no_note,
    ) -> list[Bars]:
        """Each series in a file, or a symbol's after asking for what is new.

        With no `interval`, a file or an import keeps its own and a symbol is daily. Days are the exchange's.
        """
        if symbols.is_file(source):
            found = self.read_file(Path(source), day_first, note)
        else:
            found = [self._refreshed(symbols.parse(source), interval, start, note)]
        wanted = (
            [self.calendars.of(bars).between(bars, start, end) for bars in found] if start or end else found
        )
        if not any(wanted):
            raise StocktuiError(f"no bars in those dates; it has {found[0].when(0)} to {found[0].when(-1)}")
        return [self._at(bars, interval or bars.interval) for bars in wanted]

    def read_file(self, path: Path, day_first: bool | None = None, note: Note = no_note) -> list[Bars]:
        from stocktui.engine.market.files import read_prices

        found, now = [clean(bars, note) for bars in read_prices(path, day_first, note)], self._context.now()
        return [replace(bars, unfinished=self.calendars.is_forming(bars, now)) for bars in found]

    def stored(self, symbol: str, interval: str = "1d") -> Bars | None:
        bars = self._kept(symbol, interval)
        return self._at(bars, interval) if bars and can_make(interval, bars.interval) else None

    def _kept(self, symbol: str, interval: str) -> Bars | None:
        """The series that bars of this interval would be made of."""
        imported = quotes.imported(self._context.db).get(symbol)
        return series.read(self._context.db, symbol, imported or fetched_interval(interval))

    def _refreshed(self, symbol: str, interval: str | None, start: date | None, note: Note) -> Bars:
        interval, failure = interval or "1d", None
        try:
            self.refresh(symbol, interval, note)
        except (SourceError, NotListed) as error:
            failure = error
        bars = self._kept(symbol, interval)
        if bars is None:
            place = "the sample" if self._context.mode == "demo" else "the store"
            raise failure or StocktuiError(f"no {interval} bars in {place}{symbols.hint(symbol)}")
        if failure:
            note(f"{symbol}: {failure}; using the stored bars, which end {bars.when(-1)}")
        reach = None if symbol in quotes.imported(self._context.db) else REACH[bars.interval]
        if (
            reach
            and start
            and start < min(bars.days[0].item(), self._context.now().date() - timedelta(reach))
        ):
            note(f"{symbol}: Yahoo keeps only {reach} days of {interval} bars, so these start {bars.days[0]}")
        return bars

    def _at(self, bars: Bars, interval: str) -> Bars:
        return bars if bars.interval == interval else resample(bars, interval, self.calendars.of(bars))
