"""A portfolio's range from the prices that it is valued at, where those are later than the last close."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.result import LEVELS, Forecast
from stocktui.engine.market.bars import Floats
from stocktui.engine.portfolio.risk import RiskModel
from stocktui.errors import StocktuiError


def from_prices(
    model: RiskModel, snapshots: Sequence[SymbolSnapshot], at_close: Callable[[str], Forecast]
) -> RiskModel:
    """A model of one day, with what is left of each symbol's range from its quote.

    Prices outside the regular session are not in a holding's value, so their moves stay in the range.
    """
    day = model.days[-1].item()
    quotes = {each.symbol: each.quote for each in snapshots if each.quote and each.trade}
    if not any(quote.state == "open" or quote.day > day for quote in quotes.values()):
        return model
    forecasts = {}
    for symbol, own in zip(model.symbols, model.returns[-1], strict=True):
        if symbol in quotes and own.any():
            with suppress(StocktuiError):  # It keeps its range from the close.
                forecasts[symbol] = from_price(at_close(symbol), quotes[symbol].regular_trade)
    if not any(each.live or each.as_of > day for each in forecasts.values()):
        return model
    targets, returns, shared = model.targets.copy(), model.returns.copy(), model.shared.copy()
    if (lead := forecasts.get(model.lead)) and lead.live:
        closes = {step.horizon: step.target for step in lead.steps}
        targets[-1] = [closes[horizon] for horizon in model.horizons]
    for at, symbol in enumerate(model.symbols):
        for place, target in enumerate(targets[-1].tolist()) if symbol in forecasts else ():
            returns[-1, at, place], shared[-1, at, place] = _until(forecasts[symbol], target)
    return replace(
        model,
        targets=targets,
        returns=returns,
        shared=shared,
        happened=np.full_like(model.happened, np.nan),
        price_time=max(each.price_time for each in forecasts.values()),
    )


def _until(forecast: Forecast, target: date) -> tuple[Floats, float]:
    """The quantiles of the return up to a day, and the part of their width that is not a report's."""
    if not (steps := [step for step in forecast.steps if step.target <= target]):
        return np.zeros(len(LEVELS)), 1  # Its market has closed for that day.
    step, today = steps[-1], forecast.price_time.date()
    logs = np.log(np.array(step.prices) / forecast.price)
    if step is forecast.steps[-1] and step.target > today:  # What trades at weekends runs out of steps.
        logs *= math.sqrt((target - today) / (step.target - today))
    periods = [each for each in forecast.periods if each.bar <= step.horizon]
    whole = sum(each.variance for each in periods)
    return np.expm1(logs), math.sqrt(1 - sum(each.report for each in periods) / whole) if whole else 1
