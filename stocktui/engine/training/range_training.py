"""Planning a fit of `quantile-lstm`: one model for all the sources, split on the same days for each."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import FEWEST
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.engine.runtime import limits
from stocktui.engine.training.plan import Plan
from stocktui.engine.training.recipes import Recipe
from stocktui.errors import StocktuiError, UsageError

_FEWEST_BARS = FEWEST + 2 * limits.HORIZON
_FEWEST_FRESH = 100  # Days after the shipped model's cut-off, to split three ways.


@dataclass(frozen=True, eq=False)
class Lesson:
    histories: list[History]  # Without their test bars.
    last_taught: date  # Later bars are for validation.
    weights: list[NDArray[Any]]  # To start from; empty for a fresh start.


def plan(histories: list[History], recipe: Recipe, start: SavedModel | None) -> Plan:
    days = np.unique(np.concatenate([history.bars.days for history in histories]))
    notes = []
    # Only days that the starting weights never saw can judge a fit, so the shares are shares of those.
    fresh = np.count_nonzero(days > np.datetime64(start.card.cutoff)) if start else len(days)
    if start and fresh < _FEWEST_FRESH:
        notes.append(
            f"starting from scratch: the shipped weights have seen the days up to {start.card.cutoff}"
        )
        start, fresh = None, len(days)
    if start and tuple(start.card.recipe["units"]) != recipe.units:
        raise UsageError("other units do not fit the shipped weights: set warm_start to false")
    tested, validated = round(fresh * recipe.test), round(fresh * recipe.validation)
    last_seen, last_taught = days[-1 - tested], days[max(len(days) - 1 - tested - validated, 0)]

    seen, tests = [], []
    for history in histories:
        taught, known = history.bars.days.searchsorted([last_taught, last_seen], side="right")
        tests.append(np.arange(known, len(history) - 1))
        if taught >= _FEWEST_BARS:
            seen.append(history[:known])
        else:
            symbol = history.bars.symbol
            notes.append(f"{symbol}: not trained on, with only {taught} bars up to {last_taught}")
    if not seen:
        raise StocktuiError(f"{recipe.name} needs a source with {_FEWEST_BARS} bars up to {last_taught}")
    card = ModelCard(
        name=recipe.name,  # For messages, until it is saved under a name of its own.
        kind="range",
        recipe=msgspec.to_builtins(recipe),
        symbols=tuple(history.bars.symbol for history in seen),
        interval="1d",
        first_bar=str(min(history.bars.days[0] for history in seen)),
        last_bar=str(last_seen),
        details={
            "bars": sum(map(len, seen)),
            "with_earnings": sum(bool(history.earnings) for history in seen),
            "started_from": start.card.name if start else None,
        },
    )
    lesson = Lesson(seen, last_taught.item(), start.weights() if start else [])
    return Plan("stocktui.engine.training.range_fit:fit", lesson, card, tests, tuple(notes))
