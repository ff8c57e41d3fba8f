"""Returns, risk and correlations over a period. Returns include dividends; series meet by date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations_with_replacement
from typing import Literal

import msgspec
import numpy as np

from stocktui.engine.analysis.periods import first_day
from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.quote import LONGEST_HOLIDAY
from stocktui.errors import StocktuiError

SummaryColumn = Literal[
    "symbol", "total_return", "mean_return", "risk", "skew", "kurtosis", "best", "worst", "drawdown", "days"
]
_FEWEST = 5  # Days, alone or in common.


@dataclass(frozen=True, eq=False)
class ReturnSeries:
    """A symbol's daily closes over a period, and what holding it earned."""

    symbol: str
    days: Times
    close: Floats
    wealth: Floats  # What 1 became, with dividends put back in.
    old: bool = False  # It ends well before the period was meant to.
    short: bool = False  # It starts after the period does.

    @property
    def returns(self) -> Floats:
        """The daily returns, from the second day on."""
        return self.wealth[1:] / self.wealth[:-1] - 1


class ReturnSummary(msgspec.Struct, frozen=True):
    """The statistics of one symbol's daily returns over a period. Returns are in per cent."""

    symbol: str
    first: date
    last: date
    days: int
    total_return: float
    expected_return: float  # Another name for `mean_return`.
    risk: float  # The standard deviation, over a year.
    skew: float | None
    kurtosis: float | None  # In excess of a normal distribution's.
    best: float
    worst: float
    drawdown: float
    old: bool  # Its last bar is over ten days before today, or before the end that was asked for.
    short: bool  # Its bars do not reach back to the period's start.
    mean_return: float  # The mean daily return, times the series' days in a year.


@dataclass(frozen=True, eq=False)
class Regression:
    """Two series on the days that both traded, with the regression of `y` on `x`."""

    x: Floats
    y: Floats
    slope: float
    intercept: float
    correlation: float


@dataclass(frozen=True, eq=False)
class Histogram:
    """How daily returns are distributed, sampled at several places across each bin."""

    summary: ReturnSummary
    returns: Floats  # Per cent.
    days: Floats  # The count of the bin at each of those returns,
    density: Floats  # and a smooth estimate on the same scale.


def series(
    bars: Bars,
    period: str = "MAX",
    start: date | None = None,
    end: date | None = None,
    today: date | None = None,
) -> ReturnSeries:
    """The series from `start`, or of a period that is counted back from the last bar by the calendar.

    A period starts from the close on or before its first day. A price of 0 or less is stepped over.
    """
    bars = bars.finished().between(end=end)
    bars = bars if (bars.close > 0).all() else bars[bars.close > 0]
    short = False
    if len(bars) and start:
        bars, short = bars.between(start), bars.when(0) > start + LONGEST_HOLIDAY
    elif len(bars) and (first := first_day(period, bars.when(-1))):
        until_start = len(bars.between(end=first))
        bars, short = bars[max(until_start - 1, 0) :], not until_start
    if len(bars) < _FEWEST:
        raise StocktuiError(f"{bars.symbol}: {len(bars)} daily bars in that period, and {_FEWEST} are needed")
    growth = (bars.close[1:] + bars.dividend[1:]) / bars.close[:-1]
    old = today is not None and bars.when(-1) < min(end or today, today) - LONGEST_HOLIDAY
    return ReturnSeries(bars.symbol, bars.days, bars.close.copy(), np.append(1, growth).cumprod(), old, short)


def summary(of: ReturnSeries) -> ReturnSummary:
    returns = of.returns
    first, last = of.days[0].item(), of.days[-1].item()
    # Riyadh trades on Sundays, and still on five days of the week.
    by_weekday = np.bincount(of.days.astype(np.int64) % 7, minlength=7)
    a_year = 365 if by_weekday.min() > len(of.days) / 20 else 252
    spread = returns.std()
    scaled = (returns - returns.mean()) / (spread or 1)
    mean = 100 * a_year * float(returns.mean())
    return ReturnSummary(
        of.symbol,
        first,
        last,
        len(returns),
        total_return=100 * float(of.wealth[-1] - 1),
        expected_return=mean,
        risk=100 * a_year**0.5 * float(returns.std(ddof=1)),
        skew=float(np.mean(scaled**3)) if spread else None,
        kurtosis=float(np.mean(scaled**4) - 3) if spread else None,
        best=100 * float(returns.max()),
        worst=100 * float(returns.min()),
        drawdown=100 * float((of.wealth / np.maximum.accumulate(of.wealth)).min() - 1),
        old=of.old,
        short=of.short,
        mean_return=mean,
    )


def histogram(of: ReturnSeries, most_bins: int) -> Histogram:
    values = 100 * of.returns
    counts, edges = np.histogram(values, min(max(int(1.5 * len(values) ** 0.5), 5), max(most_bins, 5)))
    at = np.linspace(edges[0], edges[-1], 4 * most_bins + 8)
    heights = counts[np.minimum(np.searchsorted(edges, at, side="right") - 1, len(counts) - 1)]
    width = (values.std() or 1) * len(values) ** -0.2  # Scott's bandwidth, for a Gaussian kernel.
    density = np.exp(-0.5 * ((at[:, None] - values) / width) ** 2).sum(axis=1) / (width * (2 * np.pi) ** 0.5)
    return Histogram(summary(of), at, heights, density * (edges[1] - edges[0]))


def regression(first: ReturnSeries, second: ReturnSeries, prices: bool = False) -> Regression | None:
    """The regression of `second` on `first`. None if they have too few days in common, or one is flat."""
    x, y = _aligned([first], [second], prices)
    if len(x) < _FEWEST or not x.std() or not y.std():
        return None
    slope, intercept = np.polyfit(x[:, 0], y[:, 0], 1)
    return Regression(
        x[:, 0], y[:, 0], float(slope), float(intercept), float(np.corrcoef(x[:, 0], y[:, 0])[0, 1])
    )


def correlations(every: Sequence[ReturnSeries], prices: bool = False) -> Floats:
    """Each pair on the days that both traded. NaN where `regression` is None."""
    alike: dict[bytes, list[int]] = {}  # Those with the same days are done in one step.
    for index, each in enumerate(every):
        alike.setdefault(each.days.tobytes(), []).append(index)
    matrix = np.full((len(every), len(every)), np.nan)
    for rows, columns in combinations_with_replacement(alike.values(), 2):
        x, y = _aligned([every[i] for i in rows], [every[i] for i in columns], prices)
        if len(x) >= _FEWEST:
            with np.errstate(invalid="ignore"):
                x, y = ((side - side.mean(axis=0)) / side.std(axis=0) for side in (x, y))
            block = np.clip(x.T @ y / len(x), -1, 1)
            matrix[np.ix_(rows, columns)], matrix[np.ix_(columns, rows)] = block, block.T
    return matrix


def _aligned(left: Sequence[ReturnSeries], right: Sequence[ReturnSeries], prices: bool) -> list[Floats]:
    """Each side's prices or returns on the days that both traded, a column for each series.

    A return runs from one shared day to the next, so both span the same time.
    """
    _, *shared = np.intersect1d(left[0].days, right[0].days, assume_unique=True, return_indices=True)
    sides = [
        np.column_stack([(each.close if prices else each.wealth)[days] for each in side])
        for side, days in zip((left, right), shared, strict=True)
    ]
    return sides if prices else [100 * (side[1:] / side[:-1] - 1) for side in sides]
