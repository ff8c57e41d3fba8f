"""The interval and the times of a price file's bars, from its dates."""

from dataclasses import replace
from typing import Any

import numpy as np

from stocktui.engine.files import zones
from stocktui.engine.files.dates import Dates
from stocktui.engine.market import intervals, symbols
from stocktui.engine.market.bars import Times
from stocktui.engine.market.intervals import DAY
from stocktui.engine.runtime.context import Note

_HOUR = 3_600
_MINUTES = (1, 2, 3, 4, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720)
_INTRADAY = (1, 2, 5, 10, 15, 30, *(60 * minutes for minutes in _MINUTES))
_LONGER = {"12mo": (360, 370), "3mo": (85, 95), "1mo": (26, 35), "1wk": (6, 8)}  # Days between bars.
_OPEN_ON_SUNDAY = ("XTAE", "XSAU", "24/7")


def interval_of(dates: Dates) -> str:
    gaps = np.diff(np.sort(dates.utc.view(np.int64)))
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return "1d"
    # Nights, weekends and holidays lengthen many gaps, and a last bar still forming shortens one.
    usual = int(np.partition(gaps, len(gaps) // 3)[len(gaps) // 3])
    if usual < 16 * _HOUR and dates.timed.any():
        return intervals.name(max(length for length in _INTRADAY if length <= usual * 1.05))
    return next(
        (name for name, (least, most) in _LONGER.items() if least <= round(usual / DAY) <= most), "1d"
    )


def times_of(dates: Dates, interval: str, symbol: str, note: Note) -> Times:
    """The bars' times: the exchange's own dates, or UTC if they are intraday."""
    calendar = symbols.calendar_name(symbol.upper())
    if not intervals.is_intraday(interval):
        return _trading_days(dates, calendar)
    if dates.zoned.any():
        return dates.utc
    times, zone = _from_exchange_time(dates, calendar)
    note(f"{symbol}: the file names no time zone, so its times were read as {zone}")
    return times


def _trading_days(dates: Dates, calendar: str) -> Times:
    """Each bar's own day. Sydney's Monday starts on Sunday in UTC, as the weekends or the exchange show."""
    days = dates.days
    late = (dates.offset == 0) & (dates.seconds >= 10 * _HOUR)
    if not late.any():
        return days
    next_days = days + late.astype("m8[D]")
    if calendar not in _OPEN_ON_SUNDAY:
        as_written, moved = (np.count_nonzero(~np.is_busday(choice)) for choice in (days, next_days))
        if min(as_written, moved) < max(as_written, moved) / 10:
            return next_days if moved < as_written else days
    if calendar in ("XNYS", "24/5", "24/7") or not dates.zoned.any():
        return days
    ahead = zones.offsets(_exchange(calendar).tz, dates.clock)
    return replace(dates, clock=dates.clock + (ahead * late).astype("m8[s]")).days


def _from_exchange_time(dates: Dates, calendar: str) -> tuple[Times, str]:
    """The times in UTC, and their zone: the exchange's, unless more fall in its hours when read as UTC."""
    if calendar.startswith("24/"):
        return dates.clock, "UTC"
    exchange = _exchange(calendar)
    opens, closes = (
        hours[-1][1].hour * _HOUR + hours[-1][1].minute * 60
        for hours in (exchange.open_times, exchange.close_times)
    )
    ahead = zones.offsets(exchange.tz, dates.clock)
    as_local, as_utc = (
        np.count_nonzero((seconds >= opens) & (seconds <= closes))
        for seconds in (dates.seconds, (dates.seconds + ahead) % DAY)
    )
    if as_utc > as_local:
        return dates.clock, "UTC"
    return dates.clock - ahead.astype("m8[s]"), f"{exchange.tz} time"


def _exchange(calendar: str) -> Any:
    import exchange_calendars

    return exchange_calendars.get_calendar(calendar)
