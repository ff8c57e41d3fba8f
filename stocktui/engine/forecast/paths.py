"""Prices that may follow a forecast: random walks of its width, with their gaps, highs and lows.

The random numbers are fixed, so the same forecast always gives the same paths.
docs/research/live-accuracy.md says how the constants were fitted, and how the chances held.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.forecast.result import Forecast
from stocktui.engine.forecast.trading_period import TradingPeriod

Singles = NDArray[np.float32]

COUNT = 16_384  # A chance from so many is good to about a third of a point.
_FIRST_LEGS = 6  # The first session is cut finest, since near levels are often both reached in it.
_PATH_SPREAD, _DAY_SPREAD = 0.2, 0.12  # Of the log of volatility: among paths, and among one path's days.
_NIGHT_DEGREES, _NIGHT_SCALE = 4, 0.68  # Student's t for an ordinary gap,
_REPORT_DEGREES, _REPORT_SCALE = 6, 0.83  # and for a report's.
_MEAN_BEND = 1.36  # Of sqrt(1 + z * z), so that skewing a walk does not move its mean.


@dataclass(frozen=True, eq=False)
class Paths:
    """Log returns from the forecast's price, shaped (leg, path). A leg is a session, or a part of one."""

    periods: list[TradingPeriod]  # That each leg is in.
    opens: Singles
    highs: Singles
    lows: Singles

    def legs(self, horizon: int) -> int:
        """How many legs there are up to a horizon's close."""
        return sum(period.bar <= horizon for period in self.periods)


@lru_cache(2)  # Nudging a stop asks for the same paths again.
def simulate(forecast: Forecast, horizon: int) -> Paths:
    """The paths up to a horizon's close. Those of a longer one begin in the same way."""
    periods, bars = [], []
    walk, spent = np.zeros(COUNT, np.float32), 0.0

    def skewed(values: Singles) -> Singles:
        """The log returns, bent so that they fall faster than they rise, as shares do."""
        bend: Singles = np.sqrt(values * values + np.float32(spent)) - np.float32(_MEAN_BEND * spent**0.5)
        return values - np.float32(forecast.skew) * bend

    for day, period in enumerate(each for each in forecast.periods if each.bar <= horizon):
        volatility, night, report = _day_draws(day)
        walk = walk + math.sqrt(period.night) * night + math.sqrt(period.report) * report
        spent += period.night + period.report
        parts = max(_FIRST_LEGS // (day + 1), 1)
        drift = forecast.drift * (period.night + period.session) / math.sqrt(period.usual or 1) / parts
        size = math.sqrt(period.session / parts) * volatility
        for part in range(parts):
            shock, over, under = _leg_draws(day, part)
            opened, move = skewed(walk), size * shock + drift
            spent += period.session / parts
            # The highest and the lowest point of a Brownian bridge between the leg's two ends.
            middle, squared, variance = walk + move / 2, move * move, size * size
            high = skewed(middle + np.sqrt(squared + variance * over) / 2)
            low = skewed(middle - np.sqrt(squared + variance * under) / 2)
            bars.append((opened, np.maximum(high, opened), np.minimum(low, opened)))
            periods.append(period)
            walk = walk + move
    opens, highs, lows = (np.array(part) for part in zip(*bars, strict=True))
    return Paths(periods, opens, highs, lows)


@lru_cache(32)
def _day_draws(day: int) -> tuple[Singles, Singles, Singles]:
    """Each path's volatility on a day, its overnight gap, and its gap on a report."""
    random, half = np.random.default_rng([0, day]), COUNT // 2
    of_path = np.random.default_rng(1).standard_normal(half)
    volatility = np.exp(_PATH_SPREAD * of_path + _DAY_SPREAD * random.standard_normal(half))
    night = _NIGHT_SCALE * volatility * random.standard_t(_NIGHT_DEGREES, half)
    report = _REPORT_SCALE * random.standard_t(_REPORT_DEGREES, half)
    return _joined(volatility, volatility), _joined(night, -night), _joined(report, -report)


@lru_cache(32)
def _leg_draws(day: int, part: int) -> tuple[Singles, Singles, Singles]:
    random, half = np.random.default_rng([2, day, part]), COUNT // 2
    shock, (over, under) = random.standard_normal(half), random.exponential(2, (2, half))
    return _joined(shock, -shock), _joined(over, under), _joined(under, over)


def _joined(first: NDArray[np.floating], mirrored: NDArray[np.floating]) -> Singles:
    """Draws followed by their mirror images, so that the random numbers favour neither side."""
    return np.concatenate([first, mirrored], dtype=np.float32)
