"""Running `quantile-lstm`, or a refit of it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import BLOCK, LOOKBACK, MIN_RETURNS, WARM_UP, RangeInputs, stack_columns
from stocktui.engine.forecast.model import no_range_error
from stocktui.engine.forecast.network import Network
from stocktui.engine.forecast.saved_models import SavedModel
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError

HORIZONS = np.arange(1, limits.HORIZON + 1)


class RangeModel:
    """A saved `quantile-lstm`, as a `Model`."""

    def __init__(self, saved: SavedModel) -> None:
        self.name = saved.card.name
        self.cutoff = saved.card.cutoff
        self._network = Network(saved.network)

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        inputs, origins = self.inputs(history, origins)
        quantiles = self.run(inputs.past(), inputs.ahead(origins, HORIZONS), inputs, origins)
        return quantiles[:, np.asarray(horizons) - 1]

    def inputs(self, history: History, origins: Ints) -> tuple[RangeInputs, Ints]:
        """The inputs of only the bars that matter to `origins`, and the origins' indices among them."""
        symbol, interval = history.bars.symbol, history.bars.interval
        if interval != "1d":
            raise StocktuiError(f"{symbol}: {self.name} is a daily model, and these are {interval} bars")
        if history.bars.segment.any():
            raise StocktuiError(
                f"{symbol}: {self.name} needs one unbroken series, and this one is in separate pieces"
            )
        first = max(origins.min() - LOOKBACK - WARM_UP - BLOCK, 0)
        inputs, origins = RangeInputs(history[first : origins.max() + 1]), origins - first
        if not inputs.ready[origins].any():
            raise no_range_error(self.name, inputs.history.bars, MIN_RETURNS)
        return inputs, origins

    def run(
        self, past: dict[str, Floats], ahead: dict[str, Floats], inputs: RangeInputs, origins: Ints
    ) -> Floats:
        """The quantiles of the log return at every horizon, from inputs that the caller may have changed."""
        # One pass of the LSTM serves every origin in a block. Blocks are fixed stretches of the calendar,
        # so a forecast is the same however many others are asked for, and whatever bars follow.
        block = inputs.history.bars.days.astype(np.int64) // BLOCK
        starts, block_of = np.unique(block.searchsorted(block[origins]), return_inverse=True)
        offsets = origins - starts[block_of]
        first = max(starts[0] - WARM_UP, 0)  # Earlier bars only feed the rolling means.
        past_rows = stack_columns({name: column[first:] for name, column in past.items()})
        ahead_rows = stack_columns(ahead).reshape(len(origins), -1)
        if self._network.shape != (WARM_UP + BLOCK, past_rows.shape[1] + ahead_rows.shape[1]):
            raise StocktuiError(f"{self.name} was made for another version of stocktui: train it again")
        past_rows = np.concatenate([np.zeros_like(past_rows, shape=(WARM_UP, past_rows.shape[1])), past_rows])

        def examples() -> Iterator[NDArray[np.float32]]:
            for number, start in enumerate(starts - first):
                rows = np.zeros(self._network.shape, np.float32)
                window = past_rows[start : start + len(rows)]
                rows[: len(window), : past_rows.shape[1]] = window
                in_block = block_of == number
                rows[WARM_UP + offsets[in_block], past_rows.shape[1] :] = ahead_rows[in_block]
                yield rows

        unit = inputs.unit(origins, HORIZONS)
        quantiles: Floats = self._network.run(examples())[block_of, offsets] * unit[..., None]
        return quantiles
