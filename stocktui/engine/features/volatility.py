"""How far a price has been moving, bar by bar. Every figure is free of the price's scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.market.bars import Bars, Floats

_STILL = 1e-6  # Stands for no movement at all, where a figure is divided by it.


class Rolling:
    """Weighted means of one series over its latest bars. NaN counts for nothing."""

    def __init__(self, values: Floats, weights: Floats | NDArray[np.bool_] | float = 1.0) -> None:
        known = np.isfinite(values)
        self._totals = np.cumsum(np.where(known, values * weights, 0))
        self._counts = np.cumsum(known * weights)

    def mean(self, bars: int, prior: Floats | float = 0.0, trust: float = 1e-6) -> Floats:
        """`prior` joins in as `trust` more bars, so it is also the mean of none."""
        return (_latest(self._totals, bars) + trust * prior) / (self.count(bars) + trust)

    def count(self, bars: int) -> Floats:
        return _latest(self._counts, bars)


@dataclass(frozen=True)
class Volatility:
    """Sizes are in log returns, and NaN where the bars do not tell."""

    move: Floats  # From close to close, signed.
    gap: Floats  # From the last close to the open, signed.
    span: Floats  # From low to high.
    size: Floats  # The move and the true range together, which is far less noisy than the move alone.
    usual: Floats  # The mean size of late: the unit of the model's inputs and of its forecast.
    volume: Floats  # The log of its ratio to the month before.
    surge: Floats  # The odds that a bar is the reaction to a report, going by its gap, span and volume.
    weekend: Floats  # The size of a Saturday's or Sunday's move, where a weekday's is 1.

    @classmethod
    def of(cls, bars: Bars) -> "Volatility":
        move, close = returns.past(bars), returns.log(bars.close)
        before = close - move
        high, low = np.maximum(returns.log(bars.high), close), np.minimum(returns.log(bars.low), close)
        span = np.where(high > low, high - low, np.nan)
        gap = np.where(span > 0, np.clip(returns.log(bars.open), low, high) - before, np.nan)
        true_range = np.where(span > 0, np.maximum(high, before) - np.minimum(low, before), np.nan)
        traded = returns.log(bars.volume)
        # A market that is open at weekends is quieter then. Those bars are restated as weekdays.
        weekend, rest = np.ones(len(bars)), ~np.is_busday(bars.days)
        if rest.any():
            on_weekdays, at_weekends = (Rolling(abs(move), days) for days in (~rest, rest))
            weekday = on_weekdays.mean(250) + _STILL
            weekend = np.clip(at_weekends.mean(250, weekday, 10) / weekday, 0.3, 1.5)
            pace = np.where(rest, weekend, 1)
            move, gap, span, true_range = move / pace, gap / pace, span / pace, true_range / pace
            traded -= np.log(pace)
        # Markets differ in how much of a day's range lasts to the close, so each is held to its own ratio.
        lasting = Rolling(abs(move) + 0 * true_range).mean(250) / (Rolling(true_range).mean(250) + _STILL)
        size = np.where(span > 0, 0.25 * abs(move) + 0.75 * lasting * true_range, abs(move))
        sizes = Rolling(size)
        usual = 0.2 * sizes.mean(5) + 0.3 * sizes.mean(21) + 0.3 * sizes.mean(63) + 0.2 * sizes.mean(250)

        volume = traded - _before(Rolling(traded).mean(21, prior=traded))
        normal = _before(Rolling(np.fmax(true_range, abs(move))).mean(21)) + _STILL
        # A logistic fit to the earnings dates of 2008 to 2018, among the symbols that the model trains on.
        odds = (
            1.75 * np.where(np.isfinite(volume), volume, 0)
            + 1.6 * np.log(np.where(np.isfinite(gap), abs(gap), abs(move) / 2) / normal + 0.3)
            + 1.8 * np.log(np.where(span > 0, span, abs(move)) / normal + 0.3)
            - 4.75
        )
        surge = np.where(np.isfinite(odds), np.exp(np.minimum(odds, 5)), 0)
        return cls(move, gap, span, size, np.maximum(usual, _STILL), volume, surge, weekend)


def _latest(totals: Floats, bars: int) -> Floats:
    sums = totals.copy()
    sums[bars:] -= totals[:-bars]
    return sums


def _before(values: Floats) -> Floats:
    return np.concatenate([[np.nan], values[:-1]])
