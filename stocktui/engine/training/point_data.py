"""Which inputs and which bars a point model gets, and how the bars are split by time."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns, windows
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Ints
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NewsCoverage, NewsState
from stocktui.errors import StocktuiError

_MIN_TRAIN = 20
_MIN_VALIDATION = 5  # A model's ranges come from its errors on these.
_ENOUGH_NEWS = 120  # Trading days that headlines must cover for a model to learn from them.
_SPARSEST_NEWS = 0.1  # The share of a span's days that must have a headline for it to count as covered.
_SOURCES = {"vix": "^VIX prices", "yield": "^TNX prices"}


class TimeSplit(NamedTuple):
    """The bars that forecasts are made from: in this order in time, with gaps as long as the horizon."""

    train: Ints
    validation: Ints
    test: Ints


class Selection(NamedTuple):
    """What a recipe comes to on one history."""

    features: windows.Features  # Without the inputs that were left out.
    split: TimeSplit
    left_out: dict[str, str]  # The reason for each.
    news: NewsCoverage | None  # None for a recipe that reads no headlines.


def features(recipe: Recipe, inputs: tuple[str, ...] | None = None) -> windows.Features:
    return windows.Features(
        inputs=inputs or recipe.inputs,
        target=recipe.target,
        by_volatility=recipe.scales_by_volatility,
        scorer=recipe.scorer,
    )


def select(history: History, recipe: Recipe) -> Selection:
    """The recipe's inputs that the history has enough of, and the split of the bars that have them all."""
    bars, has_news = history.bars, history.has_news
    left_out = {
        name: f"there are no {_SOURCES.get(name, 'figures from FRED')} for these bars"
        for name in features(recipe).unavailable(history)
    }
    wanted = _remaining(history, recipe, left_out)
    known = np.isfinite(returns.ahead(bars, np.arange(len(bars)), recipe.horizons))
    origins = np.flatnonzero(windows.complete(wanted.table(history), bars, recipe.window) & known[:, 0])
    # The span does not depend on the inputs, so that a comparison of inputs gives all the same bars.
    daily = bars.interval == "1d"
    span = origins[_densest(has_news[origins])] if daily and len(origins) else origins
    long_enough = len(span) >= min(_ENOUGH_NEWS, 0.9 * len(origins)) and bool(has_news.any())
    used = span if long_enough and recipe.span == "headlines" else origins
    split = _split_by_time(used, used[known[used].all(axis=1)], recipe)
    if len(split.train) < _MIN_TRAIN:
        raise _too_short(history, recipe, wanted, len(used))
    if "sentiment" not in recipe.inputs:
        return Selection(wanted, split, left_out, None)

    learnable = (long_enough or recipe.span == "all") and bool(has_news[: split.train[-1] + 1].any())
    first, last = (used[0], used[-1] + 1) if learnable else (0, len(bars) - 1)
    counts = int(has_news[first : last + 1].sum()), int(last - first + 1)
    state: NewsState = "enough" if learnable else "too late" if long_enough else "too few"
    news = NewsCoverage(bars.symbol, state, *counts, bars.when(first), bars.when(last), daily)
    if not learnable:
        left_out = {"sentiment": str(news)} | left_out
    return Selection(_remaining(history, recipe, left_out), split, left_out, news)


def _remaining(history: History, recipe: Recipe, left_out: dict[str, str]) -> windows.Features:
    if not (inputs := tuple(name for name in recipe.inputs if name not in left_out)):
        raise StocktuiError(f"{history.bars.symbol}: no input is left: {'; '.join(left_out.values())}")
    return features(recipe, inputs)


def _densest(has_news: NDArray[np.bool_]) -> slice:
    """The span with the most days of news over the sparsest share, which leaves out stray old headlines."""
    surplus = np.append(0, np.cumsum(has_news - _SPARSEST_NEWS))
    end = int(np.argmax(surplus - np.minimum.accumulate(surplus)))
    return slice(int(np.argmin(surplus[: end + 1])), end)


def _too_short(history: History, recipe: Recipe, wanted: windows.Features, origins: int) -> StocktuiError:
    bars = history.bars
    needed = wanted.warm_up + recipe.window - 1 + recipe.horizons[0] + _min_origins(recipe)
    found = f"there are {len(bars)}" if len(bars) < needed else f"only {origins} windows are complete"
    return StocktuiError(
        f"{bars.symbol}: {recipe.name} with a window of {recipe.window} needs {needed} bars "
        f"of {bars.interval}, and {found}"
    )


def _split_by_time(origins: Ints, labelled: Ints, recipe: Recipe) -> TimeSplit:
    """Splits `origins`, of which `labelled` are those with an outcome at every horizon, as a fit needs."""

    def before(later: Ints) -> Ints:
        return labelled[labelled + max(recipe.horizons) < later[0]] if len(later) else labelled

    test = origins[len(origins) - math.ceil(recipe.test * len(origins)) :]
    validation = before(test)[-max(math.ceil(recipe.validation * len(origins)), _MIN_VALIDATION) :]
    return TimeSplit(before(validation)[: None if len(validation) else 0], validation, test)


def _min_origins(recipe: Recipe) -> int:
    unlabelled = max(recipe.horizons) - min(recipe.horizons)
    splits = ((n, _split_by_time(np.arange(n), np.arange(n - unlabelled), recipe)) for n in count(_MIN_TRAIN))
    return next(n for n, split in splits if len(split.train) >= _MIN_TRAIN)
