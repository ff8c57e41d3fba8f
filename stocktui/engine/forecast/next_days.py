"""How a model's latest next-day forecasts went: whether its range held, and whether it has an edge."""

from contextlib import suppress

import numpy as np

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast import record, scores
from stocktui.engine.forecast.model import Model, first_unseen
from stocktui.engine.forecast.point import PointModel
from stocktui.engine.forecast.result import MEDIAN, HitRate
from stocktui.engine.market.bars import Floats, Ints
from stocktui.errors import StocktuiError

RECORD = 750  # Bars that a model with no cut-off is judged on by default, and any model's edge.
_YEAR, _FEWEST_HELD = 250, 30


def has_edge(model: Model, history: History) -> bool:
    if not isinstance(model, PointModel) and model.name != "arima":
        return False  # The others call the same way every day.
    with suppress(StocktuiError):
        quantiles, happened, _ = _next_days(model, history, RECORD)
        return record.has_edge(quantiles[:, MEDIAN], happened, 1)
    return False


def hit_rate(model: Model, history: History) -> HitRate | None:
    quantiles, happened, origins = _next_days(model, history, _YEAR)
    if len(happened) < _FEWEST_HELD:
        return None
    gaps = len(origins) < len(history) - 1 - origins[0]
    since = history.bars.when(origins[0] + 1) if gaps else None
    return HitRate(scores.coverage(quantiles, happened, 80), len(happened), since)


def _next_days(model: Model, history: History, most: int) -> tuple[Floats, Floats, Ints]:
    """The model's latest next-day quantiles after its cut-off, what followed each, and their bars."""
    origins = np.arange(first_unseen(model, history.bars), len(history) - 1)[-most:]
    if not len(origins):
        raise StocktuiError(f"{history.bars.symbol}: no bars after {model.name}'s cut-off")
    quantiles = model.quantiles(history, origins, [1])[:, 0]
    happened = returns.ahead(history.bars, origins, [1])[:, 0]
    known = np.isfinite(quantiles[:, MEDIAN] + happened)
    return quantiles[known], happened[known], origins[known]
