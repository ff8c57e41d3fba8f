"""Bars for a symbol or a file. Whatever their source, they are cleaned before anything sees them."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from stocktui.engine.market import intervals, series, store, symbols
from stocktui.engine.market.backup_bars import BackupBars
from stocktui.engine.market.bars import Bars, day_span
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.fetching import REACH, BarFetcher, fetched_interval
from stocktui.engine.market.quote import FILE
from stocktui.engine.market.resampling import can_make, is_period_running, resample
from stocktui.engine.market.schedule import BarSchedule
from stocktui.engine.market.sources.nasdaq import Nasdaq
from stocktui.engine.market.sources.protocol import BarSource, NotListed
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import SourceError, StocktuiError


class Prices:
    """The one way to a series of bars, at any interval."""

    def __init__(self, context: Context, source: BarSource, backup: Nasdaq) -> None:
        self.calendars = Calendars(context.home.cache / "calendars")
        self._fetcher = BarFetcher(context, source, self.calendars)
        self._backup = BackupBars(context, backup, self.calendars)
        self._schedule = BarSchedule(context, self.calendars)
        self.due, self.mark_current = self._schedule.due, self._schedule.mark_current
        self._context = context

    def refresh(self, symbol: str, interval: str = "1d", note: Note = no_note) -> None:
        """Fetches what is new. After a SourceError the second source has been asked for daily bars."""
        db = self._context.db
        if not self._context.live or symbol in store.imported(db):
            return
        if (interval := fetched_interval(interval)) != "1d":
            db.retrying(lambda: self._fetcher.intraday(symbol, interval, note))
            return
        try:
            db.retrying(lambda: self._fetcher.daily(symbol, note))
        except SourceError:
            self._backup.extend(symbol, note)
            raise
        self._backup.stand_down()
        self.mark_current(symbol)

    def load(
        self,
        source: SymbolOrFile,
        interval: str | None = None,
        *,
        start: date | None = None,
        end: date | None = None,
        day_first: bool | None = None,
        reuse: bool = False,
        note: Note = no_note,
    ) -> list[Bars]:
        """Each series in a file, or a symbol's after asking for what is new.

        With no `interval`, a file or an import keeps its own and a symbol is daily. Days are the exchange's.
        `reuse`, for callers that read only finished bars, does not ask again for daily ones that are current.
        """
        if isinstance(source, Path):
            found = self.read_file(source, day_first, note)
        else:
            found = [self._refreshed(source, interval or "1d", start, reuse, note)]
        wanted = (
            [bars[day_span(self.calendars.of(bars).days_of(bars), start, end)] for bars in found]
            if start or end
            else found
        )
        if not any(wanted):
            raise StocktuiError(f"no bars in those dates; it has {found[0].when(0)} to {found[0].when(-1)}")
        return [self._at(bars, interval or bars.interval) for bars in wanted]

    def read_file(self, path: Path, day_first: bool | None = None, note: Note = no_note) -> list[Bars]:
        from stocktui.engine.market.files import read_prices

        found = [clean(bars, note) for bars in read_prices(path, day_first, note)]
        return [replace(bars, unfinished=self._is_forming(bars)) for bars in found]

    def stored(self, symbol: str, interval: str = "1d") -> Bars | None:
        bars = self._kept(symbol, interval)
        return self._at(bars, interval) if bars and can_make(interval, bars.interval) else None

    def version(self, symbol: str) -> object:
        """A value that changes with the daily bars that `stored` gives."""
        return series.checksums(self._context.db, symbol)

    def _is_forming(self, bars: Bars) -> bool:
        if bars and intervals.seconds(bars.interval) > intervals.DAY:
            return is_period_running(bars, self.calendars.of(bars), self._context.now())
        return self.calendars.is_forming(bars, self._context.now())

    def _kept(self, symbol: str, interval: str) -> Bars | None:
        """The series that bars of this interval would be made of."""
        db = self._context.db
        return series.read_imported(db, symbol) or series.read(db, symbol, fetched_interval(interval))

    def _refreshed(self, symbol: str, interval: str, start: date | None, reuse: bool, note: Note) -> Bars:
        failure = None
        try:
            if not (reuse and interval == "1d" and self._schedule.is_current(symbol)):
                self.refresh(symbol, interval, note)
        except (SourceError, NotListed) as error:
            failure = error
        bars = self._kept(symbol, interval)
        if bars is None:
            place = "the sample" if self._context.mode == "demo" else "the store"
            raise failure or StocktuiError(f"no {interval} bars in {place}{symbols.hint(symbol)}")
        if failure:
            note(f"{symbol}: {failure}; using {_described(bars)}, which end {bars.when(-1)}")
        reach = None if bars.source == FILE else REACH[bars.interval]
        if (
            reach
            and start
            and start < min(bars.days[0].item(), self._context.now().date() - timedelta(reach))
        ):
            note(f"{symbol}: only {reach} days of {interval} bars are kept, so these start {bars.days[0]}")
        return bars

    def _at(self, bars: Bars, interval: str) -> Bars:
        return bars if bars.interval == interval else resample(bars, interval, self.calendars.of(bars))


def _described(bars: Bars) -> str:
    if bars.backup:
        return f"the stored bars and, from {bars.backup[1]}, {bars.backup[0]}'s"
    return f"{bars.source}'s bars" if bars.source == Nasdaq.name else "the stored bars"
