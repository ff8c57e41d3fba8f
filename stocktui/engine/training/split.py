"""Training, validation and test bars: in that order in time, with a gap as long as the horizon between."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import Ints
from stocktui.engine.training.recipes import Recipe

_FEWEST_TRAIN = 20
_FEWEST_VALIDATION = 5  # A model's ranges come from its errors on these.


@dataclass(frozen=True, eq=False)
class Split:
    """Each part holds origins: the bars that forecasts are made from."""

    train: Ints
    validation: Ints
    test: Ints

    @property
    def enough(self) -> bool:
        return len(self.train) >= _FEWEST_TRAIN


@dataclass(frozen=True, eq=False)
class Examples:
    """A point model's data, with a row for each bar. Windows are gathered from it a batch at a time."""

    arrays: dict[str, NDArray[np.float32]]
    split: Split
    export: bool  # A comparison needs only the forecasts, not a network to keep.


def by_time(origins: Ints, answered: Ints, recipe: Recipe) -> Split:
    """`answered` are those `origins` that have an outcome at every horizon, as training needs."""

    def before(later: Ints) -> Ints:
        return answered[answered + max(recipe.horizons) < later[0]] if len(later) else answered

    test = origins[len(origins) - math.ceil(recipe.test * len(origins)) :]
    validation = before(test)[-max(math.ceil(recipe.validation * len(origins)), _FEWEST_VALIDATION) :]
    return Split(before(validation)[: None if len(validation) else 0], validation, test)


def fewest_origins(recipe: Recipe) -> int:
    unanswered = max(recipe.horizons) - min(recipe.horizons)
    sizes = count(_FEWEST_TRAIN)
    return next(n for n in sizes if by_time(np.arange(n), np.arange(n - unanswered), recipe).enough)
