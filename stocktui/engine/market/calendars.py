"""When each market trades.

exchange-calendars takes longer to load than a whole forecast, so its answers are kept on disk.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market import intervals, sessions, symbols
from stocktui.engine.market.bars import ONE_DAY, Bars, Times, day_span
from stocktui.engine.market.sources.protocol import TradingHours
from stocktui.private_files import write_whole

_ENOUGH = 15  # Daily bars that show which days of the week a listing trades on.


@dataclass(frozen=True, eq=False)
class Calendar:
    """An exchange's sessions from 1990 to the end of next year. Beyond those it has no holidays."""

    name: str
    days: Times
    opens: Times  # In UTC, like the closes.
    closes: Times
    lunches: Times | None = None  # The start and the end of each day's break, or twice its close.

    @property
    def starts_on_sunday(self) -> bool:
        """Whether its week begins on Sunday, as in the Gulf."""
        return sessions.weekmask_of(self.days[-60:]).endswith("01")

    def after(self, day: date | np.datetime64, count: int) -> Times:
        """The `count` trading days that follow `day`."""
        first = self.days.searchsorted(_day(day), side="right")
        known = self.days[first : first + count]
        if len(known) == count and first > 0:
            return known
        weekmask = sessions.weekmask_of(self.days[:60] if first == 0 else self.days[-60:])
        return np.asarray(np.busday_offset(_day(day), np.arange(1, count + 1), "backward", weekmask))

    def close_of(self, day: date | np.datetime64) -> datetime:
        """When `day`'s session ends; for a day without one, when the day does."""
        return datetime.fromtimestamp(int(self._closes_on(_day(day)).astype(np.int64)), UTC)

    def hours_on(self, days: Times) -> tuple[Times, Times, Times, Times]:
        """Each day's open and close, and the start and the end of its lunch break, which may be empty."""
        index = np.minimum(self.days.searchsorted(days), len(self.days) - 1)
        listed, closes = self.days[index] == days, self._closes_on(days)
        lunch = (closes, closes) if self.lunches is None else np.where(listed, self.lunches[index].T, closes)
        return np.where(listed, self.opens[index], days), closes, lunch[0], lunch[1]

    def bar_ends(self, starts: Times, interval: str) -> Times:
        """When intraday bars end. The last of a session is cut short by its close."""
        ends = starts + np.timedelta64(intervals.seconds(interval), "s")
        closes = self.closes[np.minimum(self.closes.searchsorted(starts, "right"), len(self.closes) - 1)]
        return np.where((starts < closes) & (closes < ends), closes, ends)

    def last_open(self, now: datetime) -> datetime:
        return _latest(self.opens, now)

    def last_close(self, now: datetime) -> datetime:
        """The end of the latest session that is over."""
        return _latest(self.closes, now)

    def days_of(self, bars: Bars) -> Times:
        """The exchange's day of each bar, which for intraday bars need not be UTC's."""
        if not bars.intraday:
            return bars.days
        midday = self.opens[-1] + (self.closes[-1] - self.opens[-1]) // 2
        return np.asarray(bars.time + (self.days[-1] + np.timedelta64(12, "h") - midday), "M8[D]")

    def ends(self, bars: Bars) -> Times:
        """When each bar closed, in UTC."""
        return self.bar_ends(bars.time, bars.interval) if bars.intraday else self._closes_on(bars.days)

    def _closes_on(self, days: Times) -> Times:
        index = np.minimum(self.days.searchsorted(days), len(self.days) - 1)
        return np.where(self.days[index] == days, self.closes[index], days + ONE_DAY)


def _day(day: date | np.datetime64) -> Any:
    return np.asarray(day, "M8[D]")[()]


def _latest(bells: Times, now: datetime) -> datetime:
    index = np.searchsorted(bells, np.datetime64(int(now.timestamp()), "s"), side="right")
    moment: datetime = bells[max(int(index) - 1, 0)].item()
    return moment.replace(tzinfo=UTC)


class Calendars:
    """Each exchange's calendar, built once and kept on disk."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known: dict[str, Calendar] = {}
        self._lock = threading.Lock()

    def of(self, bars: Bars) -> Calendar:
        return self.named(bars.calendar or self.choose(bars, None))

    def choose(self, bars: Bars, hours: TradingHours | None) -> str:
        """The name of the calendar that fits a series.

        That is its exchange's, unless none is known or the bars fall on other days of the week. It is then
        made of those days and the source's `hours`.
        """
        name = symbols.calendar_name(bars.symbol, str(hours.start.tzinfo) if hours else None)
        if intervals.seconds(bars.interval) > intervals.DAY or bars.segment[-1:].any() or name == "24/7":
            return name
        days = np.unique(bars.days[-20_000:])[-60:] if bars.intraday else bars[-60:].days
        shown = sessions.weekmask_of(days)
        if shown.endswith("11"):  # An exchange's hours can spill into one day of UTC's weekend, but not both.
            return "24/7"
        if bars.intraday or len(days) < _ENOUGH or symbols.asset_class(bars.symbol) == "currency":
            return name
        if name == "24/5" and hours:
            return sessions.weekly_name(shown, hours)
        if shown.count("1") < 4:  # It is thinly traded.
            return name
        listed = self.named(name).days
        listed = listed[day_span(listed, days[0].item(), days[-1].item())]
        return (
            name
            if not len(listed) or sessions.weekmask_of(listed) == shown
            else sessions.weekly_name(shown, hours)
        )

    def is_forming(self, bars: Bars, now: datetime) -> bool:
        """Whether the last bar has yet to close."""
        if not len(bars) or (now.date() - bars.days[-1].item()).days > 1:
            return False  # With no need of a calendar.
        return bool(self.of(bars).ends(bars[-1:]).astype(np.int64)[0] > now.timestamp())

    def named(self, name: str) -> Calendar:
        with self._lock:
            if name not in self._known:
                listed = self._sessions(name)
                self._known[name] = Calendar(
                    name, *(listed[part].copy() for part in sessions.SESSION.names or ())
                )
            return self._known[name]

    def _sessions(self, name: str) -> NDArray[np.void]:
        # Built anew each month, to take in holidays that a later exchange-calendars knows of.
        # The size of a row is in the name, since an earlier release may have left narrower ones.
        stem = name.replace("/", "-")
        path = self._cache / f"{stem}.{date.today():%Y-%m}.{sessions.SESSION.itemsize}.bin"
        if path.exists():
            return np.fromfile(path, sessions.SESSION)
        listed = sessions.build(name)
        with suppress(OSError):  # On a full disk the calendar is only slower.
            self._cache.mkdir(parents=True, exist_ok=True)
            for old in self._cache.glob(f"{stem}.*.bin"):
                if old != path:
                    old.unlink(missing_ok=True)
            with write_whole(path) as file:
                file.write(listed.tobytes())
        return listed
