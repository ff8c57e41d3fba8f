"""Returns, risk and correlations over a period. Returns include dividends; series meet by date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations_with_replacement

import numpy as np

from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.errors import StocktuiError

PERIODS = {"1M": 31, "3M": 92, "6M": 183, "1Y": 366, "3Y": 1096, "5Y": 1827, "MAX": None}  # Days.
_FEWEST = 5  # Days, alone or in common.


@dataclass(frozen=True, eq=False)
class Series:
    symbol: str
    days: Times
    close: Floats
    wealth: Floats  # What 1 became, with dividends put back in.

    @property
    def returns(self) -> Floats:
        """Daily, from the second day on."""
        return self.wealth[1:] / self.wealth[:-1] - 1


@dataclass(frozen=True)
class Summary:
    """Returns are in per cent."""

    symbol: str
    first: date
    last: date
    days: int
    total_return: float
    expected_return: float  # The mean daily return, times the series' days in a year.
    risk: float  # The standard deviation, over a year.
    skew: float | None
    kurtosis: float | None  # In excess of a normal distribution's.
    best: float
    worst: float
    drawdown: float


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series on the days that both traded, with the regression of `y` on `x`."""

    x: Floats
    y: Floats
    slope: float
    intercept: float
    correlation: float


def series(bars: Bars, period: str = "MAX", start: date | None = None, end: date | None = None) -> Series:
    """A period counts back from the last bar. A price at or below zero has no return, and is stepped over."""
    bars = bars.finished().between(end=end)
    if len(bars) and not start and (days := PERIODS[period]):
        start = bars.when(-1) - timedelta(days)
    bars = bars.between(start)
    bars = bars[bars.close > 0]
    if len(bars) < _FEWEST:
        raise StocktuiError(f"{bars.symbol}: {len(bars)} daily bars in that period, and {_FEWEST} are needed")
    growth = (bars.close[1:] + bars.dividend[1:]) / bars.close[:-1]
    return Series(bars.symbol, bars.days, bars.close.copy(), np.append(1, growth).cumprod())


def summary(of: Series) -> Summary:
    returns = of.returns
    first, last = of.days[0].item(), of.days[-1].item()
    a_year = 365 if np.mean(~np.is_busday(of.days)) > 0.15 else 252
    spread = returns.std()
    scaled = (returns - returns.mean()) / (spread or 1)
    return Summary(
        of.symbol,
        first,
        last,
        len(returns),
        total_return=100 * float(of.wealth[-1] - 1),
        expected_return=100 * a_year * float(returns.mean()),
        risk=100 * a_year**0.5 * float(returns.std(ddof=1)),
        skew=float(np.mean(scaled**3)) if spread else None,
        kurtosis=float(np.mean(scaled**4) - 3) if spread else None,
        best=100 * float(returns.max()),
        worst=100 * float(returns.min()),
        drawdown=100 * float((of.wealth / np.maximum.accumulate(of.wealth)).min() - 1),
    )


def density(values: Floats, at: Floats) -> Floats:
    """A Gaussian kernel estimate, with Scott's bandwidth."""
    width = (values.std() or 1) * len(values) ** -0.2
    return np.asarray(
        np.exp(-0.5 * ((at[:, None] - values) / width) ** 2).mean(axis=1) / (width * (2 * np.pi) ** 0.5)
    )


def pair(first: Series, second: Series, prices: bool = False) -> Pair | None:
    """None if they have too few days in common, or one does not move."""
    x, y = _aligned([first], [second], prices)
    if len(x) < _FEWEST or not x.std() or not y.std():
        return None
    slope, intercept = np.polyfit(x[:, 0], y[:, 0], 1)
    return Pair(x[:, 0], y[:, 0], float(slope), float(intercept), float(np.corrcoef(x[:, 0], y[:, 0])[0, 1]))


def correlations(every: Sequence[Series], prices: bool = False) -> Floats:
    """Each pair on the days that both traded. NaN where `pair` is None."""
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


def _aligned(left: Sequence[Series], right: Sequence[Series], prices: bool) -> list[Floats]:
    """A column a series. A return runs from one shared day to the next, so both span the same time."""
    _, *shared = np.intersect1d(left[0].days, right[0].days, assume_unique=True, return_indices=True)
    sides = [
        np.column_stack([(each.close if prices else each.wealth)[days] for each in side])
        for side, days in zip((left, right), shared, strict=True)
    ]
    return sides if prices else [100 * (side[1:] / side[:-1] - 1) for side in sides]
