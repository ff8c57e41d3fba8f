"""The chances of a price, and of a stop against a target. All are counted on the same paths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.forecast.paths import COUNT, simulate
from stocktui.engine.forecast.result import LEVELS, Forecast, Step, chance_above
from stocktui.engine.market.bars import Floats, Ints

_NOISE = 0.2  # The chance of reaching the stop that is given as noise's.
_FEWEST_GAPS = 16  # Paths, for a mean of their prices.


@dataclass(frozen=True)
class Odds:
    """The chances of one price at one horizon."""

    touch: float  # That a high or a low reaches the price by the horizon.
    beyond: float  # That the horizon's close is past it, as seen from the forecast's price.
    capped: bool  # The price is past the outer quantile, so both chances are only upper bounds.


@dataclass(frozen=True)
class Gap:
    """A session that opens beyond a stop, before the stop or the target has been reached."""

    chance: float
    price: float | None  # The mean of such opens, unless they are too rare to tell.


@dataclass(frozen=True)
class TradeOdds:
    """How a trade with a stop may end."""

    stop_first: tuple[float, ...]  # By the close of each bar ahead, like the next.
    target_first: tuple[float, ...]
    gap: Gap
    report_gap: Gap | None  # The part of it that a report opens, if the range was widened for one.
    noise_stop: float  # On the stop's side, the price that is reached one time in five.


def price_odds(forecast: Forecast, steps: Sequence[Step], price: float) -> list[Odds]:
    """The chances of a price at each of some of the forecast's steps."""
    paths, above = simulate(forecast, steps[-1].horizon), price >= forecast.price
    reach = paths.highs if above else -paths.lows
    found = []
    for step in steps:
        level = min(price, step.prices[-1]) if above else max(price, step.prices[0])
        # Where a model leans hard, even its outer quantile can be on the other side of the price now.
        distance = (math.log(level) - math.log(forecast.price)) * (1 if above else -1)
        higher = chance_above(step.prices, level)
        beyond = LEVELS[0] if level != price else higher if above else 1 - higher
        touch = max(float(np.mean(reach[: paths.legs(step.horizon)].max(axis=0) >= distance)), beyond)
        found.append(Odds(touch if level == price else math.ceil(100 * touch) / 100, beyond, level != price))
    return found


def trade_odds(forecast: Forecast, stop: float, target: float | None, horizon: int) -> TradeOdds:
    """A stop below the forecast's price is a long trade's, and one above it a short's."""
    paths, side = simulate(forecast, horizon), 1 if stop < forecast.price else -1
    # From here on a gain is above 0, for either side.
    opens, best, worst = (
        (paths.opens, paths.highs, paths.lows) if side > 0 else (-paths.opens, -paths.lows, -paths.highs)
    )
    floor = side * math.log(stop / forecast.price)
    ceiling = side * math.log(target / forecast.price) if target else math.inf
    leg, ended = _first((worst <= floor) | (best >= ceiling))
    at = (leg, np.arange(COUNT))
    opened, stopped, won = (
        opens[at].astype(float),
        ended & (worst[at] <= floor),
        ended & (best[at] >= ceiling),
    )
    # Of two levels within one leg, the nearer is the likelier to have come first.
    nearer = np.clip((ceiling - opened) / (ceiling - floor), 0, 1) if target else 1
    lost = np.where(stopped & won, nearer, stopped)
    bar = np.array([period.bar - 1 for period in paths.periods])[leg]
    stop_first, target_first = (
        tuple((np.bincount(bar, share, horizon).cumsum() / COUNT).tolist()) for share in (lost, ended - lost)
    )
    gapped, prices = stopped & (opened <= floor), forecast.price * np.exp(side * np.clip(opened, -5, 5))
    reports = np.array([period.report > 0 for period in paths.periods])
    widened = any(period.earnings and period.report > 0 for period in paths.periods)
    return TradeOdds(
        stop_first,
        target_first,
        _gap(gapped, prices),
        _gap(gapped & reports[leg], prices) if widened else None,
        forecast.price * math.exp(side * float(np.sort(worst.min(axis=0))[int(_NOISE * COUNT)])),
    )


def _first(reached: NDArray[np.bool_]) -> tuple[Ints, NDArray[np.bool_]]:
    """The first leg of each path that is marked, and whether any is."""
    return reached.argmax(axis=0), np.asarray(reached.any(axis=0))


def _gap(gapped: NDArray[np.bool_], prices: Floats) -> Gap:
    count = int(gapped.sum())
    return Gap(count / COUNT, float(np.exp(np.log(prices[gapped]).mean())) if count >= _FEWEST_GAPS else None)
