"""What every model and baseline yields. Free of numpy, so that the first paint can show stored ones."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from stocktui.engine.forecast.trading_period import TradingPeriod
from stocktui.engine.market.earnings import Report

DEFAULT = "quantile-lstm"
BASELINES = ("no-change", "ewma", "garch", "arima")
TIME_OF_DAY = "time-of-day"  # The default for intraday bars.
BUILT_IN = (DEFAULT, *BASELINES, TIME_OF_DAY)
HEADLINE_HORIZONS = (1, 5, 20)
LEVELS = (0.025, 0.05, 0.10, 0.25, 0.50, 0.75, 0.90, 0.95, 0.975)
LEVEL_NAMES = ("q025", "q05", "q10", "q25", "q50", "q75", "q90", "q95", "q975")
# A normal distribution's quantiles at LEVELS.
Z_SCORES = (-1.959964, -1.644854, -1.281552, -0.67449, 0.0, 0.67449, 1.281552, 1.644854, 1.959964)
MEDIAN = LEVELS.index(0.5)
BOUNDS = {50: (3, 5), 80: (2, 6), 90: (1, 7), 95: (0, 8)}  # Each central range, as places in LEVELS.


@dataclass(frozen=True)
class Step:
    """The forecast for one horizon."""

    horizon: int  # Bars to close after the forecast's `price_time`.
    target: date
    prices: tuple[float, ...]  # One for each of LEVELS.
    p_up: float  # Of ending above the forecast's `close`.
    earnings: bool | None  # Whether a report falls inside the horizon; None if the dates are not known.
    model: str = ""  # Another than the forecast's own where that one lacks this horizon.

    @property
    def median(self) -> float:
        return self.prices[MEDIAN]

    @property
    def deviation(self) -> float:
        """The standard deviation of a normal log return with as wide an 80% range."""
        low, high = BOUNDS[80]
        return math.log(self.prices[high] / self.prices[low]) / (Z_SCORES[high] - Z_SCORES[low])

    def range(self, percent: int) -> tuple[float, float]:
        """The central range that should hold `percent` of closes: 50, 80, 90 or 95."""
        low, high = BOUNDS[percent]
        return self.prices[low], self.prices[high]


@dataclass(frozen=True)
class Forecast:
    """A model's ranges from a bar's close or, if it is `live`, from a later price."""

    symbol: str
    model: str
    as_of: date  # The last bar that the model saw.
    close: float
    price: float  # That the steps start from: `close`, unless it is `live`.
    price_time: datetime
    steps: tuple[Step, ...]  # Shortest horizon first.
    in_sample: bool  # The model was trained on this bar or later ones.
    edge: bool = False  # The model's record on direction beats the base rate by more than noise.
    notes: tuple[str, ...] = ()
    report: Report | None = None  # The first inside any of the horizons.
    periods: tuple[TradingPeriod, ...] = ()  # From `price_time` to a few bars past the longest horizon.
    skew: float = 0.0  # How much faster its paths fall than they rise,
    drift: float = 0.0  # and their mean move in a day, in that day's deviations.
    live: bool = False
    why_not_live: str = ""  # If there is a later price, and it could not be used.

    @property
    def lean(self) -> str:
        """The next bar's call: bullish, bearish, or no edge if the chance of a rise is only a base rate."""
        return _lean(self.edge, self.steps[0])

    def summary(self, last: Step | None) -> "ForecastSummary":
        """What a watchlist shows of it. `last` is the range that was forecast for its own last bar."""
        first, periods = self.steps[0], self.periods[:2]
        return ForecastSummary(self.symbol, self.as_of, self.close, first, last, self.edge, periods)

    def model_at(self, horizon: int) -> str:
        return next((step.model for step in self.steps if step.horizon == horizon), self.model)


@dataclass(frozen=True)
class ForecastSummary:
    """As much of a symbol's forecast at the last close as a watchlist shows."""

    symbol: str
    as_of: date
    close: float
    next: Step
    last: Step | None  # The range for `as_of` itself, as forecast from the bar before.
    edge: bool
    periods: tuple[TradingPeriod, ...] = ()  # Two, since a bar comes only some minutes after its close.

    @property
    def lean(self) -> str:
        return _lean(self.edge, self.next)

    def on(self, day: date) -> Step | None:
        """The next-day range that was forecast for a session, to place that session's move in."""
        return next((step for step in (self.next, self.last) if step and step.target == day), None)


@dataclass(frozen=True)
class HitRate:
    """How often a next-day 80% range held."""

    share: float
    days: int
    since: date | None  # The first of them, if the model had no forecast for some day after it.


@dataclass(frozen=True)
class ReportRecord:
    """How often a model's 80% range held over one company's latest earnings reports."""

    model: str
    held: int
    reports: int
    widens: bool = True  # The model widens its range for a report.


POOLED_REPORTS = ReportRecord(DEFAULT, 2_459, 3_220)
"""The same for all companies, from benchmarks/accuracy.py. A dozen reports alone say little."""


def chance_above(prices: Sequence[float], price: float) -> float:
    """The chance of ending above a price, by a step's `prices`. It is normal between two of them.

    Past the outer ones the model says nothing, and the chance halves over each step as wide as the last.
    """
    place = bisect_left(prices, price)
    upper = min(max(place, 1), len(prices) - 1)
    low, high = prices[upper - 1], prices[upper]
    passed = (math.log(price) - math.log(low)) / max(math.log(high / low), 1e-15)
    if place == 0:
        return round(1 - LEVELS[0] * math.exp2(min(passed, 0)), 6)
    if place == len(prices):
        return round(LEVELS[0] * math.exp2(min(1 - passed, 0)), 6)
    score = Z_SCORES[upper - 1] + passed * (Z_SCORES[upper] - Z_SCORES[upper - 1])
    return round(math.erfc(score / math.sqrt(2)) / 2, 6)


def _lean(edge: bool, step: Step) -> str:
    return "no edge" if not edge else "bullish" if step.p_up > 0.5 else "bearish"
