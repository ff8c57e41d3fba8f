"""US inflation, unemployment and growth from FRED, each figure dated by when it was surely out."""

import csv
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import msgspec

from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.upstream import Upstream
from stocktui.errors import SourceError

_FRESH = timedelta(days=1)
_RELEASE = time(13, 30)  # 08:30 in New York, in UTC in winter, which is the later.
# The government's shutdown held up the figures that were due in these months, by as much as this.
_SHUTDOWN, _SHUTDOWN_DELAY = (date(2025, 10, 1), date(2026, 2, 15)), timedelta(days=55)


class Series(NamedTuple):
    """One of FRED's series. A row is dated by the start of its month or quarter, long before its release."""

    id: str
    lag: int  # Days from a row's date until it is surely out.
    lasts: int  # Days from then until it is too old to use, allowing for a release that is late or missed.
    yearly_change: bool  # The figure is the change over a year, in per cent, and not the level.


SERIES = {
    "inflation": Series("CPIAUCSL", 50, 100, True),
    "unemployment": Series("UNRATE", 45, 100, False),
    "gdp": Series("GDPC1", 125, 200, True),
}


class _Stored(msgspec.Struct, frozen=True):
    fetched: datetime
    levels: dict[date, float]


class Macro:
    """Fetches the series in SERIES, and keeps them in the store."""

    def __init__(self, context: Context, upstream: Upstream) -> None:
        self._context = context
        # FRED answers curl, and leaves some browsers' look-alikes waiting for ever.
        self._service = upstream.service("FRED", "macro", as_browser=False)

    def fetch(self, name: str) -> dict[date, float]:
        address = f"https://fred.stlouisfed.org/graph/fredgraph.csv?id={SERIES[name].id}"
        return self._service.get(address, _read) or {}

    def refresh(self, name: str) -> None:
        """Fetches a series, at most once a day. Stored rows outlast an answer that lacks them."""
        context, before = self._context, self._stored(name)
        if context.live and (before is None or context.age(before.fetched) >= _FRESH):
            levels = (before.levels if before else {}) | self.fetch(name)
            memos.put(context.db, f"macro:{name}", _Stored(context.now(), levels))

    def stored(self, name: str) -> tuple[list[datetime], list[float]]:
        stored = self._stored(name)
        return releases(SERIES[name], stored.levels if stored else {})

    def _stored(self, name: str) -> _Stored | None:
        return memos.get(self._context.db, f"macro:{name}", _Stored)


def releases(series: Series, levels: dict[date, float]) -> tuple[list[datetime], list[float]]:
    """When each figure was surely out, in UTC and in order, and the figures."""
    times: list[datetime] = []
    figures = []
    for day, figure in sorted(levels.items()):
        if series.yearly_change:
            if not (before := levels.get(date(day.year - 1, day.month, 1))):
                continue
            figure = 100 * (figure / before - 1)
        due = day + timedelta(series.lag)
        due += _SHUTDOWN_DELAY * (_SHUTDOWN[0] <= due <= _SHUTDOWN[1])
        times.append(max([datetime.combine(due, _RELEASE), *times[-1:]]))
        figures.append(figure)
    return times, figures


def _read(body: bytes) -> dict[date, float]:
    try:
        rows = list(csv.reader(body.decode().split()))[1:]
        levels = {date.fromisoformat(day): float(level) for day, level in rows if level not in ("", ".")}
    except (ValueError, csv.Error):
        levels = {}
    if not levels:
        raise SourceError("the answer was not a series")
    return levels
