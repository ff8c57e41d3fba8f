"""How far a price has been moving, bar by bar. Every figure is free of the price's scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.market.bars import Bars, Floats

_EPSILON = 1e-6  # Stands for no movement at all, where a figure is divided by it.


class Rolling:
    """Rolling weighted means of one series. They skip NaN."""

    def __init__(self, values: Floats, weights: Floats | NDArray[np.bool_] | float = 1.0) -> None:
        known = np.isfinite(values)
        self._totals = np.cumsum(np.where(known, values * weights, 0))
        self._counts = np.cumsum(known * weights)

    def mean(self, bars: int, prior: Floats | float = 0.0, prior_weight: float = 1e-6) -> Floats:
        """The mean of the last `bars`, with `prior` counted as `prior_weight` more bars."""
        return (_window_sums(self._totals, bars) + prior_weight * prior) / (self.count(bars) + prior_weight)

    def count(self, bars: int) -> Floats:
        return _window_sums(self._counts, bars)


@dataclass(frozen=True)
class Volatility:
    """The size of each bar's movement, in log returns. A figure is NaN where the bars do not give it."""

    move: Floats  # From close to close, signed.
    gap: Floats  # From the last close to the open, signed.
    high_low: Floats  # From low to high.
    size: Floats  # The move and the true range together, which is far less noisy than the move alone.
    typical_move: Floats  # The recent mean of `size`: the unit of the model's inputs and of its forecast.
    relative_volume: Floats  # The log of volume over its mean of the month before.
    surge_odds: Floats  # That the bar is a reaction to earnings, going by its gap, range and volume.
    weekend_ratio: Floats  # The size of a Saturday's or Sunday's move, where a weekday's is 1.

    @property
    def recent_move(self) -> Floats:
        """Like the typical move, but quicker to follow a change. NaN where the price has not moved lately."""
        sizes = Rolling(self.size)
        blend = 0.35 * sizes.mean(5) + 0.45 * sizes.mean(21) + 0.2 * sizes.mean(63)
        return np.where(blend > _EPSILON, blend, np.nan)

    @classmethod
    def of(cls, bars: Bars) -> "Volatility":
        move, close = returns.past(bars), returns.log(bars.close)
        last_close = close - move
        high, low = np.maximum(returns.log(bars.high), close), np.minimum(returns.log(bars.low), close)
        high_low = np.where(high > low, high - low, np.nan)
        gap = np.where(high_low > 0, np.clip(returns.log(bars.open), low, high) - last_close, np.nan)
        true_range = np.maximum(high, last_close) - np.minimum(low, last_close)
        true_range = np.where(high_low > 0, true_range, np.nan)
        log_volume = returns.log(bars.volume)
        # A market that is open at weekends is quieter then. Those bars are restated as weekdays.
        weekend_ratio, is_weekend = np.ones(len(bars)), ~np.is_busday(bars.days)
        if is_weekend.any():
            on_weekdays, at_weekends = (Rolling(abs(move), days) for days in (~is_weekend, is_weekend))
            weekday = on_weekdays.mean(250) + _EPSILON
            weekend_ratio = np.clip(at_weekends.mean(250, weekday, 10) / weekday, 0.3, 1.5)
            scale = np.where(is_weekend, weekend_ratio, 1)
            move, gap, high_low, true_range = move / scale, gap / scale, high_low / scale, true_range / scale
            log_volume -= np.log(scale)
        # Markets differ in how much of a day's range lasts to the close, so each is held to its own ratio.
        mean_range = Rolling(true_range).mean(250) + _EPSILON
        move_per_range = Rolling(abs(move) + 0 * true_range).mean(250) / mean_range
        size = np.where(high_low > 0, 0.25 * abs(move) + 0.75 * move_per_range * true_range, abs(move))
        sizes = Rolling(size)
        blend = 0.2 * sizes.mean(5) + 0.3 * sizes.mean(21) + 0.3 * sizes.mean(63) + 0.2 * sizes.mean(250)
        typical_move = np.maximum(blend, _EPSILON)

        relative_volume = log_volume - _lagged(Rolling(log_volume).mean(21, prior=log_volume))
        recent_range = _lagged(Rolling(np.fmax(true_range, abs(move))).mean(21)) + _EPSILON
        # A logistic fit to the earnings dates of 2008 to 2018, among the symbols that the model trains on.
        log_odds = (
            1.75 * np.where(np.isfinite(relative_volume), relative_volume, 0)
            + 1.6 * np.log(np.where(np.isfinite(gap), abs(gap), abs(move) / 2) / recent_range + 0.3)
            + 1.8 * np.log(np.where(high_low > 0, high_low, abs(move)) / recent_range + 0.3)
            - 4.75
        )
        surge_odds = np.where(np.isfinite(log_odds), np.exp(np.minimum(log_odds, 5)), 0)
        return cls(move, gap, high_low, size, typical_move, relative_volume, surge_odds, weekend_ratio)


def _window_sums(totals: Floats, bars: int) -> Floats:
    sums = totals.copy()
    sums[bars:] -= totals[:-bars]
    return sums


def _lagged(values: Floats) -> Floats:
    return np.concatenate([[np.nan], values[:-1]])
