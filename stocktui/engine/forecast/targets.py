"""When the bars that a forecast is for will come, and which bars had closed by a given day."""

from datetime import date, datetime
from typing import Any

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import sessions_after
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.market import intervals
from stocktui.engine.market.bars import Ints, Times, day_span
from stocktui.errors import StocktuiError


def target_times(history: History, origins: Ints, horizons: Ints) -> Times:
    """The `Bars.time` of each forecast bar, shaped (origin, horizon), by the exchange's calendar."""
    bars = history.bars
    start, length = bars.time[origins, None], intervals.seconds(bars.interval)
    found: Times = start + (horizons * length).astype("m8[s]")
    if bars.interval.endswith("mo"):
        months = np.timedelta64(int(bars.interval.removesuffix("mo")), "M")
        found = start.astype("M8[M]") + horizons * months
    elif bars.interval.endswith("wk"):
        first = "Sun" if history.calendar.starts_on_sunday else "Mon"
        found = np.busday_offset(found.astype("M8[D]"), 0, roll="backward", weekmask=first)
    elif bars.interval.endswith("d"):
        days = start.astype("M8[D]").astype(np.int64)
        found = sessions_after(history, days, horizons * (length // intervals.DAY)).astype("M8[D]")
    elif bars.intraday and not bars.segment.any():
        found = _within_sessions(history, start, horizons, np.timedelta64(length, "s"), found)
    return found.astype("M8[s]")


def close_times(history: History, origins: Ints) -> Times:
    """When each of those bars closed. A week or a month does so in the last session before the next."""
    bars, calendar = history.bars, history.calendar
    if bars.intraday or bars.interval == "1d":
        return calendar.ends(bars[origins])
    following = target_times(history, origins, np.array([1]))[:, 0]
    last = calendar.days.searchsorted(following.astype("M8[D]")) - 1
    return np.where((last >= 0) & (last < len(calendar.days) - 1), calendar.closes[last], following)


def finished_by(history: History, moment: datetime) -> History:
    """The history less the bars that had not closed by that moment."""
    closed = close_times(history, np.arange(len(history))).astype(np.int64) <= moment.timestamp()
    if not closed.any():
        raise StocktuiError(
            f"{history.bars.symbol}: none of its bars had closed by {moment:%Y-%m-%d %H:%M} UTC"
        )
    return history[: np.flatnonzero(closed)[-1] + 1]


def reports_between(history: History, starts: Ints, ends: Ints) -> list[Any]:
    """Whether a price reacts to a report after each day of `starts` and by that of `ends`, if known."""
    reactions = EarningsReactions.of(history.earnings)
    found = np.where(reactions.known(starts, ends), reactions.inside(starts, ends), np.array(None))
    return list(found.tolist())


def bars_between(history: History, first: date | None, last: date | None) -> slice:
    """The bars from the day `first` on that had closed by the end of the day `last`."""
    bars, calendar = history.bars, history.calendar
    # Sydney opens on UTC's evening before, so an intraday bar belongs to the later of its two dates.
    days = np.maximum(bars.days, calendar.days_of(bars))
    start, stop, _ = day_span(days, first, last).indices(len(bars))
    # A week or a month is stamped with its first day, but holds the close of its last.
    if last and stop and intervals.seconds(bars.interval) > intervals.DAY:
        following = target_times(history, np.array([stop - 1]), np.array([1]))[0, 0]
        if following > calendar.after(last, 1)[0]:
            stop -= 1
    return slice(start, stop)


def _within_sessions(
    history: History, start: Times, horizons: Ints, length: np.timedelta64, by_clock: Times
) -> Times:
    """The times of intraday bars, skipping closed hours. A bar outside the hours keeps `by_clock`."""
    opens, closes, lunch_starts, lunch_ends = history.calendar.hours_on(history.calendar.days)
    morning = -((opens - lunch_starts) // length)  # In bars, like the next two.
    lunch = np.maximum((lunch_ends - opens) // length - morning, 0)
    before = np.append(0, np.cumsum(-((opens - closes) // length) - lunch))  # In all earlier sessions.
    session = np.maximum(opens.searchsorted(start, "right") - 1, 0)
    place = (start - opens[session]) // length
    wanted = before[session] + place - np.clip(place - morning[session] + 1, 0, lunch[session]) + horizons
    later = np.clip(before.searchsorted(wanted, "right") - 1, 0, len(opens) - 1)
    ahead = wanted - before[later]
    ahead += lunch[later] * (ahead >= morning[later])
    found = np.where(later > session, opens[later] + ahead * length, start + (ahead - place) * length)
    return np.where((opens[session] <= start) & (start < closes[session]), found, by_clock)
