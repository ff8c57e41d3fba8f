"""The fits of a comparison, gathered over seeds and ranked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.training.recipes import Recipe
from stocktui.errors import Failure

MEASURES = ("mape", "mae", "rmse", "rmse_return", "accuracy", "f1", "pinball", "coverage80", "fit_seconds")
SORTS = (*MEASURES, "model", "loss", "window")
_HIGHER_IS_BETTER = ("accuracy", "f1")


@dataclass(frozen=True)
class Entry:
    """One fit of a grid."""

    recipe: Recipe
    inputs: tuple[str, ...]  # The recipe's, less any that were not available.
    interval: str
    scores: tuple[Score, ...]  # At each horizon, the model and then its baselines.
    verdict: str


@dataclass(frozen=True)
class Spread:
    """The mean of a measure over seeds, and its standard deviation."""

    mean: float
    deviation: float | None  # None for one seed.


@dataclass(frozen=True)
class LeaderboardRow:
    """A model over its seeds, or a baseline. A symbol's rows at one interval share their test bars."""

    symbol: str
    interval: str
    horizon: int
    model: str
    loss: str | None  # None for a baseline.
    window: int | None  # None for a baseline, and for `quantile-lstm`.
    inputs: tuple[str, ...]
    seeds: int
    n_test: int
    measures: dict[str, Spread]  # MEASURES and `always_up`; absent where no seed has a value.
    verdict: str  # Of the median seed by MAPE.


@dataclass(frozen=True)
class Comparison:
    """The outcome of one `compare`."""

    entries: tuple[Entry, ...]
    failures: tuple[Failure, ...]
    reused: int  # Fits that an earlier run had finished.
    cancelled: bool = False  # It holds only the fits that had finished.

    def leaderboard(self, by: str = "mape") -> list[LeaderboardRow]:
        """The rows, best first within each symbol and horizon. `by` is one of SORTS."""
        board = _rows_over_seeds(self.entries)
        order = list(dict.fromkeys((row.symbol, row.interval) for row in board))
        return sorted(
            board, key=lambda row: (order.index((row.symbol, row.interval)), row.horizon, _rank(row, by))
        )


def _rows_over_seeds(entries: Iterable[Entry]) -> list[LeaderboardRow]:
    Key = tuple[str, str, int, str, str | None, int | None, tuple[str, ...]]
    groups: dict[Key, dict[int, tuple[Score, str]]] = defaultdict(dict)
    for entry in entries:
        for row in entry.scores:
            place, recipe = (row.symbol, entry.interval, row.horizon, row.model), entry.recipe
            if row.epochs is None:
                groups[*place, None, None, ()][0] = row, ""
            else:
                verdict = entry.verdict if row is entry.scores[0] else ""
                fit = (recipe.loss, recipe.settings.get("window"), entry.inputs)
                groups[*place, *fit][recipe.seed] = row, verdict
    board = []
    for key, seeds in groups.items():
        rows, verdicts = zip(*sorted(seeds.values(), key=lambda pair: pair[0].mape), strict=True)
        board.append(
            LeaderboardRow(*key, len(rows), rows[0].n_test, _measures(rows), verdicts[len(rows) // 2])
        )
    return board


def _measures(rows: Sequence[Score]) -> dict[str, Spread]:
    known = {
        name: [value for row in rows if (value := getattr(row, name)) is not None]
        for name in (*MEASURES, "always_up")
    }
    return {
        name: Spread(fmean(values), stdev(values) if len(values) > 1 else None)
        for name, values in known.items()
        if values
    }


def _rank(row: LeaderboardRow, by: str) -> tuple[bool, float | str]:
    if by not in MEASURES:
        return getattr(row, by) is None, getattr(row, by) or 0
    if by not in row.measures:
        return True, 0
    mean = row.measures[by].mean
    return False, abs(mean - 0.8) if by == "coverage80" else -mean if by in _HIGHER_IS_BETTER else mean
