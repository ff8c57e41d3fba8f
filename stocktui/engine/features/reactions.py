"""The days on which a price reacts to earnings: from the dates where they are known, else from past surges.

Days are counted from 1970. A report after Friday's close lies on Saturday, and so within Monday's bar.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.market.earnings import Earnings

_EPOCH = date(1970, 1, 1).toordinal()
_DELAYS = {"before_open": (0, 0), "after_close": (1, 1), "unknown": (0, 1)}  # Half of the chance on each.
# The chance that an estimated date is out by so many weekdays. Companies keep to a day of the week.
SLIPS = {0: 0.5, -1: 0.07, 1: 0.07, -5: 0.08, 5: 0.08} | dict.fromkeys((-4, -3, -2, 2, 3, 4), 0.2 / 6)
# With no neighbour in the list, a date still rules out another report for so many days around it.
_CLEAR_BEFORE, _CLEAR_AFTER = 91, 65
_QUARTERLY, _HALF_YEARLY = 135, 215  # A longer wait between two dates means that one is missing.

# How well a surge so many days ago foretells a report, in three groups.
_ECHOES = (
    {364: 1.0},
    {91: 0.3, 182: 0.2, 273: 0.2, 455: 0.12, 546: 0.1, 637: 0.08},
    {365: 0.1, 371: 0.05, 728: 0.3, 729: 0.1, 735: 0.12, 1092: 0.13, 1099: 0.2},
)
_RIVALS = 35  # Surges within so many days of each other share the chance of being that quarter's report.
_SEASON = 7
ECHO_DAYS = max(_ECHOES[-1]) + _RIVALS + _SEASON


@dataclass(frozen=True)
class EarningsReactions:
    """What the earnings dates say of spans of days, each from after `start` up to and with `end`."""

    _stated: Ints  # The days that reactions fall on if every date is right,
    _days: Ints  # and all those that they may fall on,
    _chances: Floats  # with a running total of their chances, from 0.
    _clear_from: Floats  # Stretches of days in which no report can be missing from the list.
    _clear_to: Floats

    @classmethod
    def of(cls, earnings: Earnings) -> "EarningsReactions":
        stated, days, chances = [], [], []
        for report in earnings or ():
            day, delays = report.day.toordinal() - _EPOCH, _DELAYS[report.when]
            stated += [day + delay for delay in delays]
            for slip, chance in SLIPS.items() if report.estimated else [(0, 1.0)]:
                moved = int(np.busday_offset(report.day, slip, "forward").astype(int)) if slip else day
                days += [moved + delay for delay in delays]
                chances += [chance / 2, chance / 2]
        order = np.argsort(days)
        stated_days = np.sort(np.array(stated, np.int64))
        clear = _clear(stated_days[::2]) if earnings != () else (np.array([-np.inf]), np.array([np.inf]))
        totals = np.append(0, np.cumsum(np.array(chances)[order]))
        return cls(stated_days, np.array(days, np.int64)[order], totals, *clear)

    def chance(self, start: Ints, end: Ints) -> Floats:
        """That a reaction falls in the span."""
        first, last = (self._chances[self._days.searchsorted(day, "right")] for day in (start, end))
        chance: Floats = np.minimum(last - first, 1)
        return chance

    def inside(self, start: Ints, end: Ints) -> NDArray[np.bool_]:
        """Whether one does, or may for want of its hour, taking an estimated date at its word."""
        return np.asarray(self._stated.searchsorted(end, "right") > self._stated.searchsorted(start, "right"))

    def known(self, start: Ints, end: Ints) -> NDArray[np.bool_]:
        """Whether the dates settle that."""
        stretch = self._clear_from.searchsorted(start, "right") - 1
        return np.asarray(self.inside(start, end) | (end <= self._clear_to[stretch]))


def _clear(days: Ints) -> tuple[Floats, Floats]:
    waits = np.diff(days)
    half_yearly = len(waits) >= 3 and np.count_nonzero(waits > _QUARTERLY) > len(waits) / 2
    breaks = np.flatnonzero(waits > (_HALF_YEARLY if half_yearly else _QUARTERLY))
    firsts, lasts = np.append(days[:1], days[breaks + 1]), np.append(days[breaks], days[-1:])
    return np.append(-np.inf, firsts - _CLEAR_BEFORE), np.append(-np.inf, lasts + _CLEAR_AFTER)


def echoes(days: Ints, surge: Floats, start: Ints, end: Ints) -> list[Floats]:
    """Five signs that a report falls in each span, since companies report at the same point of each quarter.

    The latest bar that any reads is seven weeks before `end`, and so before any forecast of that day.
    """
    first = days[0] - ECHO_DAYS
    odds = np.zeros(max(end.max(), days[-1]) + _SEASON - first + 1)
    odds[days - first] = surge
    chance = odds / (np.convolve(odds, np.ones(2 * _RIVALS + 1), "same") + 0.1)
    year, quarters, years = (
        np.sum([weight * chance[ECHO_DAYS - lag : -lag] for lag, weight in lags.items()], axis=0)
        for lags in _ECHOES
    )
    season = np.convolve(year + quarters + years, np.full(2 * _SEASON + 1, 1 / (2 * _SEASON + 1)))[_SEASON:]
    agreement = np.sqrt(year * quarters + year * years + quarters * years)
    totals = [np.cumsum(sign) for sign in (year, quarters, years, agreement, season)]
    return [total[end - days[0]] - total[start - days[0]] for total in totals]
