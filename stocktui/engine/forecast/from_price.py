"""A forecast made at a close, brought up to a later price. It is plain arithmetic, and runs no model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from stocktui.engine.forecast.result import Forecast, ForecastSummary, Step, chance_above
from stocktui.engine.forecast.trading_period import TradingPeriod
from stocktui.engine.market.quote import Trade
from stocktui.errors import StocktuiError

# How the move since the close scales the variance to come: the weights of its square if it is a fall, if
# it is a rise, and of the square that was expected. Fitted to the opens and closes of 2015 to 2022.
_TODAY, _LATER = (1.2, 0.85, 0.62), (0.32, 0.07, 0.16)
_FADING = 0.94  # Of that effect, a day.
_LARGEST_MOVE = 8  # Deviations.
_CALM_AFTER_REPORT = 0.13


def from_price(forecast: Forecast, trade: Trade) -> Forecast:
    """The forecast from the trade's price, with the variance that is left. An earlier trade changes nothing.

    Horizon 1 is the first bar to close after the trade. Raises if the forecast's bars end long before it.
    """
    periods = forecast.periods
    if (time := _time_of(trade, periods)) is None:
        return forecast
    left = _periods_left(periods, math.log(trade.price / forecast.close), time)
    if not left or left[-1].bar < forecast.steps[-1].horizon:
        raise StocktuiError(
            f"{forecast.symbol}: its bars end on {forecast.as_of}, "
            f"too long before a price of {trade.time:%Y-%m-%d %H:%M} UTC"
        )
    steps = tuple(_step(step, periods, left, forecast.close, trade.price) for step in forecast.steps)
    return replace(
        forecast,
        price=trade.price,
        price_time=datetime.fromtimestamp(time, UTC),
        steps=steps,
        periods=left,
        edge=False,  # Its record on direction is from close to close.
        report=forecast.report if any(period.earnings for period in left) else None,
        live=True,
    )


def next_step(summary: ForecastSummary, trade: Trade | None) -> Step | None:
    """The first step of `from_price`, from a summary. None if the trade is later than all that it covers."""
    if trade is None or (time := _time_of(trade, summary.periods)) is None:
        return summary.next
    left = _periods_left(summary.periods, math.log(trade.price / summary.close), time)
    return _step(summary.next, summary.periods, left, summary.close, trade.price) if left else None


def _time_of(trade: Trade, periods: Sequence[TradingPeriod]) -> float | None:
    """When the price held. The last trade of a session holds until its close. None if it is nothing new."""
    time = trade.time.timestamp()
    if not periods or time < periods[0].start:
        return None
    if trade.closed_by is None:
        return time
    if not (begun := [period for period in periods if period.opens <= time]):
        return None
    return max(time, begun[-1].closes) if begun[-1].closes <= trade.closed_by.timestamp() else time


def _periods_left(periods: Sequence[TradingPeriod], move: float, time: float) -> tuple[TradingPeriod, ...]:
    """The periods after `time`, counted anew, and rescaled for how large the `move` until then has been."""
    ahead = [period for period in periods if period.closes > time]
    if not ahead:
        return ()
    passed, current = periods[: len(periods) - len(ahead)], ahead[0]
    ahead[0] = current.after(time)
    spent = sum(period.variance for period in passed) + current.variance - ahead[0].variance
    # After a report a large move is expected, and says little of the moves to come.
    out = [*passed, current] if ahead[0].report < current.report else passed
    usual = periods[0].usual * max(len(passed), 1)
    whole = usual + sum(max(period.variance - period.usual, 0) for period in out if period.report)
    weight = usual / whole**2 if usual else 0
    size, expected = min(move * move * weight, _LARGEST_MOVE**2), spent * weight
    today, later = (
        math.sqrt((1 + (fall if move < 0 else rise) * size) / (1 + typical * expected))
        for fall, rise, typical in (_TODAY, _LATER)
    )
    calm = 1 - _CALM_AFTER_REPORT * (1 - usual / whole) if usual else 1
    left = []
    for days, period in enumerate(ahead, len(passed)):
        scale = calm * later ** (_FADING ** (days - 1)) if days else today
        left.append(
            period._replace(
                bar=period.bar - current.bar + 1, night=scale * period.night, session=scale * period.session
            )
        )
    return tuple(left)


def _step(
    step: Step, whole: Sequence[TradingPeriod], left: Sequence[TradingPeriod], close: float, price: float
) -> Step:
    """The step's own shape, at the width of the variance that is left."""
    inside = [period for period in left if period.bar <= step.horizon]
    before = sum(period.variance for period in whole if period.bar <= step.horizon)
    share = sum(period.variance for period in inside) / before if before else 1
    median, scale = price * (step.median / close) ** min(share, 1), math.sqrt(share)
    prices = tuple(median * (each / step.median) ** scale for each in step.prices)
    reports = {period.earnings for period in inside}
    earnings = True if True in reports else None if None in reports else False
    return Step(step.horizon, inside[-1].target, prices, chance_above(prices, close), earnings, step.model)
