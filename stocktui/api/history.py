"""The bars of a symbol or a price file."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, repeat

import msgspec
import numpy as np

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.rows import BarTime, LazyRows, Rows
from stocktui.api.session import Api, read_only
from stocktui.engine.market.bars import PRICES, Bars, as_dates
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.refresh.catch_up import is_long, within_budget


class BarRow(msgspec.Struct, frozen=True, gc=False):
    """One bar, adjusted for splits. `finished` is false while it is still forming."""

    symbol: str
    date: BarTime
    open: float | None
    high: float | None
    low: float | None
    close: float
    volume: float | None
    finished: bool
    source: str


class HistoryApi(Api):
    @read_only
    def history(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        interval: str | None = None,
        start: Day | None = None,
        end: Day | None = None,
        day_first: bool | None = None,
    ) -> Rows[BarRow]:
        """Bars: clean, split-adjusted, oldest first.

        Parameters
        ----------
        interval
            Such as 1m, 5m, 1h, 4h, 1d, 1wk or 1mo. By default 1d for a symbol, and a file's own.
        """
        messages, prices = self._session.messages(), self._engine.prices
        interval, (first, last) = arguments.interval(interval), arguments.days(start, end)
        wanted, note = arguments.sources(self._session, sources, list, messages), messages.note
        reuse = is_long(wanted)
        found = messages.gather(
            within_budget(self._engine, wanted, note, messages.fail, interval=interval),
            lambda source: prices.load(
                source, interval, start=first, end=last, day_first=day_first, reuse=reuse, note=note
            ),
        )
        return Rows(BarRow, LazyRows(found, map(len, found), _rows), messages)


def _rows(whole: Bars, part: slice) -> Iterator[BarRow]:
    bars = whole[part]
    figures = (bars.rows[name] for name in (*PRICES, "volume"))
    *prices, volumes = (np.where(np.isnan(values), np.array(None), values).tolist() for values in figures)
    volumes = [int(volume) if volume is not None and volume.is_integer() else volume for volume in volumes]
    finished = [True] * (len(bars) - 1) + [not bars.unfinished]
    own = len(bars.between(end=bars.backup[1] - timedelta(1))) if bars.backup else len(bars)
    sources = chain(repeat(bars.source, own), repeat(bars.backup[0] if bars.backup else ""))
    return map(
        BarRow, repeat(bars.symbol), as_dates(bars.time, bars.intraday), *prices, volumes, finished, sources
    )
