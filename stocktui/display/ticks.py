"""Round places along an axis, and what to write there."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from stocktui.engine.market.bars import Times

Tick = tuple[float, str]

# From coarse to fine: numpy's unit, how many of it make a step, and the label.
_STEPS = [
    *(("Y", years, "%Y") for years in (20, 10, 5, 2, 1)),
    *(("M", months, "%b") for months in (6, 3, 2, 1)),
    *(("D", days, "%b %-d") for days in (14, 7, 1)),
    *(("m", minutes, "%H:%M") for minutes in (360, 120, 60, 30, 15, 5, 1)),
    *(("s", seconds, "%H:%M:%S") for seconds in (15, 5)),
]


def numbers(low: float, high: float, most: int, write: Callable[[float], str] | None = None) -> list[Tick]:
    """Multiples of 1, 2, 2.5 or 5 times a power of ten."""
    least = (high - low) / max(most, 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(step for step in (power * factor for factor in (1, 2, 2.5, 5, 10)) if step >= least)
    places = len(f"{step:.15f}".rstrip("0").partition(".")[2]) if step < 10 else 0
    values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(values) < 2:  # One tick gives no scale.
        return numbers(low, high, most + 1, write)
    return [(value, write(value) if write else f"{value:z,.{places}f}") for value in values]


def logarithmic(low: float, high: float, most: int) -> list[Tick]:
    if high / low < 8:
        return numbers(low, high, most)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        values = [
            value for power in powers for factor in factors if low <= (value := factor * 10.0**power) <= high
        ]
        if len(values) <= most:
            break
    return [(value, f"{value:,.{max(-math.floor(math.log10(value)), 0)}f}") for value in values]


def dates(times: Times, most: int) -> list[Tick]:
    """Ticks on the bars that begin a year, a month, a day or an hour: as fine as fits.

    The axis counts bars, so that nights and weekends leave no gaps.
    """
    best: list[Tick] = []
    for unit, size, pattern in _STEPS:
        # Weeks begin on Monday, and 1970 began on a Thursday.
        steps = (times.astype(f"M8[{unit}]").astype(np.int64) + 3 * (unit == "D")) // size
        starts = np.flatnonzero(np.diff(steps)) + 1
        if len(starts) > most:
            break
        if len(starts) > len(best):
            best = [
                (float(start), _label(times, before, start, pattern))
                for before, start in pairwise([0, *starts])
            ]
    return best


def _label(times: Times, before: int, index: int, pattern: str) -> str:
    earlier, moment = (times[i].astype("M8[s]").item() for i in (before, index))
    if pattern == "%b" and moment.year != earlier.year:
        pattern = "%Y"
    elif pattern.startswith("%H") and moment.date() != earlier.date():
        pattern = "%b %-d"
    return format(moment, pattern.replace("%-d", str(moment.day)))
