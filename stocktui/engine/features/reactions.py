"""The days on which a price reacts to earnings: from the dates where they are known, else from past surges.

A surge is a bar with a large gap, range and volume.
Days are counted from 1970. A report after Friday's close lies on Saturday, and so within Monday's bar.
"""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.market.earnings import Earnings

_EPOCH = date(1970, 1, 1).toordinal()
_DELAYS = {"before_open": (0, 0), "after_close": (1, 1), "unknown": (0, 1)}  # Half of the chance on each.
# The chance that an estimated date is out by so many weekdays. Companies keep to a day of the week.
DATE_ERRORS = {0: 0.5, -1: 0.07, 1: 0.07, -5: 0.08, 5: 0.08} | dict.fromkeys((-4, -3, -2, 2, 3, 4), 0.2 / 6)
# With no neighbour in the list, a date still rules out another report for so many days around it.
_COVERED_BEFORE, _COVERED_AFTER = 91, 65
_QUARTERLY, _HALF_YEARLY = 135, 215  # A longer wait between two dates means that one is missing.

# How well a surge so many days ago foretells a report, in three groups.
_SEASONAL_LAGS = (
    {364: 1.0},
    {91: 0.3, 182: 0.2, 273: 0.2, 455: 0.12, 546: 0.1, 637: 0.08},
    {365: 0.1, 371: 0.05, 728: 0.3, 729: 0.1, 735: 0.12, 1092: 0.13, 1099: 0.2},
)
_SAME_QUARTER = 35  # Surges within so many days share the chance of being that quarter's report.
_SMOOTHING = 7  # Days on each side.
_LONGEST_LAG = max(_SEASONAL_LAGS[-1]) + _SAME_QUARTER + _SMOOTHING


@dataclass(frozen=True)
class EarningsReactions:
    """What the earnings dates say of spans of days, each from after `start` up to and with `end`."""

    _stated: Ints  # The days that reactions fall on if every date is right,
    _days: Ints  # and all those that they may fall on,
    _chances: Floats  # with a running total of their chances, from 0.
    _covered_from: Floats  # Stretches of days in which no report can be missing from the list.
    _covered_to: Floats

    @classmethod
    @lru_cache(8)  # One forecast asks several times.
    def of(cls, earnings: Earnings) -> "EarningsReactions":
        stated, days, chances = [], [], []
        for report in earnings or ():
            day, delays = report.day.toordinal() - _EPOCH, _DELAYS[report.when]
            stated += [day + delay for delay in delays]
            for error, chance in DATE_ERRORS.items() if report.estimated else [(0, 1.0)]:
                moved = int(np.busday_offset(report.day, error, "forward").astype(int)) if error else day
                days += [moved + delay for delay in delays]
                chances += [chance / 2, chance / 2]
        order = np.argsort(days)
        stated_days = np.sort(np.array(stated, np.int64))
        always = np.array([-np.inf]), np.array([np.inf])
        covered = _covered_periods(stated_days[::2]) if earnings != () else always
        totals = np.append(0, np.cumsum(np.array(chances)[order]))
        return cls(stated_days, np.array(days, np.int64)[order], totals, *covered)

    def chance(self, start: Ints, end: Ints) -> Floats:
        """The chance that a reaction falls in each span."""
        first, last = (self._chances[self._days.searchsorted(day, "right")] for day in (start, end))
        chance: Floats = np.minimum(last - first, 1)
        return chance

    def inside(self, start: Ints, end: Ints) -> NDArray[np.bool_]:
        """Whether a reaction falls in each span, or may if its hour is unknown. Estimates count as right."""
        return np.asarray(self._stated.searchsorted(end, "right") > self._stated.searchsorted(start, "right"))

    def known(self, start: Ints, end: Ints) -> NDArray[np.bool_]:
        """Whether the dates are complete enough to say if a reaction falls in each span."""
        period = self._covered_from.searchsorted(start, "right") - 1
        return np.asarray(self.inside(start, end) | (end <= self._covered_to[period]))


def _covered_periods(days: Ints) -> tuple[Floats, Floats]:
    intervals = np.diff(days)
    half_yearly = len(intervals) >= 3 and np.count_nonzero(intervals > _QUARTERLY) > len(intervals) / 2
    breaks = np.flatnonzero(intervals > (_HALF_YEARLY if half_yearly else _QUARTERLY))
    firsts, lasts = np.append(days[:1], days[breaks + 1]), np.append(days[breaks], days[-1:])
    return np.append(-np.inf, firsts - _COVERED_BEFORE), np.append(-np.inf, lasts + _COVERED_AFTER)


def seasonal_signals(days: Ints, surge_odds: Floats, start: Ints, end: Ints) -> list[Floats]:
    """Five signals that a report falls in each span, as companies report at one point of each quarter.

    The latest bar that any reads is seven weeks before `end`, and so before any forecast of that day.
    """
    first = days[0] - _LONGEST_LAG
    odds = np.zeros(max(end.max(), days[-1]) + _SMOOTHING - first + 1)
    odds[days - first] = surge_odds
    chance = odds / (np.convolve(odds, np.ones(2 * _SAME_QUARTER + 1), "same") + 0.1)
    year, quarters, years = (
        np.sum([weight * chance[_LONGEST_LAG - lag : -lag] for lag, weight in lags.items()], axis=0)
        for lags in _SEASONAL_LAGS
    )
    width = 2 * _SMOOTHING + 1
    season = np.convolve(year + quarters + years, np.full(width, 1 / width))[_SMOOTHING:]
    agreement = np.sqrt(year * quarters + year * years + quarters * years)
    totals = [np.cumsum(signal) for signal in (year, quarters, years, agreement, season)]
    return [total[end - days[0]] - total[start - days[0]] for total in totals]
