"""What a symbol's forecast says of its options: the move to each expiry, and the chance of each strike."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.moves import mean_move
from stocktui.engine.forecast.result import LEVELS, Forecast, Step, chance_above
from stocktui.engine.forecast.service import Forecasts
from stocktui.engine.forecast.targets import finished_by, reports_between
from stocktui.engine.market.options import Chain, OptionType
from stocktui.engine.market.quote import Trade
from stocktui.errors import StocktuiError

_SMALLEST_SPLIT = 1.45  # Two prices that are further apart may be in different shares.


class MoveToExpiry(NamedTuple):
    """What the model expects until an expiry. Past its reach, it has no move and no horizon."""

    move: float | None = None  # The mean size, in per cent of the price.
    horizon: int | None = None
    earnings: bool | None = None  # Whether a report comes first; None if the dates are not known.


class StrikeChance(NamedTuple):
    """The chance of ending in the money. Past the outer quantiles only a bound is known."""

    chance: float | None = None
    under: float | None = None
    over: float | None = None


@dataclass
class OptionOdds:
    """One symbol's forecast, read at the expiries of its options."""

    service: Forecasts
    history: History
    at_close: Forecast
    now: Forecast  # From the latest price.
    _earlier: dict[int, Forecast] = field(default_factory=dict)  # By the number of bars that each saw.

    def move(self, expiry: date, chain: Chain | None = None) -> MoveToExpiry:
        """The move from the latest price or, given a chain, from the moment of its prices.

        A straddle of last night has all of today in it, and perhaps a report that is out by now.
        """
        return self._move(self._when_priced(chain) if chain else self.now, expiry)

    def move_from(self, trade: Trade, expiry: date) -> MoveToExpiry:
        """The move from a price that a forecast once started from."""
        with suppress(StocktuiError):
            closed = self.at_close
            if trade.time < closed.price_time:
                closed = self._from_bars(finished_by(self.history, trade.time))
            return self._move(from_price(closed, trade), expiry)
        return MoveToExpiry()

    def is_in_todays_shares(self, price: float) -> bool:
        return _in_same_shares(price, self.now.price)

    def in_the_money(self, chain: Chain, option_type: OptionType, strike: float) -> StrikeChance:
        """An option's chance of ending in the money, from the latest price, however old the chain is."""
        step = _step_to(self.now, chain.expiry)
        if step is None or not self.is_in_todays_shares(chain.trade.price):
            return StrikeChance()
        above = chance_above(step.prices, strike)
        chance = above if option_type == "call" else 1 - above
        if step.prices[0] <= strike <= step.prices[-1]:
            return StrikeChance(round(chance, 4))
        return StrikeChance(under=LEVELS[0]) if chance < 0.5 else StrikeChance(over=LEVELS[-1])

    def _move(self, forecast: Forecast | None, expiry: date) -> MoveToExpiry:
        if forecast is None:
            return MoveToExpiry()
        if step := _step_to(forecast, expiry):
            size = mean_move(np.log(np.array(step.prices) / forecast.price))
            return MoveToExpiry(100 * float(size), step.horizon, step.earnings)
        last = forecast.steps[-1]
        if expiry <= last.target:
            return MoveToExpiry()
        start, end = (np.array([day], "M8[D]").astype(np.int64) for day in (last.target, expiry))
        (later,) = reports_between(self.history, start, end)
        return MoveToExpiry(
            earnings=later or last.earnings or (None if None in (later, last.earnings) else False)
        )

    def _when_priced(self, chain: Chain) -> Forecast | None:
        closed, trade = self.at_close, chain.trade
        with suppress(StocktuiError):
            if chain.day < closed.as_of or (chain.day == closed.as_of and trade.closed_by is None):
                earlier = finished_by(self.history, trade.closed_by or trade.time)
                closed = self._from_bars(earlier[: len(earlier.bars.between(end=chain.day))])
            if _in_same_shares(trade.price, closed.close):
                return from_price(closed, trade)
        return None

    def _from_bars(self, earlier: History) -> Forecast:
        if len(earlier) not in self._earlier:
            self._earlier[len(earlier)] = self.service.as_of(earlier, None)
        return self._earlier[len(earlier)]


def _step_to(forecast: Forecast, expiry: date) -> Step | None:
    """The step to the last close on or before an expiry. None if the forecast does not reach it."""
    reached = [step for step in forecast.steps if step.target <= expiry]
    return reached[-1] if reached and expiry <= forecast.steps[-1].target else None


def _in_same_shares(price: float, other: float) -> bool:
    return 1 / _SMALLEST_SPLIT < price / other < _SMALLEST_SPLIT
