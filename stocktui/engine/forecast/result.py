"""What every model and baseline yields. Free of numpy, so that the first paint can show stored ones."""

from dataclasses import dataclass
from datetime import date

LEVELS = (0.025, 0.05, 0.10, 0.25, 0.50, 0.75, 0.90, 0.95, 0.975)
LEVEL_NAMES = ("q025", "q05", "q10", "q25", "q50", "q75", "q90", "q95", "q975")
MEDIAN = LEVELS.index(0.5)
BOUNDS = {50: (3, 5), 80: (2, 6), 90: (1, 7), 95: (0, 8)}  # Each central range, as places in LEVELS.


@dataclass(frozen=True)
class Step:
    """The forecast for one horizon."""

    horizon: int  # Bars after the forecast's `as_of`.
    target: date
    prices: tuple[float, ...]  # One for each of LEVELS.
    p_up: float
    earnings: bool | None  # Whether a report falls inside the horizon; None if the dates are not known.

    @property
    def median(self) -> float:
        return self.prices[MEDIAN]

    def range(self, percent: int) -> tuple[float, float]:
        """The central range that should hold `percent` of closes: 50, 80, 90 or 95."""
        low, high = BOUNDS[percent]
        return self.prices[low], self.prices[high]


@dataclass(frozen=True)
class Forecast:
    symbol: str
    model: str
    as_of: date  # The last bar that the model saw.
    close: float
    steps: tuple[Step, ...]  # Shortest horizon first.
    in_sample: bool  # The model was trained on this bar or later ones.
    edge: bool = False  # The model's record on direction beats the base rate by more than noise.
    notes: tuple[str, ...] = ()
