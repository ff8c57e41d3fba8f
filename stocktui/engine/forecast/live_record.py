"""The live record: forecasts as they were issued, scored once their day has come."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.result import LEVELS, Forecast
from stocktui.engine.forecast.score_rows import LiveScore
from stocktui.engine.forecast.store import Issued
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.runtime import limits

_SHAPE = (limits.HORIZON, len(LEVELS))


def pending(forecast: Forecast, calendar: Calendar, now: datetime) -> list[Issued]:
    """The steps of a daily forecast whose target has yet to close, by model."""
    steps = list(forecast.steps)
    while steps and calendar.close_of(steps[0].target) <= now:
        del steps[0]
    issued = []
    for model in dict.fromkeys(step.model for step in steps):
        own = [step for step in steps if step.model == model]
        quantiles = np.full(_SHAPE, np.nan, "<f4")
        prices = [step.prices for step in own]
        quantiles[[step.horizon - 1 for step in own]] = np.log(prices) - np.log(forecast.close)
        issued.append(Issued(forecast.as_of, model, quantiles.tobytes()))
    return issued


def score(history: History, issued: Sequence[Issued], horizons: Sequence[int]) -> list[LiveScore]:
    """The scores of issued forecasts, against today's bars: a split rescales both closes of a return."""
    bars, rows = history.bars, []
    for model in dict.fromkeys(each.model for each in issued):
        own = [each for each in issued if each.model == model]
        days = np.array([each.as_of for each in own], "M8[D]")
        origins = np.minimum(bars.days.searchsorted(days), len(bars) - 1)
        has_bar = bars.days[origins] == days
        actual = np.where(has_bar[:, None], returns.ahead(bars, origins, horizons), np.nan)
        packed = b"".join(each.returns for each in own)
        quantiles = np.frombuffer(packed, "<f4").reshape(-1, *_SHAPE).astype(float)
        for horizon, outcomes in zip(horizons, actual.T, strict=True):
            made = np.isfinite(quantiles[:, horizon - 1, 0])
            due = made & np.isfinite(outcomes)
            pair = quantiles[due, horizon - 1], outcomes[due]
            figures = (
                (scores.coverage(*pair, 80), scores.coverage(*pair, 95), float(scores.pinball(*pair).mean()))
                if due.any()
                else (None, None, None)
            )
            if made.any():
                rows.append(LiveScore(bars.symbol, model, horizon, int(made.sum()), int(due.sum()), *figures))
    return rows
