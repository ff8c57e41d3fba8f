"""A model's record on one symbol: its past ranges against what happened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.result import BOUNDS, MEDIAN
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Ints, Times

# Stricter than `score_rows.NOISE`, because a watchlist of hundreds asks both questions of every symbol.
_SIGNIFICANCE = 0.005
_MIN_FORECASTS = 100  # Forecasts, for either.
_DRIFT_WINDOW = 125


@dataclass(frozen=True, eq=False)
class HorizonRecord:
    """The forecasts of one horizon whose day has come, oldest first."""

    horizon: int
    targets: Times
    prices: Floats  # Shaped (forecast, LEVELS).
    closes: Floats  # On the targets.
    coverage: dict[int, float]  # How often each central range held: 50, 80, 90 and 95.
    reports: int  # Forecasts with an earnings reaction inside their horizon,
    coverage_on_reports: float | None  # and how often their 80% range held.
    hit_rate: float  # Of the call of up or down.
    always_up: float
    edge: bool  # The calls beat both "always up" and "always down" by more than noise.

    def __len__(self) -> int:
        return len(self.closes)


@dataclass(frozen=True, eq=False)
class Record:
    """A model's record on one symbol, at each horizon and beside the baselines."""

    symbol: str
    model: str
    by_horizon: dict[int, HorizonRecord]
    scores: tuple[Score, ...]  # At each horizon the model's row, then each baseline's.
    drift: str | None  # How its latest ranges have gone wrong, if they have.
    old: bool = False  # A model of the user's, trained long ago.


def record(
    history: History, origins: Ints, horizons: Sequence[int], forecasts: Mapping[str, Floats]
) -> Record:
    """The record of the first model in `forecasts`. The others are its baselines."""
    rows = scores.score(history, origins, horizons, forecasts)
    name, quantiles = next(iter(forecasts.items()))
    actual = returns.ahead(history.bars, origins, horizons)
    scored = np.isfinite(actual + sum(each[..., MEDIAN] for each in forecasts.values()))
    by_horizon = {
        horizon: _horizon_record(history, origins[due], horizon, quantiles[due, column], actual[due, column])
        for column, (horizon, due) in enumerate(zip(horizons, scored.T, strict=True))
        if due.any()
    }
    due = scored[:, 0]
    drift = _drift({key: each[due, 0] for key, each in forecasts.items()}, actual[due, 0], horizons[0])
    return Record(history.bars.symbol, name, by_horizon, tuple(rows), drift)


def has_edge(medians: Floats, actual: Floats, horizon: int) -> bool:
    """Whether the calls of direction beat both "always up" and "always down" by more than noise."""
    rose = actual > 0
    if len(rose) < _MIN_FORECASTS:
        return False
    lead = ((medians > 0) == rose) * 1.0 - (rose if rose.mean() > 0.5 else ~rose)
    return _significantly_positive(lead, horizon)


def _horizon_record(
    history: History, origins: Ints, horizon: int, quantiles: Floats, actual: Floats
) -> HorizonRecord:
    bars, ends = history.bars, origins + horizon
    days = bars.days.astype(np.int64)
    reported = EarningsReactions.of(history.earnings).inside(days[origins], days[ends])
    return HorizonRecord(
        horizon,
        bars.time[ends],
        bars.close[origins, None] * np.exp(quantiles),
        bars.close[ends],
        {percent: scores.coverage(quantiles, actual, percent) for percent in BOUNDS},
        int(reported.sum()),
        scores.coverage(quantiles[reported], actual[reported], 80) if reported.any() else None,
        float(np.mean((quantiles[:, MEDIAN] > 0) == (actual > 0))),
        float(np.mean(actual > 0)),
        has_edge(quantiles[:, MEDIAN], actual, horizon),
    )


def _drift(forecasts: Mapping[str, Floats], actual: Floats, horizon: int) -> str | None:
    if len(actual) < _MIN_FORECASTS:
        return None
    actual = actual[-_DRIFT_WINDOW:]
    (_, ours), *baselines = ((name, quantiles[-_DRIFT_WINDOW:]) for name, quantiles in forecasts.items())
    inside = scores.inside(ours, actual, 80)
    excess = inside.mean() - 0.8
    if abs(excess) > 0.1 and _significantly_positive((inside - 0.8) * np.sign(excess), horizon):
        return f"its 80% range held {inside.mean():.0%} of the last {len(inside)} times"
    for name, theirs in baselines:
        if _significantly_positive(scores.pinball(ours, actual) - scores.pinball(theirs, actual), horizon):
            return f"{name} did better over the last {len(inside)} forecasts"
    return None


def _significantly_positive(values: Floats, horizon: int) -> bool:
    p_value = scores.p_value(values, horizon)
    return bool(values.mean() > 0 and p_value is not None and p_value < _SIGNIFICANCE)
