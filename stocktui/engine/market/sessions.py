"""Working out the sessions of a calendar from its name.

A name is an exchange-calendars code, `24/7`, `24/5`, or one that `weekly_name` made.
"""

from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import ONE_DAY
from stocktui.engine.market.quote import zone

SESSION = np.dtype([("day", "<M8[D]"), ("open", "<M8[s]"), ("close", "<M8[s]"), ("lunch", "<M8[s]", 2)])
_FIRST_DAY = date(1990, 1, 1)
_ROUND_THE_CLOCK = {"24/7": "1111111", "24/5": "1111100"}


def weekly_name(weekmask: str, hours: tuple[datetime, datetime] | None) -> str:
    """The name of a calendar with no holidays: the days of `weekmask`, Monday first, at the same hours."""
    if hours is None:
        return f"{weekmask} UTC 0 1440"
    start, end = hours
    return (
        f"{weekmask} {start.tzinfo} {start.hour * 60 + start.minute} {(end - start) // timedelta(minutes=1)}"
    )


def build(name: str) -> NDArray[np.void]:
    """The sessions from 1990 to the end of next year. With no lunch break, both its ends are the close."""
    sessions = _named(name)
    sessions["lunch"] = np.where(np.isnat(sessions["lunch"]), sessions["close"][:, None], sessions["lunch"])
    return sessions


def _named(name: str) -> NDArray[np.void]:
    if name in _ROUND_THE_CLOCK:
        return _whole_days(_ROUND_THE_CLOCK[name])
    if " " not in name:
        return _of_exchange(name)
    weekmask, place, start, length = name.split()
    sessions = _whole_days(weekmask)
    noons = (sessions["day"] + np.timedelta64(12, "h")).tolist()
    offsets = np.array([zone(place).utcoffset(noon) for noon in noons], "m8[s]")
    sessions["open"] += np.timedelta64(int(start), "m") - offsets
    sessions["close"] = sessions["open"] + np.timedelta64(int(length), "m")
    return sessions


def _of_exchange(code: str) -> NDArray[np.void]:
    import exchange_calendars

    kind = type(exchange_calendars.get_calendar(code))
    start = max(_FIRST_DAY, kind.bound_min().date()) if kind.bound_min() else _FIRST_DAY
    end = min(_last_day(), kind.bound_max().date()) if kind.bound_max() else _last_day()
    schedule = kind(start=str(start), end=str(end)).schedule
    listed = np.zeros(len(schedule), SESSION)
    listed["day"] = schedule.index.to_numpy()
    listed["open"] = schedule["open"].dt.tz_localize(None).to_numpy()
    listed["close"] = schedule["close"].dt.tz_localize(None).to_numpy()
    for place, edge in enumerate(("break_start", "break_end")):
        listed["lunch"][:, place] = schedule[edge].dt.tz_localize(None).to_numpy()
    # Some exchanges announce holidays only a year ahead. Beyond those, their usual days and hours go on.
    usual = _whole_days(weekmask_of(listed["day"][-60:]))
    for edge in ("open", "close"):
        offsets = (listed[edge] - listed["day"])[-60:].astype(np.int64)
        usual[edge] = usual["day"] + np.timedelta64(int(np.median(offsets)), "s")
    usual["lunch"] = usual["day"][:, None] + (listed["lunch"][-10] - listed["day"][-10])
    days = usual["day"]
    return np.concatenate([usual[days < np.datetime64(start)], listed, usual[days > np.datetime64(end)]])


def weekmask_of(days: NDArray[np.datetime64]) -> str:
    """The days of the week that are usual among `days`, as seven digits from Monday."""
    counts = np.bincount((days.astype(np.int64) + 3) % 7, minlength=7)  # 1970 began on a Thursday.
    return "".join("1" if count > counts.max() / 4 else "0" for count in counts)


def _last_day() -> date:
    return date(date.today().year + 1, 12, 31)


def _whole_days(weekmask: str) -> NDArray[np.void]:
    days = np.arange(np.datetime64(_FIRST_DAY), np.datetime64(_last_day()) + ONE_DAY, ONE_DAY)
    days = days[np.is_busday(days, weekmask=weekmask)]
    sessions = np.zeros(len(days), SESSION)
    sessions["day"], sessions["open"], sessions["close"] = days, days, days + ONE_DAY
    sessions["lunch"] = np.datetime64("NaT", "s")
    return sessions
