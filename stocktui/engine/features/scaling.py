"""Scalers that are fitted once, on training rows, and kept as plain numbers."""

from typing import Literal

import msgspec
import numpy as np

from stocktui.engine.market.bars import Floats


class Scaling(msgspec.Struct, frozen=True):
    """A fitted scaler, which subtracts each column's centre and divides by its spread."""

    centre: tuple[float, ...]
    spread: tuple[float, ...]

    @classmethod
    def fit(cls, scaler: Literal["min-max", "robust", "standard"], rows: Floats) -> "Scaling":
        deviation = rows.std(axis=0)
        if scaler == "min-max":
            centre, spread = rows.min(axis=0), np.ptp(rows, axis=0)
        elif scaler == "robust":
            low, centre, high = np.quantile(rows, [0.25, 0.5, 0.75], axis=0)
            # A column that is mostly one value, like sentiment on a quiet symbol, has no quartile range.
            spread = np.where(high > low, high - low, deviation)
        else:
            centre, spread = rows.mean(axis=0), deviation
        varies = spread > 1e-12 * np.abs(centre)
        return cls(tuple(centre.tolist()), tuple(np.where(varies, spread, 1).tolist()))

    def apply(self, rows: Floats) -> Floats:
        return (rows - np.array(self.centre, np.float64)) / np.array(self.spread, np.float64)

    def undo(self, rows: Floats) -> Floats:
        return rows * np.array(self.spread, np.float64) + np.array(self.centre, np.float64)
