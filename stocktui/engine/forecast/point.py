"""A saved model of one symbol's price or return, as every recipe but `quantile-lstm` makes."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import windows
from stocktui.engine.features.history import History
from stocktui.engine.features.scaling import Scaling
from stocktui.engine.forecast.network import Network
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import SavedModel
from stocktui.engine.market.bars import Bars, Floats, Ints
from stocktui.errors import StocktuiError

_MIN_PRICE = 1e-3  # As a share of the last close: a network can name a negative price.
_MAX_INPUT = 5  # Scaled. A VIX or a flood of news that training never saw must not throw the forecast.


class Encoding(windows.Features, frozen=True, kw_only=True):
    """How bars become a network's input, and its output becomes quantiles. It is the card's `details`."""

    window: int
    horizons: tuple[int, ...]
    input_scaling: Scaling
    target_scaling: Scaling
    trained_range: tuple[float, float]  # The lowest and highest close.
    # By horizon, how far each of LEVELS lies from the point, in `unit`s. None if the network gives them.
    errors: tuple[tuple[float, ...], ...] | None = None

    def rows(self, history: History) -> Floats:
        rows = self.input_scaling.apply(self.table(history))
        return np.clip(rows, -_MAX_INPUT, _MAX_INPUT) if self.by_volatility else rows

    def quantiles(self, outputs: NDArray[Any], bars: Bars, origins: Ints) -> Floats:
        """The log returns, shaped (origin, horizon, level), of outputs shaped (origin, level, horizon)."""
        values = self.target_scaling.undo(outputs.astype(float)).transpose(0, 2, 1)
        if self.target == "price":
            values = np.log(np.maximum(values / bars.close[origins, None, None], _MIN_PRICE))
        values = np.sort(values) if self.errors is None else values + np.array(self.errors)
        return values * self.unit(bars)[origins, None, None]

    def can_forecast(self, close: Floats) -> NDArray[np.bool_]:
        """Whether each close is one to forecast from. For price levels it must be in the trained range."""
        low, high = self.trained_range
        return (self.target == "return") | ((low <= close) & (close <= high))


class PointModel:
    """A saved point model, as a `Model`."""

    def __init__(self, saved: SavedModel) -> None:
        self.name = saved.card.name
        self.cutoff = saved.card.cutoff
        self.interval = saved.card.interval
        self._network = Network(saved.network)
        try:
            self.encoding = msgspec.convert(saved.card.details, Encoding)
        except msgspec.ValidationError:
            raise StocktuiError(f"the card of {self.name} is damaged") from None
        self.exogenous = self.encoding.exogenous

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        self._check(history, horizons)
        encoding, bars = self.encoding, history.bars
        rows = encoding.rows(history)
        complete = windows.complete(rows, bars, encoding.window)[origins]
        if not complete.any() and encoding.awaits_scores(history):
            raise StocktuiError(f"{bars.symbol}: {self.name} waits for its headlines to be scored")
        if not complete.any():
            needed = encoding.window + encoding.warm_up
            raise StocktuiError(f"{bars.symbol}: {self.name} needs {needed} bars in a row with every input")
        ready = complete & encoding.can_forecast(bars.close[origins])
        if not ready.any():
            (low, high), close = encoding.trained_range, bars.close[origins[complete][-1]]
            raise StocktuiError(
                f"{bars.symbol}: {self.name} was trained on closes from {low:.6g} to {high:.6g}, so it "
                f"cannot forecast from {close:.6g}; a model with target = return has no such limit"
            )
        outputs = self._network.run(rows[end - encoding.window : end] for end in origins[ready] + 1)
        known = encoding.quantiles(outputs, bars, origins[ready])
        quantiles = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
        for column, horizon in enumerate(horizons):
            if horizon in encoding.horizons:
                quantiles[ready, column] = known[:, encoding.horizons.index(horizon)]
        return quantiles

    def _check(self, history: History, horizons: Sequence[int]) -> None:
        subject = f"{history.bars.symbol}: {self.name}"
        if history.bars.interval != self.interval:
            raise StocktuiError(f"{subject} was trained on {self.interval} bars, not {history.bars.interval}")
        if missing := self.encoding.unavailable(history):
            raise StocktuiError(
                f"{subject} needs {' and '.join(missing)}, and there is no such data for these bars"
            )
        if not set(horizons) & set(self.encoding.horizons):
            raise StocktuiError(
                f"{subject} forecasts only at horizon {', '.join(map(str, self.encoding.horizons))}"
            )
