"""The chance of a price: of closing beyond it, and of touching it on the way."""

import math
from dataclasses import dataclass

import numpy as np

from stocktui.engine.forecast.result import Z_SCORES, Step, chance_above
from stocktui.errors import UsageError

NORMAL_QUANTILES = np.array(Z_SCORES)


@dataclass(frozen=True)
class Odds:
    """The chances of one price at one horizon."""

    horizon: int
    price: float
    above: bool  # The price is over the last close, so "beyond" means higher.
    touch: float  # That a high or a low reaches the price by the horizon.
    beyond: float  # That the horizon's close is past it.
    capped: bool  # The price is past the outer quantile, so both chances are only upper bounds.


def check_price(price: float) -> None:
    if not 0 < price < math.inf:
        raise UsageError("`price` must be a number above 0")


def odds(step: Step, close: float, price: float) -> Odds:
    check_price(price)
    above = price >= close
    higher, p_up = (min(max(chance_above(step.prices, each), 0.025), 0.975) for each in (price, close))
    beyond, p_same_way = (higher, p_up) if above else (1 - higher, 1 - p_up)
    capped = price > step.prices[-1] if above else price < step.prices[0]
    touch = _chance_of_touch(beyond, p_same_way, step)
    return Odds(step.horizon, price, above, math.ceil(100 * touch) / 100 if capped else touch, beyond, capped)


def _chance_of_touch(beyond: float, p_same_way: float, step: Step) -> float:
    """The chance of touching a level, by reflection: about half of the paths that touch it end beyond it.

    The rest is fitted to real highs and lows of 2010 to 2022. An opening gap skips the levels near the
    close, and a report's gap those further out too, which matters less the longer the horizon.
    """
    reflected = min(beyond / min(max(p_same_way, 0.4), 0.6), 1)
    skipped = 0.13 / math.sqrt(step.horizon)
    touch = reflected * (1.06 - (0.04 + skipped) * reflected) * (1 - skipped * bool(step.earnings))
    return max(touch, beyond)
