"""How forecasts did against what happened, and whether a difference between two is more than noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast.result import BOUNDS, LEVELS, MEDIAN
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Ints
from stocktui.errors import StocktuiError

_FEWEST_SPANS = 10  # With fewer horizons end to end, nothing can be told from noise.


def score(
    history: History, origins: Ints, horizons: Sequence[int], forecasts: Mapping[str, Floats]
) -> list[Score]:
    """A row for each horizon and each name in `forecasts`, on the bars that all of them have an answer for.

    `forecasts` holds what `Model.quantiles` returns: first the model under test, then its baselines.
    """
    happened = returns.ahead(history.bars, origins, horizons)
    rows = []
    for column, horizon in enumerate(horizons):
        medians = [quantiles[:, column, MEDIAN] for quantiles in forecasts.values()]
        shared = np.isfinite([happened[:, column], *medians]).all(axis=0)
        if shared.any():
            closes = history.bars.close[origins[shared]]
            trial = _Trial(history.bars.symbol, horizon, closes, happened[shared, column])
            rows += trial.rows({name: quantiles[shared, column] for name, quantiles in forecasts.items()})
    if not rows:
        raise StocktuiError(f"{history.bars.symbol}: no forecast in that period has an outcome to score yet")
    return rows


def pinball(quantiles: Floats, happened: Floats) -> Floats:
    """The loss of each forecast, as a mean over its last axis of LEVELS."""
    miss, levels = happened[..., None] - quantiles, np.array(LEVELS)
    loss: Floats = np.maximum(levels * miss, (levels - 1) * miss).mean(axis=-1)
    return loss


def inside(quantiles: Floats, happened: Floats, percent: int) -> NDArray[np.bool_]:
    """Whether each outcome is inside its central range."""
    low, high = BOUNDS[percent]
    return (quantiles[..., low] <= happened) & (happened <= quantiles[..., high])


def coverage(quantiles: Floats, happened: Floats, percent: int) -> float:
    return float(inside(quantiles, happened, percent).mean())


def p_value(differences: Floats, horizon: int) -> float | None:
    """The chance of a mean this far from 0 by noise alone, for one difference in loss a bar.

    This is Diebold and Mariano's test. Forecasts within a horizon of each other share returns, so the
    variance takes in their covariances, with Newey and West's weights.
    """
    count = len(differences)
    if count < _FEWEST_SPANS * horizon:
        return None
    centred = differences - differences.mean()
    reach = min(2 * (horizon - 1) + int(count ** (1 / 3)), count - 1)
    covariances = sum(
        (1 - lag / (reach + 1)) * (centred[lag:] @ centred[:-lag]) for lag in range(1, reach + 1)
    )
    # Centring hides about `reach` bars' worth of variance, which matters in a short record.
    variance = (centred @ centred + 2 * covariances) / (count * (count - reach))
    if variance <= 0:
        return 0.0 if differences.any() else 1.0
    return math.erfc(abs(differences.mean()) / math.sqrt(2 * variance))


@dataclass(frozen=True)
class _Trial:
    symbol: str
    horizon: int
    close: Floats
    happened: Floats

    def rows(self, forecasts: Mapping[str, Floats]) -> list[Score]:
        (name, model), *baselines = forecasts.items()
        duels = (self._row(rival, theirs, **self._duel(model, theirs)) for rival, theirs in baselines)
        return [self._row(name, model), *duels]

    def _duel(self, model: Floats, baseline: Floats) -> dict[str, float | None]:
        ours, theirs = pinball(model, self.happened), pinball(baseline, self.happened)
        errors = abs(baseline[:, MEDIAN] - self.happened) - abs(model[:, MEDIAN] - self.happened)
        return {
            "gain": _share(theirs.sum() - ours.sum(), theirs.sum()),
            "p_pinball": p_value(theirs - ours, self.horizon),
            "p_error": p_value(errors, self.horizon),
        }

    def _row(self, name: str, quantiles: Floats, **duel: float | None) -> Score:
        median = quantiles[:, MEDIAN]
        actual = self.close * np.exp(self.happened)
        error = abs(self.close * np.exp(median) - actual)
        outcomes = 2 * (median > 0) + (self.happened > 0)
        true_down, false_down, false_up, true_up = np.bincount(outcomes, minlength=4).tolist()
        return Score(
            self.symbol,
            name,
            self.horizon,
            epochs=None,
            fit_seconds=None,
            n_test=len(error),
            mae=float(error.mean()),
            mse=float(np.mean(error**2)),
            rmse=math.sqrt(np.mean(error**2)),
            mape=float(100 * np.mean(error / actual)),
            rmse_return=math.sqrt(np.mean((median - self.happened) ** 2)),
            accuracy=(true_up + true_down) / len(error),
            precision=_share(true_up, true_up + false_up),
            recall=_share(true_up, true_up + false_down),
            f1=_share(2 * true_up, 2 * true_up + false_up + false_down),
            pinball=float(pinball(quantiles, self.happened).mean()),
            coverage80=coverage(quantiles, self.happened, 80),
            coverage95=coverage(quantiles, self.happened, 95),
            always_up=(true_up + false_down) / len(error),
            true_up=true_up,
            false_up=false_up,
            false_down=false_down,
            true_down=true_down,
            **duel,
        )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
