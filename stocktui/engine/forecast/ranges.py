"""Running `quantile-lstm`, or a refit of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import BLOCK, FEWEST, MEMORY, WARM_UP, Inputs, RangeInputs, packed
from stocktui.engine.forecast.model import refusal
from stocktui.engine.forecast.network import Network
from stocktui.engine.forecast.saved_models import SavedModel
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError

HORIZONS = np.arange(1, limits.HORIZON + 1)


class RangeModel:
    def __init__(self, saved: SavedModel) -> None:
        self.name = saved.card.name
        self.cutoff = saved.card.cutoff
        self._network = Network(saved.network)

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        inputs, origins = self.inputs(history, origins)
        answer = self.run(inputs.past(), inputs.ahead(origins, HORIZONS), inputs, origins)
        return answer[:, np.asarray(horizons) - 1]

    def inputs(self, history: History, origins: Ints) -> tuple[RangeInputs, Ints]:
        """Of only the bars that matter to `origins`, and the places of those origins among them."""
        symbol, interval = history.bars.symbol, history.bars.interval
        if interval != "1d":
            raise StocktuiError(f"{symbol}: {self.name} is a daily model, and these are {interval} bars")
        if history.bars.segment.any():
            raise StocktuiError(
                f"{symbol}: {self.name} needs one run of days, and these bars are in segments"
            )
        first = max(origins.min() - MEMORY - WARM_UP - BLOCK, 0)
        inputs, origins = RangeInputs(history[first : origins.max() + 1]), origins - first
        if not inputs.ready[origins].any():
            raise refusal(self.name, inputs.history.bars, FEWEST)
        return inputs, origins

    def run(
        self, past: dict[str, Floats], ahead: dict[str, Floats], inputs: RangeInputs, origins: Ints
    ) -> Floats:
        """Log returns at every horizon."""
        # One pass of the LSTM serves every origin in a block. Blocks are fixed stretches of the calendar,
        # so a forecast is the same however many others are asked for, and whatever bars follow.
        block = inputs.history.bars.days.astype(np.int64) // BLOCK
        starts, which = np.unique(block.searchsorted(block[origins]), return_inverse=True)
        places = origins - starts[which]
        own, coming = packed(past), packed(ahead).reshape(len(origins), -1)
        if self._network.shape != (WARM_UP + BLOCK, own.shape[1] + coming.shape[1]):
            raise StocktuiError(f"{self.name} takes other inputs than this stocktui makes: train it again")
        own = np.concatenate([np.zeros_like(own, shape=(WARM_UP, own.shape[1])), own])

        def examples() -> Iterator[Inputs]:
            for number, start in enumerate(starts):
                rows = np.zeros(self._network.shape, np.float32)
                window = own[start : start + len(rows)]
                rows[: len(window), : own.shape[1]] = window
                rows[WARM_UP + places[which == number], own.shape[1] :] = coming[which == number]
                yield rows

        unit = inputs.unit(origins, HORIZONS)
        answer: Floats = self._network.run(examples())[which, places] * unit[..., None]
        return answer
