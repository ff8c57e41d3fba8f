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

_MIN_PERIODS = 10  # With fewer bars than this times the horizon, nothing can be told from noise.


def score(
    history: History, origins: Ints, horizons: Sequence[int], forecasts: Mapping[str, Floats]
) -> list[Score]:
    """A row for each horizon and each name in `forecasts`, on the bars that all of them have an answer for.

    `forecasts` holds what `Model.quantiles` returns: first the model under test, then its baselines.
    """
    actual = returns.ahead(history.bars, origins, horizons)
    rows = []
    for column, horizon in enumerate(horizons):
        medians = [quantiles[:, column, MEDIAN] for quantiles in forecasts.values()]
        shared = np.isfinite([actual[:, column], *medians]).all(axis=0)
        if shared.any():
            closes = history.bars.close[origins[shared]]
            outcomes = _Outcomes(history.bars.symbol, horizon, closes, actual[shared, column])
            rows += outcomes.rows({name: quantiles[shared, column] for name, quantiles in forecasts.items()})
    if not rows:
        raise StocktuiError(f"{history.bars.symbol}: no forecast in that period has an outcome to score yet")
    return rows


def pinball(quantiles: Floats, actual: Floats) -> Floats:
    """The loss of each forecast, as a mean over its last axis of LEVELS."""
    miss, levels = actual[..., None] - quantiles, np.array(LEVELS)
    loss: Floats = np.maximum(levels * miss, (levels - 1) * miss).mean(axis=-1)
    return loss


def inside(quantiles: Floats, actual: Floats, percent: int) -> NDArray[np.bool_]:
    """Whether each outcome is inside its central range."""
    low, high = BOUNDS[percent]
    return (quantiles[..., low] <= actual) & (actual <= quantiles[..., high])


def coverage(quantiles: Floats, actual: Floats, percent: int) -> float:
    """The share of outcomes that were inside their central range."""
    return float(inside(quantiles, actual, percent).mean())


def p_value(differences: Floats, horizon: int) -> float | None:
    """The chance of a mean this far from 0 by noise alone, for one difference in loss a bar.

    This is Diebold and Mariano's test. Forecasts within a horizon of each other share returns, so the
    variance takes in their covariances, with Newey and West's weights.
    """
    count = len(differences)
    if count < _MIN_PERIODS * horizon:
        return None
    centred = differences - differences.mean()
    lags = min(2 * (horizon - 1) + int(count ** (1 / 3)), count - 1)
    covariances = sum((1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag]) for lag in range(1, lags + 1))
    # Centring hides about `lags` bars' worth of variance, which matters in a short record.
    variance = (centred @ centred + 2 * covariances) / (count * (count - lags))
    if variance <= 0:
        return 0.0 if differences.any() else 1.0
    return math.erfc(abs(differences.mean()) / math.sqrt(2 * variance))


@dataclass(frozen=True)
class _Outcomes:
    """The returns that followed some closes at one horizon, to score forecasts against."""

    symbol: str
    horizon: int
    close: Floats
    actual: Floats

    def rows(self, forecasts: Mapping[str, Floats]) -> list[Score]:
        (name, model), *baselines = forecasts.items()
        compared = (self._row(rival, theirs, **self._compare(model, theirs)) for rival, theirs in baselines)
        return [self._row(name, model), *compared]

    def _compare(self, model: Floats, baseline: Floats) -> dict[str, float | None]:
        ours, theirs = pinball(model, self.actual), pinball(baseline, self.actual)
        errors = abs(baseline[:, MEDIAN] - self.actual) - abs(model[:, MEDIAN] - self.actual)
        return {
            "gain": _share(theirs.sum() - ours.sum(), theirs.sum()),
            "p_pinball": p_value(theirs - ours, self.horizon),
            "p_error": p_value(errors, self.horizon),
        }

    def _row(self, name: str, quantiles: Floats, **comparison: float | None) -> Score:
        median = quantiles[:, MEDIAN]
        actual_prices = self.close * np.exp(self.actual)
        error = abs(self.close * np.exp(median) - actual_prices)
        cells = 2 * (median > 0) + (self.actual > 0)
        true_down, false_down, false_up, true_up = np.bincount(cells, minlength=4).tolist()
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
            mape=float(100 * np.mean(error / actual_prices)),
            rmse_return=math.sqrt(np.mean((median - self.actual) ** 2)),
            accuracy=(true_up + true_down) / len(error),
            precision=_share(true_up, true_up + false_up),
            recall=_share(true_up, true_up + false_down),
            f1=_share(2 * true_up, 2 * true_up + false_up + false_down),
            pinball=float(pinball(quantiles, self.actual).mean()),
            coverage80=coverage(quantiles, self.actual, 80),
            coverage95=coverage(quantiles, self.actual, 95),
            always_up=(true_up + false_down) / len(error),
            true_up=true_up,
            false_up=false_up,
            false_down=false_down,
            true_down=true_down,
            **comparison,
        )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
