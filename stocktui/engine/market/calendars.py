"""When each market trades.

exchange-calendars takes longer to load than a whole forecast, so its answers are kept on disk.
"""

import os
import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market import intervals, symbols
from stocktui.engine.market.bars import ONE_DAY, Bars, Times

_SESSION = np.dtype([("day", "<M8[D]"), ("open", "<M8[s]"), ("close", "<M8[s]")])
_FIRST_DAY = date(1990, 1, 1)


@dataclass(frozen=True, eq=False)
class Calendar:
    """An exchange's sessions from 1990 to the end of next year. Before 1990 every weekday counts."""

    name: str
    days: Times
    opens: Times  # In UTC, like the closes.
    closes: Times

    def after(self, day: date | np.datetime64, count: int) -> Times:
        """The `count` trading days that follow `day`."""
        first = self.days.searchsorted(_day(day), side="right")
        known = self.days[first : first + count]
        if len(known) == count and first > 0:
            return known
        return np.asarray(np.busday_offset(_day(day), np.arange(1, count + 1), roll="backward"))

    def close_of(self, day: date | np.datetime64) -> datetime:
        """When `day`'s session ends; for a day without one, when the day does."""
        return datetime.fromtimestamp(int(self._closes_on(_day(day)).astype(np.int64)), UTC)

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
        if bars.intraday:
            return bars.time + np.timedelta64(intervals.seconds(bars.interval), "s")
        return self._closes_on(bars.days)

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
        """The symbol's calendar, unless the bars show that it trades at weekends."""
        recent = np.unique(bars.days[-20_000:])[-60:] if bars.intraday else bars.days[-60:]
        weekends = np.count_nonzero(~np.is_busday(recent))
        # An exchange's hours can spill into one day of UTC's weekend, but not into both.
        both = np.is_busday(recent, weekmask="Sat").any() and np.is_busday(recent, weekmask="Sun").any()
        dated = intervals.seconds(bars.interval) <= intervals.DAY and not bars.segment[-1:].any()
        if dated and both and weekends > len(recent) / 5:
            return self.named("24/7")
        return self.named(symbols.calendar_name(bars.symbol))

    def is_forming(self, bars: Bars, now: datetime) -> bool:
        """Whether the last bar has yet to close."""
        if not len(bars) or (now.date() - bars.days[-1].item()).days > 1:
            return False  # With no need of a calendar.
        return bool(self.of(bars).ends(bars[-1:]).astype(np.int64)[0] > now.timestamp())

    def named(self, name: str) -> Calendar:
        with self._lock:
            if name not in self._known:
                sessions = self._sessions(name)
                self._known[name] = Calendar(
                    name, *(sessions[part].copy() for part in ("day", "open", "close"))
                )
            return self._known[name]

    def _sessions(self, name: str) -> NDArray[np.void]:
        # Built anew each month, to take in holidays that a later exchange-calendars knows of.
        stem = name.replace("/", "-")
        path = self._cache / f"{stem}.{date.today():%Y-%m}.bin"
        if path.exists():
            return np.fromfile(path, _SESSION)
        sessions = _build(name)
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            for old in self._cache.glob(f"{stem}.*.bin"):
                if old != path:
                    old.unlink(missing_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(sessions.tobytes())
            draft.replace(path)
        except OSError:
            pass  # On a full disk the calendar is only slower.
        return sessions


def _build(name: str) -> NDArray[np.void]:
    last = date(date.today().year + 1, 12, 31)
    weekdays = _whole_days(_FIRST_DAY, last, "1111111" if name == "24/7" else "1111100")
    if name in ("24/7", "24/5"):
        return weekdays

    import exchange_calendars

    kind = type(exchange_calendars.get_calendar(name))
    start = max(_FIRST_DAY, kind.bound_min().date()) if kind.bound_min() else _FIRST_DAY
    end = min(last, kind.bound_max().date()) if kind.bound_max() else last
    schedule = kind(start=str(start), end=str(end)).schedule
    listed = np.zeros(len(schedule), _SESSION)
    listed["day"] = schedule.index.to_numpy()
    listed["open"] = schedule["open"].dt.tz_localize(None).to_numpy()
    listed["close"] = schedule["close"].dt.tz_localize(None).to_numpy()
    # Some exchanges announce holidays only a year ahead. Beyond those, weekdays keep the usual hours.
    for edge in ("open", "close"):
        offsets = (listed[edge] - listed["day"])[-60:].astype(np.int64)
        weekdays[edge] = weekdays["day"] + np.timedelta64(int(np.median(offsets)), "s")
    days = weekdays["day"]
    return np.concatenate(
        [weekdays[days < np.datetime64(start)], listed, weekdays[days > np.datetime64(end)]]
    )


def _whole_days(first: date, last: date, weekmask: str) -> NDArray[np.void]:
    days = np.arange(np.datetime64(first), np.datetime64(last) + ONE_DAY)
    days = days[np.is_busday(days, weekmask=weekmask)]
    sessions = np.zeros(len(days), _SESSION)
    sessions["day"], sessions["open"], sessions["close"] = days, days, days + ONE_DAY
    return sessions
