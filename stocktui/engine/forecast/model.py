"""What a network and a baseline have in common."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Protocol

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars, Floats, Ints
from stocktui.errors import StocktuiError


class Model(Protocol):
    """Anything that forecasts quantiles: a saved network or a baseline."""

    @property
    def name(self) -> str: ...

    @property
    def cutoff(self) -> date | None:
        """The last day that its training or validation saw. None if it learns from each bar's own past."""

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        """The log returns from the close of each bar in `origins`, shaped (origin, horizon, LEVELS).

        A row depends on nothing after its origin but earnings dates, and is NaN where the model has no
        answer. Where it has none for any origin it raises StocktuiError with the reason.
        """


def first_after(bars: Bars, moment: date) -> int:
    """The index of the first bar after one that `Bars.when` gave as `moment`."""
    if isinstance(moment, datetime):
        return int(bars.time.searchsorted(np.datetime64(int(moment.timestamp()), "s"), "right"))
    return len(bars.between(end=moment))


def first_unseen(model: Model, bars: Bars) -> int:
    """The index of the first bar after the model's cut-off."""
    return first_after(bars, model.cutoff) if model.cutoff else 0


def no_range_error(name: str, bars: Bars, min_returns: int) -> StocktuiError:
    """The reason that a model which needs `min_returns` has no range for the last of `bars`."""
    if bars.close[-1] <= 0:
        reason = f"a range is a share of the close, which was {bars.close[-1]:g} on {bars.when(-1)}"
    elif (count := np.count_nonzero(bars.close > 0)) <= min_returns:
        reason = f"{name} needs {min_returns + 1} bars, and there are {count} up to {bars.when(-1)}"
    else:
        reason = f"the price has moved too seldom up to {bars.when(-1)} for {name} to give a range"
    return StocktuiError(f"{bars.symbol}: {reason}")
