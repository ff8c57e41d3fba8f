"""Longer bars from shorter ones."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from stocktui.engine.market import intervals
from stocktui.engine.market.bars import Bars, Ints, Times
from stocktui.engine.market.calendars import Calendar
from stocktui.errors import StocktuiError


def can_make(interval: str, source: str) -> bool:
    return intervals.seconds(interval) % intervals.seconds(source) == 0 and (
        interval == source or intervals.seconds(source) <= intervals.DAY
    )


def resample(bars: Bars, interval: str, calendar: Calendar) -> Bars:
    """Bars of a longer interval. Intraday ones count from each open, and never span sessions or segments."""
    if intervals.seconds(interval) == intervals.seconds(bars.interval) or not len(bars):
        return replace(bars, interval=interval)
    if not can_make(interval, bars.interval):
        raise StocktuiError(f"its bars are {bars.interval}, and {interval} bars cannot be made of those")
    if bars.segment.any():
        return _within_segments(bars, interval)
    if bars.intraday and not intervals.is_intraday(interval):
        return resample(_within_sessions(bars, "1d", calendar), interval, calendar)
    if bars.intraday:
        return _within_sessions(bars, interval, calendar)
    # A week or a month is dated by its first trading day, and is unfinished until its last.
    periods = _periods(np.append(bars.days, calendar.after(bars.days[-1], 1)), interval, calendar)
    merged = bars.merged(_starts(periods[:-1]))
    return replace(merged, interval=interval, unfinished=bars.unfinished or bool(periods[-1] == periods[-2]))


def is_period_running(bars: Bars, calendar: Calendar, now: datetime) -> bool:
    """Whether the week or the month of the last bar has a session that is yet to close."""
    coming = calendar.days[calendar.closes.astype(np.int64) > now.timestamp()][:1]
    last, *following = _periods(np.append(bars.days[-1], coming), bars.interval, calendar)
    return last in following


def _within_sessions(bars: Bars, interval: str, calendar: Calendar) -> Bars:
    session = np.maximum(np.searchsorted(calendar.opens, bars.time, side="right") - 1, 0)
    if interval == "1d":  # A day's bar is its regular hours.
        inside = bars.time < calendar.closes[session]
        if not inside.any():
            raise StocktuiError(f"none of its {bars.interval} bars is within trading hours")
        bars, session = bars[inside], session[inside]
    length = np.timedelta64(intervals.seconds(interval), "s")
    opens = calendar.opens[session]
    times = calendar.days[session] if interval == "1d" else opens + (bars.time - opens) // length * length
    starts = _starts(times)
    merged = bars.merged(starts)
    merged.rows["time"] = times[starts]
    due = min(
        calendar.closes[session[-1]], opens[-1] + (bars.time[-1] - opens[-1]) // length * length + length
    )
    short = bars.time[-1] + np.timedelta64(intervals.seconds(bars.interval), "s") < due
    return replace(merged, interval=interval, unfinished=bars.unfinished or bool(short))


def _within_segments(bars: Bars, interval: str) -> Bars:
    if not intervals.is_intraday(interval):
        raise StocktuiError(f"its trades have no dates, so {interval} bars cannot be made of them")
    slots = bars.time.astype(np.int64) // intervals.seconds(interval)
    return replace(bars.merged(np.union1d(_starts(slots), _starts(bars.segment))), interval=interval)


def _periods(days: Times, interval: str, calendar: Calendar) -> Ints:
    if interval.endswith("mo"):
        return days.astype("M8[M]").astype(np.int64) // int(interval.removesuffix("mo"))
    # 1970 began on a Thursday: three days after a Monday, and four after a Sunday.
    return (days.astype(np.int64) + (4 if calendar.starts_on_sunday else 3)) // (
        intervals.seconds(interval) // intervals.DAY
    )


def _starts(keys: Ints | Times) -> Ints:
    return np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
