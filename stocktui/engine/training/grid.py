"""The recipes of a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from stocktui.engine.training.recipes import Recipe
from stocktui.errors import UsageError

_MAX_FITS = 5_000


@dataclass(frozen=True)
class Grid:
    """The axes of a comparison. A recipe keeps its own setting on an axis that is empty or that it lacks."""

    recipes: Sequence[Recipe]
    losses: Sequence[str] = ()
    windows: Sequence[int | str] = ()
    inputs: Sequence[Sequence[str]] = ()
    seeds: Sequence[int | str] = ()

    def cells(self, symbols: int = 1) -> list[Recipe]:
        axes = {"loss": self.losses, "window": self.windows, "inputs": self.inputs, "seed": self.seeds}
        size = symbols * len(self.recipes) * math.prod(len(axis) or 1 for axis in axes.values())
        if size > _MAX_FITS:
            raise UsageError(f"that grid has {size:,} fits, and the most is {_MAX_FITS:,}")
        cells = []
        for recipe in self.recipes:
            if not recipe.test:
                raise UsageError("a comparison needs test bars: set test above 0")
            varied = {key: values for key, values in axes.items() if values and key in recipe.settings}
            for values in product(*varied.values()):
                cells.append(recipe.changed(dict(zip(varied, values, strict=True))))
        return list(dict.fromkeys(cells))
