"""What a network and a baseline have in common."""

from collections.abc import Sequence
from datetime import date
from typing import Protocol

from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Floats, Ints


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def cutoff(self) -> date | None:
        """The last day that its training or validation saw. None if it learns only from each bar's own past."""

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        """Log returns from the close of each bar in `origins`, shaped (origin, horizon, LEVELS).

        A row depends on nothing after its origin but earnings dates, and is NaN where the model has no
        answer. Where it has none for any origin it raises StocktuiError with the reason.
        """
