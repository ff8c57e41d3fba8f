from collections.abc import Iterator
from datetime import date

import numpy as np

from stocktui.cli.common import Common, DayFirst, Row, running
from stocktui.engine.market import intervals
from stocktui.engine.market.bars import PRICES, Bars
from stocktui.errors import UsageError

_COLUMNS = ("symbol", "date", *PRICES, "volume", "finished")
_CHUNK = 50_000  # Bars turned into rows at once.


def history(
    *sources: str,
    interval: str | None = None,
    start: date | None = None,
    end: date | None = None,
    day_first: DayFirst = None,
    common: Common = Common(),
) -> None:
    """Bars: clean, split-adjusted, oldest first.

    Parameters
    ----------
    sources
        Symbols, or price files.
    interval
        Such as 1m, 5m, 1h, 4h, 1d, 1wk or 1mo. By default 1d for a symbol, and a file's own.
    start
        The first day, as 2024-01-31.
    end
        The last day.
    """
    if interval:
        intervals.seconds(interval)
    if start and end and start > end:
        raise UsageError("--start is after --end")
    with running(common) as run:

        def load(source: str) -> list[Bars]:
            return run.engine.prices.load(
                source, interval, start=start, end=end, day_first=day_first, note=run.note
            )

        found = run.gather(sources, load)
        run.print((row for bars in found for row in _rows(bars)), columns=_COLUMNS)


def _rows(whole: Bars) -> Iterator[Row]:
    for first in range(0, len(whole), _CHUNK):
        bars = whole[first : first + _CHUNK]
        times = np.datetime_as_string(bars.time, "s", "UTC") if bars.intraday else bars.days.astype(str)
        volumes = [int(volume) if volume.is_integer() else volume for volume in bars.volume.tolist()]
        finished = [True] * (len(bars) - 1) + [not bars.unfinished]
        prices = (bars.rows[name].tolist() for name in PRICES)
        for values in zip([bars.symbol] * len(bars), times.tolist(), *prices, volumes, finished, strict=True):
            yield dict(zip(_COLUMNS, values, strict=True))
