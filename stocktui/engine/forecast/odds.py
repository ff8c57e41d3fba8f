"""The chance of a price: of closing beyond it, and of touching it on the way."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from stocktui.engine.forecast.result import LEVELS, Step
from stocktui.engine.market.bars import Floats
from stocktui.errors import UsageError

NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
_SCORES = np.linspace(NORMAL[0], NORMAL[-1], 401)
_ABOVE = np.array([1 - NormalDist().cdf(score) for score in _SCORES])


@dataclass(frozen=True)
class Odds:
    horizon: int
    price: float
    above: bool  # The price is over the last close, so "beyond" means higher.
    touch: float  # That a high or a low reaches the price by the horizon.
    beyond: float  # That the horizon's close is past it.
    capped: (
        bool  # The price is past the outer quantile: both chances are under their figures, by who knows what.
    )


def check_price(price: float) -> None:
    if not 0 < price < math.inf:
        raise UsageError("the price must be a number above 0")


def chance_above(returns: Floats, level: float) -> Floats:
    """For quantiles along the last axis. Between two it follows a bell curve, and past the outer ones it stops."""
    low, width = returns[..., :-1], np.diff(returns)
    passed = np.clip((level - low) / np.maximum(width, 1e-15), 0, 1)
    return np.asarray(np.interp(NORMAL[0] + passed @ np.diff(NORMAL), _SCORES, _ABOVE).round(6))


def touch_chance(beyond: Floats, onward: Floats, horizon: int, report: Floats) -> Floats:
    """From the chance of closing beyond a price, that of any move in its direction, and a report inside (0 or 1)."""
    return beyond / onward


def odds(step: Step, close: float, price: float) -> Odds:
    check_price(price)
    returns, level = np.log(np.array(step.prices) / close), math.log(price) - math.log(close)
    above = price >= close
    beyond, onward = (
        chance if above else 1 - chance for chance in (chance_above(returns, level), np.array(step.p_up))
    )
    touch = touch_chance(beyond, onward, step.horizon, np.array(float(bool(step.earnings))))
    capped = price > step.prices[-1] if above else price < step.prices[0]
    return Odds(step.horizon, price, above, float(touch), float(beyond), capped)
