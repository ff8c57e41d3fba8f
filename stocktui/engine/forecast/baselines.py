"""The standard models that every other is scored beside. They work at any interval and assume no drift."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast.estimates import Estimator, estimate
from stocktui.engine.forecast.model import refusal
from stocktui.engine.forecast.odds import NORMAL_QUANTILES
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.market.bars import Floats, Ints

_YEAR = 250
_DECAY = 0.94  # RiskMetrics' figure.
_SAMPLE = 2_500  # Returns that a fit sees.
# A model is fitted again each time the history has grown by a tenth, so no fit depends on where it ends.
_REFITS = (50 * 1.1 ** np.arange(200)).astype(np.int64)
_FEWEST = {"no-change": 10, "ewma": 10, "garch": _REFITS[0], "arima": _REFITS[0]}


@dataclass(frozen=True)
class Baseline:
    name: str  # One of `result.BASELINES`.
    estimator: Estimator = estimate
    cutoff: None = None

    def quantiles(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        past = returns.past(history.bars)
        valid = np.isfinite(past)
        series, seen = past[valid], np.cumsum(valid)[origins]
        moved = np.cumsum(abs(past) > 0)[origins] > 0
        ready = (seen >= _FEWEST[self.name]) & moved & (history.bars.close[origins] > 0)
        if not ready.any():
            raise refusal(self.name, history.bars[: origins[-1] + 1], _FEWEST[self.name])
        answer = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
        answer[ready] = self._forecast(series, seen[ready], np.asarray(horizons))
        return answer

    def _forecast(self, series: Floats, seen: Ints, horizons: Ints) -> Floats:
        """`seen` holds how many of the returns in `series` each forecast knows."""
        if self.name in ("no-change", "ewma"):
            variance = (_year_variance if self.name == "no-change" else _ewma_variance)(series, seen)
            return np.asarray(np.sqrt(variance[:, None] * horizons)[..., None] * NORMAL_QUANTILES)
        return self._refitted(_garch if self.name == "garch" else _arima, series, seen, horizons)

    def _refitted(self, run: Callable[..., Floats], series: Floats, seen: Ints, horizons: Ints) -> Floats:
        refit = _REFITS[np.searchsorted(_REFITS, seen, side="right") - 1]
        spans = [(max(end - _SAMPLE, 0), end) for end in np.unique(refit)]
        # Optimisers need returns of about 1. A price that never moved has nothing to fit.
        sizes = {span: size for span in spans if (size := np.sqrt(np.mean(series[slice(*span)] ** 2)))}
        fits = self.estimator(self.name, [series[slice(*span)] / size for span, size in sizes.items()])
        answer = np.zeros((len(seen), len(horizons), len(LEVELS)))
        for ((start, end), size), parameters in zip(sizes.items(), fits, strict=True):
            rows = refit == end
            known = series[start : seen[rows].max()] / size
            answer[rows] = size * run(parameters, known, seen[rows] - start, horizons)
        return answer


def _year_variance(series: Floats, seen: Ints) -> Floats:
    totals, start = np.append(0, np.cumsum(series**2)), np.maximum(seen - _YEAR, 0)
    variance: Floats = (totals[seen] - totals[start]) / (seen - start)
    return variance


def _ewma_variance(series: Floats, seen: Ints) -> Floats:
    variance: Floats = _recur((1 - _DECAY) * series**2, _DECAY, 0)[seen] / (1 - _DECAY**seen)
    return variance


def _garch(parameters: Sequence[float], series: Floats, seen: Ints, horizons: Ints) -> Floats:
    """GARCH(1,1) with Student's t."""
    omega, alpha, beta, *shape = parameters
    tomorrow = _recur(omega + alpha * series**2, beta, 1)[seen]
    lasting = min(alpha + beta, 1) ** np.arange(horizons.max())
    daily = tomorrow[:, None] * lasting + omega * (np.cumsum(lasting) - lasting)
    quantiles: Floats = np.sqrt(np.cumsum(daily, axis=1)[:, horizons - 1, None]) * np.array(shape)
    return quantiles


def _arima(parameters: Sequence[float], series: Floats, seen: Ints, horizons: Ints) -> Floats:
    """ARIMA(1,1,1) on the log price."""
    ar, ma, variance = parameters
    tomorrow = _recur((ar + ma) * series, -ma, 0)[seen]
    carried = np.cumsum(ar ** np.arange(horizons.max()))
    impact = 1 + (ar + ma) * np.append(0, carried[:-1])  # Of a shock on the price, so many bars later.
    spread = np.sqrt(variance * np.cumsum(impact**2))
    median = tomorrow[:, None] * carried
    quantiles: Floats = median[:, horizons - 1, None] + spread[horizons - 1, None] * NORMAL_QUANTILES
    return quantiles


def _recur(inputs: Floats, kept: float, first: float) -> Floats:
    """`first`, then for each input `kept` times the value before plus that input."""
    values = accumulate(inputs.tolist(), lambda last, new: kept * last + new, initial=first)
    return np.fromiter(values, float, len(inputs) + 1)
