"""Bars for a symbol or a file. Whatever their source, they are cleaned here before anything sees them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from stocktui.engine.context import Context, Note, no_note
from stocktui.engine.market import intervals, symbols
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.chart import SETTLING
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.resampling import can_make, resample
from stocktui.engine.market.yahoo import NotListed, Yahoo
from stocktui.engine.store import quotes, series
from stocktui.errors import SourceError, StocktuiError

# The intervals that are fetched, with the days that Yahoo keeps of each. The rest are made of these.
REACH = {"1d": None, "1h": 730, "15m": 60, "5m": 60, "2m": 60, "1m": 8}
_OVERLAP = 5  # Stored bars that are fetched again, to see whether the past has been rewritten.


def is_file(source: str) -> bool:
    """Whether a SOURCE is meant as a path, even if nothing is there."""
    if symbols.share_class(source.upper()) and not Path(source).exists():
        return False
    named_as_one = "/" in source or source.lower().endswith((".csv", ".gz", ".xlsx", ".xls", ".txt", ".tsv"))
    return named_as_one or Path(source).is_file()


class Prices:
    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self.calendars = Calendars(context.home.cache / "calendars")
        self._context = context
        self._yahoo = yahoo

    def load(
        self,
        source: str,
        interval: str | None = None,
        *,
        start: date | None = None,
        day_first: bool | None = None,
        note: Note = no_note,
    ) -> list[Bars]:
        """Each series in a file, or a symbol's after asking for what is new.

        With no `interval`, a file or an import keeps its own and a symbol is daily.
        """
        if is_file(source):
            found = self.read_file(Path(source), day_first, note)
            return [self._at(bars, interval) if interval else bars for bars in found]
        symbol = symbols.parse(source)
        imported = quotes.imported(self._context.db).get(symbol)
        interval = interval or imported or "1d"
        try:
            self.refresh(symbol, interval, note)
        except (SourceError, NotListed) as error:
            if not (kept := self.stored(symbol, interval)):
                raise
            note(f"{symbol}: {error}; using the stored bars, which end {kept.when(-1)}")
        bars = self.stored(symbol, interval)
        if bars is None:
            place = "the sample" if self._context.mode == "demo" else "the store"
            raise StocktuiError(f"no {interval} bars in {place}{symbols.hint(symbol)}")
        reach = None if imported else REACH[_fetched_interval(interval)]
        if (
            reach
            and start
            and start < min(bars.days[0].item(), self._context.now().date() - timedelta(reach))
        ):
            note(f"{symbol}: Yahoo keeps only {reach} days of {interval} bars, so these start {bars.days[0]}")
        return [bars]

    def read_file(self, path: Path, day_first: bool | None = None, note: Note = no_note) -> list[Bars]:
        from stocktui.engine.market.files import read_prices

        found = [clean(bars, note) for bars in read_prices(path, day_first, note)]
        return [replace(bars, unfinished=self._still_forming(bars)) for bars in found]

    def stored(self, symbol: str, interval: str = "1d") -> Bars | None:
        kept = series.intervals(self._context.db, symbol)
        imported = len(kept) == 1 and symbol in quotes.imported(self._context.db)
        bars = series.read(self._context.db, symbol, kept[0] if imported else _fetched_interval(interval))
        return self._at(bars, interval) if bars and can_make(interval, bars.interval) else None

    def due(self, wanted: Sequence[str]) -> list[str]:
        """Those whose daily bars date from before their market's last bell."""
        if not self._context.live:
            return []
        now = self._context.now()
        outlines = quotes.outlines(self._context.db, wanted)
        imported = quotes.imported(self._context.db)
        names = {symbol: symbols.calendar_name(symbol) for symbol in wanted if symbol not in imported}
        # An open can bring a split, a close finishes the day's bar, and the bar can change until it settles.
        bells = {}
        for name in set(names.values()):
            calendar = self.calendars.named(name)
            closes = (calendar.last_close(now - wait) + wait for wait in (timedelta(minutes=1), SETTLING))
            bells[name] = max(calendar.last_open(now), *closes)
        return [s for s, name in names.items() if s not in outlines or outlines[s].updated < bells[name]]

    def refresh(self, symbol: str, interval: str = "1d", note: Note = no_note) -> None:
        """Fetches what is new, or everything if a split has rewritten the past."""
        db, now = self._context.db, self._context.now()
        if not self._context.live or symbol in quotes.imported(db):
            return
        interval = _fetched_interval(interval)
        reach = REACH[interval]
        old = series.read(db, symbol, interval)
        since = old.days[max(len(old) - _OVERLAP, 0)].item() - timedelta(1) if old else None
        if reach and since and (now.date() - since).days >= reach - 1:
            since = None
        bars, splits = self._fetch(symbol, interval, since, note)
        new_split = not set(splits) <= set(quotes.splits(db, symbol))
        if old and (new_split or _rewrites(old, bars)):
            if since:
                bars, splits = self._fetch(symbol, interval, None, note)
            note(
                f"{symbol}: {'a split' if new_split else 'Yahoo'} rewrote past prices; all were fetched again"
            )
        elif old:
            bars = clean(
                replace(bars, rows=np.concatenate([old.rows[old.time < bars.time[0]], bars.rows])), note
            )
        with db.write():
            series.write(db, bars, now)
            if interval == "1d":
                quotes.add_splits(db, symbol, splits)

    def _fetch(
        self, symbol: str, interval: str, since: date | None, note: Note
    ) -> tuple[Bars, list[tuple[date, float]]]:
        quote = quotes.read(self._context.db, [symbol]).get(symbol)
        timezone = quote.timezone if quote and quote.timezone != "UTC" else None
        chart = self._yahoo.chart(symbol, interval, since or "max", timezone)
        bars = clean(chart.bars, note, splits=chart.splits, price=chart.quote.price if chart.quote else None)
        if not len(bars):
            raise NotListed(f"Yahoo has no {interval} prices for it")
        return bars, chart.splits

    def _at(self, bars: Bars, interval: str) -> Bars:
        return bars if bars.interval == interval else resample(bars, interval, self.calendars.of(bars))

    def _still_forming(self, bars: Bars) -> bool:
        now = self._context.now()
        if not len(bars) or bars.days[-1].item() < now.date() - timedelta(1):
            return False
        if bars.intraday:
            return int(bars.time[-1].astype(np.int64)) + intervals.seconds(bars.interval) > now.timestamp()
        return now < self.calendars.of(bars).close_of(bars.days[-1])


def _fetched_interval(interval: str) -> str:
    for fetched in REACH:
        if can_make(interval, fetched):
            return fetched
    raise StocktuiError(f"Yahoo has no {interval} bars: its shortest are 1m")


def _rewrites(old: Bars, new: Bars) -> bool:
    """Whether the two disagree on the bars that they share. One changed bar is only a correction."""
    old = old.finished()
    _, in_old, in_new = np.intersect1d(old.time, new.time, return_indices=True)
    agree = np.isclose(old.close[in_old], new.close[in_new], rtol=0.002)
    return bool(len(agree) and agree.mean() <= 0.5)
