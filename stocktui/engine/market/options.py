"""The calls and puts of one expiry, and what their prices imply."""

import math
from datetime import date, datetime, timedelta
from typing import Literal

import msgspec

from stocktui.engine.market.quote import Trade

OptionType = Literal["call", "put"]

_YEAR = timedelta(days=365)
_FEWEST_QUOTED = 0.1  # Of the contracts. Before the open Yahoo blanks them all but for a stray one.
_HIGHEST_VOLATILITY = 20.0


class Contract(msgspec.Struct, frozen=True, array_like=True):
    """One option. Its prices are per share, and None where nobody is bidding or asking."""

    strike: float
    bid: float | None = None
    ask: float | None = None
    open_interest: int | None = None

    @property
    def mid(self) -> float | None:
        return (self.bid + self.ask) / 2 if self.bid and self.ask else None


class Chain(msgspec.Struct, frozen=True):
    """Every option of one expiry, with the underlying's trade that came with their prices."""

    expiry: date
    trade: Trade
    day: date  # Of the trade, at the exchange.
    fetched: datetime
    calls: tuple[Contract, ...]  # Lowest strike first, like the puts.
    puts: tuple[Contract, ...]

    @property
    def has_bids(self) -> bool:
        quoted = [contract.mid is not None for contract in (*self.calls, *self.puts)]
        return self.straddle is not None or sum(quoted) > max(_FEWEST_QUOTED * len(quoted), 1)

    @property
    def at_the_money(self) -> tuple[Contract, Contract] | None:
        """The call and the put of the strike nearest the price, among the strikes that have both."""
        puts = {put.strike: put for put in self.puts}
        pairs = [(call, puts[call.strike]) for call in self.calls if call.strike in puts]
        return min(pairs, key=lambda pair: abs(pair[0].strike - self.trade.price), default=None)

    @property
    def straddle(self) -> float | None:
        """The sum of the mids of the two options at the money. None unless both have a bid and an ask."""
        pair = self.at_the_money
        return pair[0].mid + pair[1].mid if pair and pair[0].mid and pair[1].mid else None

    def implied_volatilities(self, option_type: OptionType, expires: datetime) -> list[float | None]:
        """Each call's or put's yearly volatility, by Black's formula on its mid.

        Yahoo's own figure is often false. None where the bid has no time value, and so says nothing of it.
        """
        years, forward = (expires - self.trade.time) / _YEAR, self._forward()
        discount, sign = min(self.trade.price / forward, 1), 1 if option_type == "call" else -1

        def volatility(contract: Contract) -> float | None:
            intrinsic = max(sign * (forward - contract.strike), 0)
            if years <= 0 or not contract.mid or (contract.bid or 0) / discount <= intrinsic:
                return None
            return _solve_black(contract.mid / discount, sign, forward, contract.strike, years)

        return [volatility(contract) for contract in (self.calls if option_type == "call" else self.puts)]

    def _forward(self) -> float:
        """The price for delivery at expiry, by put-call parity: it takes in interest and dividends."""
        pair = self.at_the_money
        if pair and pair[0].mid and pair[1].mid and pair[1].mid < pair[0].strike:
            return pair[0].strike + pair[0].mid - pair[1].mid
        return self.trade.price


def _black(sign: int, forward: float, strike: float, deviation: float) -> float:
    """The undiscounted price of a call (`sign` 1) or a put (-1), given the log return's deviation."""
    upper = math.log(forward / strike) / deviation + deviation / 2
    first, second = (math.erfc(-sign * score / math.sqrt(2)) / 2 for score in (upper, upper - deviation))
    return sign * (forward * first - strike * second)


def _solve_black(premium: float, sign: int, forward: float, strike: float, years: float) -> float | None:
    """The volatility at which Black's formula gives the premium, by bisection. None if no volatility does."""
    low, high, root = 0.0, _HIGHEST_VOLATILITY, math.sqrt(years)
    if _black(sign, forward, strike, high * root) <= premium:
        return None
    while high - low > 1e-5:
        middle = (low + high) / 2
        low, high = (
            (middle, high) if _black(sign, forward, strike, middle * root) < premium else (low, middle)
        )
    return (low + high) / 2
