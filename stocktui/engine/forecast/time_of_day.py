"""Ranges for intraday bars: a size for each time of day, times the level of the latest swings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.volatility import Rolling
from stocktui.engine.forecast.model import no_range_error
from stocktui.engine.forecast.result import TIME_OF_DAY
from stocktui.engine.forecast.targets import target_times
from stocktui.engine.forecast.trading_period import ALL_DAY, USUAL_SESSION, session_weight
from stocktui.engine.market import intervals
from stocktui.engine.market.bars import Bars, Floats, Ints, Times
from stocktui.errors import StocktuiError

_MIN_RETURNS = 10
_PAUSE = np.timedelta64(4, "h")  # A bar that follows a longer one holds a gap.
_SLOT = 30  # Minutes of the day whose bars are learned from together.
_DAYS = 60  # That a slot's size is learned over,
_PRIOR_DAYS = 4  # beside so many of the usual pattern.
_LARGEST = 6.0  # Times its expected size: no move counts for more, so a report does not widen later days.
# The quantiles of a return, in its mean size. They are those of Student's t with 6 degrees.
_SHAPE = np.array([-2.447, -1.943, -1.44, -0.718, 0, 0.718, 1.44, 1.943, 2.447]) / 0.919


@dataclass(frozen=True)
class TimeOfDay:
    """The default for intraday bars, as a `Model`. It learns from each bar's own past, and has no drift."""

    name: str = TIME_OF_DAY
    cutoff: None = None

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        bars = history.bars
        if not bars.intraday or bars.segment.any():
            raise StocktuiError(f"{bars.symbol}: {self.name} is for intraday bars that have times of day")
        history = history[: origins.max() + 1]
        bars, moves = history.bars, abs(returns.past(history.bars))
        ready = (
            (np.cumsum(np.isfinite(moves)) >= _MIN_RETURNS) & (np.cumsum(moves > 0) > 0) & (bars.close > 0)
        )
        if not ready[origins].any():
            raise no_range_error(self.name, bars, _MIN_RETURNS)
        minutes = intervals.seconds(bars.interval) / 60
        day = max(round(_session_seconds(history) / 60 / minutes), 1)  # In bars.

        usual, slots = _usual_sizes(history, bars.time, np.append(bars.time[0], bars.time[:-1]))
        swings = _swings(bars, moves, 20 * day) / usual
        week = np.append(np.nan, Rolling(swings).mean(5 * day)[:-1])
        week[~(week > 0)] = np.nan
        learned = _SlotSizes(
            slots, np.minimum(moves / usual / week, _LARGEST), _DAYS * day, max(_SLOT / minutes, 1)
        )
        swings = swings / learned.known(slots, np.arange(len(bars)) - 1)
        levels = Rolling(np.where(swings > _LARGEST * week, _LARGEST * week, swings))
        hour, today, days, month = (
            levels.mean(count)[origins, None]
            for count in (max(day // 8, 3), max(day // 2, 7), 3 * day, 20 * day)
        )

        targets = target_times(history, origins, np.arange(1, max(horizons) + 1))
        ahead, slots = _usual_sizes(history, targets, np.hstack([bars.time[origins, None], targets[:, :-1]]))
        level = np.where(
            np.cumsum(slots == 0, axis=1),  # The last hour says little of the next day.
            0.2 * today + 0.45 * days + 0.35 * month,
            0.35 * hour + 0.25 * today + 0.25 * days + 0.15 * month,
        )
        sizes = ahead * learned.known(slots, origins[:, None]) * level
        spread = np.sqrt(np.cumsum(sizes**2, axis=1))[:, np.asarray(horizons) - 1]
        quantiles: Floats = np.where(ready[origins, None] & (spread > 0), spread, np.nan)[..., None] * _SHAPE
        return quantiles


class _SlotSizes:
    """How large the moves of each slot of the day have been, where the usual pattern is 1."""

    def __init__(self, slots: Ints, sizes: Floats, window: int, bars_a_slot: float) -> None:
        known = np.flatnonzero(np.isfinite(sizes))
        self._stride, self._window, self._bars_a_slot = len(slots) + 1, window, bars_a_slot
        keys = slots[known] * self._stride + known
        order = np.argsort(keys)
        self._keys, self._totals = keys[order], np.append(0, np.cumsum(sizes[known][order]))

    def known(self, slots: Ints, last: Ints) -> Floats:
        """The size of each slot, as the bars up to the index `last` show it."""
        first, end = (
            self._keys.searchsorted(slots * self._stride + np.maximum(index + 1, 0))
            for index in (last - self._window, last)
        )
        prior = _PRIOR_DAYS * np.where(slots == 0, 1, self._bars_a_slot)
        sizes: Floats = (self._totals[end] - self._totals[first] + prior) / (end - first + prior)
        return sizes


def _usual_sizes(history: History, starts: Times, before: Times) -> tuple[Floats, Ints]:
    """The size of each bar's move by the usual pattern, and its slot. Slot 0 is for those that hold a gap."""
    calendar, length = history.calendar, intervals.seconds(history.bars.interval)
    session = np.maximum(calendar.opens.searchsorted(starts, "right") - 1, 0)
    passed, whole = (
        (time - calendar.opens[session]) / np.timedelta64(1, "m")
        for time in (starts, calendar.closes[session])
    )
    gap: NDArray[np.bool_] = starts - before > _PAUSE + np.timedelta64(length, "s")
    variance = np.full(starts.shape, length / 60)
    if (seconds := _session_seconds(history)) < ALL_DAY:
        begin, end = np.clip(passed, 0, whole), np.clip(passed + length / 60, 0, whole)
        variance = np.where(end > begin, session_weight(begin, whole) - session_weight(end, whole), variance)
        variance += gap * session_weight(0, seconds / 60) * (1 / USUAL_SESSION - 1)
    return np.sqrt(variance), np.where(gap, 0, 1 + passed % 1_440 // _SLOT).astype(np.int64)


def _swings(bars: Bars, moves: Floats, window: int) -> Floats:
    """Each move blended with its true range, which is far less noisy."""
    before = np.append(np.nan, returns.log(bars.close[:-1]))
    ranges = np.maximum(returns.log(bars.high), before) - np.minimum(returns.log(bars.low), before)
    ratio = Rolling(moves + 0 * ranges).mean(window) / (Rolling(ranges).mean(window) + 1e-12)
    return np.where(np.isfinite(ranges), 0.25 * moves + 0.75 * ratio * ranges, moves)


def _session_seconds(history: History) -> float:
    calendar = history.calendar
    return float(np.median((calendar.closes[-60:] - calendar.opens[-60:]).astype(np.int64)))
