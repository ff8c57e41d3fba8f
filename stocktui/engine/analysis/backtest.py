"""What acting on a signal would have made, beside buying and holding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from stocktui.engine.forecast.result import MEDIAN
from stocktui.engine.forecast.score_rows import NOISE
from stocktui.engine.forecast.scores import p_value
from stocktui.engine.market.bars import Bars, Floats, Ints, Times, as_dates
from stocktui.errors import StocktuiError

Flags = NDArray[np.bool_]
USUAL_COST = 0.05  # Per cent a side.
SURVIVORS = (
    "Today's lists hold only survivors: companies that failed or were dropped are missing, "
    "which flatters any past return."
)


class BacktestTrade(msgspec.Struct, frozen=True, gc=False):
    """One purchase and its sale. The prices are before costs; the return is after them, with dividends."""

    symbol: str
    entry_date: date
    entry_price: float
    exit_date: date
    exit_price: float
    bars: int
    return_pct: float
    still_open: bool  # It is valued at the last close.


@dataclass(frozen=True, eq=False)
class Backtest:
    """One symbol's test. `equity` and `hold` are what 1 was worth at each close."""

    symbol: str
    intraday: bool
    times: Times
    equity: Floats
    hold: Floats
    entries: Ints  # The bar at whose open each trade began,
    exits: Ints  # and that at whose open it ended, or one past the last.
    prices: Floats  # Shaped (2, trade): those of the entries and of the exits.
    dividends: bool  # Any are known in the period.
    opens_known: bool  # If not, some fills were at the next close.

    @property
    def total_return(self) -> float:
        return 100 * float(self.equity[-1] - 1)

    @property
    def hold_return(self) -> float:
        return 100 * float(self.hold[-1] - 1)

    @property
    def exposure(self) -> float:
        """The per cent of the bars at whose close it was invested."""
        return 100 * float((self.exits - self.entries).sum()) / len(self.times)

    @property
    def trade_returns(self) -> Floats:
        """Each trade's return after costs, in per cent."""
        return 100 * (self.equity[self._last_bars] / self.equity[self.entries - 1] - 1)

    @property
    def advantage(self) -> Floats:
        """The log return over that of holding, on each bar after the first."""
        return np.diff(np.log(self.equity / self.hold))

    @property
    def _last_bars(self) -> Ints:
        return np.minimum(self.exits, len(self.times) - 1)

    def trades(self) -> list[BacktestTrade]:
        entered, left = (as_dates(self.times[at], self.intraday) for at in (self.entries, self._last_bars))
        bought, sold = self.prices.tolist()
        figures = (self.exits - self.entries, self.trade_returns, self.exits == len(self.times))
        columns = zip(entered, bought, left, sold, *(each.tolist() for each in figures), strict=True)
        return [BacktestTrade(self.symbol, *values) for values in columns]


def simulate(bars: Bars, wanted: Flags, cost: float = USUAL_COST) -> Backtest:
    """Holds all the equity, from the next open, after each close at which it is `wanted`. It starts flat.

    Holding is the same with every close wanted. A dividend goes to whoever held overnight, and is put back.
    """
    if len(bars) < 2:
        raise StocktuiError(f"{bars.symbol}: a backtest needs two finished bars, and has {len(bars)}")
    close, dividend, opened = (np.ascontiguousarray(each) for each in (bars.close, bars.dividend, bars.open))
    fill = np.where(np.isnan(opened), close, opened)
    if np.ptp(bars.segment):
        raise StocktuiError(f"{bars.symbol}: a backtest needs one unbroken series, and this is in pieces")
    if (worthless := np.flatnonzero(np.minimum(close, fill) <= 0)).size:
        raise StocktuiError(f"{bars.symbol}: its price was 0 or less on {bars.when(worthless[-1])}")
    # Each bar's growth, by whether it is held before its open and after it.
    bought = close[1:] / (fill[1:] * (1 + cost / 100))
    kept = (close[1:] + dividend[1:]) / close[:-1]
    sold = (fill[1:] * (1 - cost / 100) + dividend[1:]) / close[:-1]
    held = np.append(False, wanted[:-1])
    before, after = held[:-1], held[1:]
    growth = np.where(after, np.where(before, kept, bought), np.where(before, sold, 1))
    entries, exits = (np.flatnonzero(held != np.append(after, False)) + 1).reshape(-1, 2).T
    return Backtest(
        bars.symbol,
        bars.intraday,
        bars.time.copy(),  # A view would keep every bar in memory.
        np.cumprod(np.append(1, growth)),
        np.cumprod(np.concatenate([[1], bought[:1], kept[1:]])),
        entries,
        exits,
        np.array([fill[entries], np.append(fill, close[-1])[exits]]),
        bool(dividend[2:].any()),
        not np.isnan(opened[1:]).any(),
    )


def simulate_calls(bars: Bars, origins: Ints, quantiles: Floats, cost: float = USUAL_COST) -> Backtest:
    """Holds while a model calls a rise: its median is above the close, at the first horizon given."""
    wanted = np.zeros(len(bars), bool)
    wanted[origins] = quantiles[:, 0, MEDIAN] > 0
    return simulate(bars[origins[0] :], wanted[origins[0] :], cost)


def until(enter: Flags, leave: Flags) -> Flags:
    """True from each bar of `enter` until the next of `leave`, which wins where both hold."""
    places = np.arange(len(enter))
    last_in, last_out = (np.maximum.accumulate(np.where(each, places, -1)) for each in (enter, leave))
    return last_in > last_out


def drawdown(equity: Floats) -> Floats:
    """How far each close is below the highest so far, in per cent: 0 or less."""
    return 100 * (equity / np.maximum.accumulate(equity) - 1)


def verdict(advantage: Floats) -> tuple[float | None, str]:
    """The chance of a lead over holding, or a lag, this large by noise alone, and that in words."""
    if not (abs(advantage) > 1e-12).any():
        return 1.0, "the same as holding"
    if (chance := p_value(advantage, 1)) is None:
        return None, "too few bars to tell it from holding"
    if chance >= NOISE:
        return chance, "within noise of holding"
    return chance, f"{'better' if advantage.sum() > 0 else 'worse'} than holding"


def money_line(bars: Bars, origins: Ints, quantiles: Floats) -> str:
    """Whether a new model's calls would have made money on its test bars, which are `origins`."""
    question = "Would it have made money on the test days?"
    if not len(origins):
        return f"{question} Not known: none were kept."
    try:
        test = simulate_calls(bars, origins, quantiles)
    except StocktuiError as error:
        return f"{question} Not known: {str(error).removeprefix(f'{bars.symbol}: ')}."
    count, holding = len(test.entries), f"holding made {test.hold_return:+,.1f}%"
    if not count:
        return f"{question} No: it never called a rise, and {holding}."
    return (
        f"{question} {'Yes' if test.total_return > 0 else 'No'}: {test.total_return:+,.1f}% after costs in "
        f"{count:,} trade{'s' if count > 1 else ''}, where {holding}; {verdict(test.advantage)[1]}."
    )


def overall(tests: Sequence[Backtest]) -> str:
    """One verdict for several symbols, on their mean lead at each time, since they move together."""
    _, place = np.unique(np.concatenate([test.times[1:] for test in tests]), return_inverse=True)
    leads = np.bincount(place, np.concatenate([test.advantage for test in tests])) / np.bincount(place)
    ahead = sum(t.total_return > t.hold_return and not math.isclose(t.equity[-1], t.hold[-1]) for t in tests)
    return f"Ahead of holding on {ahead:,} of {len(tests):,} symbols. Taken together: {verdict(leads)[1]}."
