"""The standard models that every other is scored beside. They work at any interval and assume no drift."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast.estimates import Estimator, estimate
from stocktui.engine.forecast.model import no_range_error
from stocktui.engine.forecast.result import LEVELS, Z_SCORES
from stocktui.engine.market.bars import Floats, Ints

NORMAL_QUANTILES = np.array(Z_SCORES)
_YEAR = 250
_DECAY = 0.94  # RiskMetrics' figure.
_FIT_RETURNS = 2_500  # Returns that a fit sees.
# A model is fitted again each time the history has grown by a tenth, so no fit depends on where it ends.
_REFITS = (50 * 1.1 ** np.arange(200)).astype(np.int64)
_MIN_RETURNS = {"no-change": 10, "ewma": 10, "garch": _REFITS[0], "arima": _REFITS[0]}


@dataclass(frozen=True)
class Baseline:
    """One of the baselines, as a `Model`."""

    name: str  # One of `result.BASELINES`.
    estimator: Estimator = estimate
    cutoff: None = None

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        past = returns.past(history.bars)
        valid = np.isfinite(past)
        series, counts = past[valid], np.cumsum(valid)[origins]
        moved = np.cumsum(abs(past) > 0)[origins] > 0
        ready = (counts >= _MIN_RETURNS[self.name]) & moved & (history.bars.close[origins] > 0)
        if not ready.any():
            raise no_range_error(self.name, history.bars[: origins[-1] + 1], _MIN_RETURNS[self.name])
        quantiles = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
        quantiles[ready] = self._forecast(series, counts[ready], np.asarray(horizons))
        return quantiles

    def _forecast(self, series: Floats, counts: Ints, horizons: Ints) -> Floats:
        """The quantiles of forecasts that each know the first `counts` returns of `series`."""
        if self.name in ("no-change", "ewma"):
            variance = (_year_variance if self.name == "no-change" else _ewma_variance)(series, counts)
            return np.asarray(np.sqrt(variance[:, None] * horizons)[..., None] * NORMAL_QUANTILES)
        return self._refitted(_garch if self.name == "garch" else _arima, series, counts, horizons)

    def _refitted(self, run: Callable[..., Floats], series: Floats, counts: Ints, horizons: Ints) -> Floats:
        refit = _REFITS[np.searchsorted(_REFITS, counts, side="right") - 1]
        spans = [(max(end - _FIT_RETURNS, 0), end) for end in np.unique(refit)]
        # Optimisers need returns of about 1. A price that never moved has nothing to fit.
        sizes = {span: size for span in spans if (size := np.sqrt(np.mean(series[slice(*span)] ** 2)))}
        fits = self.estimator(self.name, [series[slice(*span)] / size for span, size in sizes.items()])
        quantiles = np.zeros((len(counts), len(horizons), len(LEVELS)))
        for ((start, end), size), parameters in zip(sizes.items(), fits, strict=True):
            rows = refit == end
            known = series[start : counts[rows].max()] / size
            quantiles[rows] = size * run(parameters, known, counts[rows] - start, horizons)
        return quantiles


def _year_variance(series: Floats, counts: Ints) -> Floats:
    totals, start = np.append(0, np.cumsum(series**2)), np.maximum(counts - _YEAR, 0)
    variance: Floats = (totals[counts] - totals[start]) / (counts - start)
    return variance


def _ewma_variance(series: Floats, counts: Ints) -> Floats:
    variance: Floats = _linear_filter((1 - _DECAY) * series**2, _DECAY, 0)[counts] / (1 - _DECAY**counts)
    return variance


def _garch(parameters: Sequence[float], series: Floats, counts: Ints, horizons: Ints) -> Floats:
    """The quantiles of GARCH(1,1) with Student's t."""
    omega, alpha, beta, *shape = parameters
    tomorrow = _linear_filter(omega + alpha * series**2, beta, 1)[counts]
    persistence = min(alpha + beta, 1) ** np.arange(horizons.max())
    daily = tomorrow[:, None] * persistence + omega * (np.cumsum(persistence) - persistence)
    quantiles: Floats = np.sqrt(np.cumsum(daily, axis=1)[:, horizons - 1, None]) * np.array(shape)
    return quantiles


def _arima(parameters: Sequence[float], series: Floats, counts: Ints, horizons: Ints) -> Floats:
    """The quantiles of ARIMA(1,1,1) on the log price."""
    ar, ma, variance = parameters
    tomorrow = _linear_filter((ar + ma) * series, -ma, 0)[counts]
    ar_sums = np.cumsum(ar ** np.arange(horizons.max()))
    impulse = 1 + (ar + ma) * np.append(0, ar_sums[:-1])  # Of a shock on the price, so many bars later.
    spread = np.sqrt(variance * np.cumsum(impulse**2))
    median = tomorrow[:, None] * ar_sums
    quantiles: Floats = median[:, horizons - 1, None] + spread[horizons - 1, None] * NORMAL_QUANTILES
    return quantiles


def _linear_filter(inputs: Floats, decay: float, first: float) -> Floats:
    """The series that starts at `first`, and then is `decay` times its last value plus each input."""
    values = accumulate(inputs.tolist(), lambda last, new: decay * last + new, initial=first)
    return np.fromiter(values, float, len(inputs) + 1)
