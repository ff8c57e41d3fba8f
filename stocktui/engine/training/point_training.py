"""Training a point model, which forecasts one history's price or return. `point_fit` is the child's part."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import msgspec
import numpy as np

from stocktui.engine.features import returns, windows
from stocktui.engine.features.history import History
from stocktui.engine.features.scaling import Scaling
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.point import Encoding
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.training.jobs import Job
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result
from stocktui.engine.training.train import FittedModel, ModelTraining, Trainer
from stocktui.errors import StocktuiError

_FIT = "stocktui.engine.training.point_fit:fit"
_MIN_TRAIN = 20
_MIN_VALIDATION = 5  # A model's ranges come from its errors on these.
_WHY_LEFT_OUT = {
    "sentiment": "no training bar has a headline",
    "vix": "there are no ^VIX prices for these bars",
    "yield": "there are no ^TNX prices for these bars",
}


class TimeSplit(NamedTuple):
    """The bars that forecasts are made from: in this order in time, with gaps as long as the horizon."""

    train: Ints
    validation: Ints
    test: Ints


class PointTraining(ModelTraining):
    """Prepares one history's data, fits a network to it, forecasts the test bars, scores and saves."""

    @staticmethod
    def group(sources: Sequence[Any]) -> list[list[Any]]:
        return [[source] for source in sources]

    @staticmethod
    def exogenous(recipe: Recipe, catalogue: Catalogue) -> set[str]:
        return set(windows.exogenous(recipe.inputs))

    def __init__(self, histories: list[History], recipe: Recipe) -> None:
        (history,) = histories
        bars = history.bars
        ahead = returns.ahead(bars, np.arange(len(bars)), recipe.horizons)
        inputs, split = _inputs_and_split(history, recipe, ahead)
        self.history, self.recipe, self.split, self.tests = history, recipe, split, {history: split.test}
        self.encoding, self.arrays = _encode(history, recipe, inputs, ahead, split.train)
        self.card = ModelCard(
            kind="point",
            recipe=msgspec.to_builtins(recipe),
            symbols=(bars.symbol,),
            interval=bars.interval,
            first_bar=bars.when(_window_bars(split.train, recipe).start).isoformat(),
            last_bar=bars.when(split.validation[-1] + max(recipe.horizons)).isoformat(),
            details=msgspec.to_builtins(self.encoding),
        )
        self.left_out = tuple(name for name in recipe.inputs if name not in inputs)
        self.notes = [f"{name} was left out: {_WHY_LEFT_OUT[name]}" for name in self.left_out]
        if outside := np.count_nonzero(~self.encoding.can_forecast(bars.close[split.test])):
            share = f"{outside} of {len(split.test)} test bars"
            self.notes.append(f"on {share} the close is outside the range it was trained on")

    def fit(self, job: Job, export: bool = False) -> FittedModel:
        """Fits and forecasts. Only with `export` does the model hold its network, which takes time."""
        bars, split, encoding = self.history.bars, self.split, self.encoding
        curves, network, outputs = job.call(_FIT, self.arrays, *split, self.recipe, export)
        on_validation, on_test = np.split(outputs, [len(split.validation)])
        if outputs.shape[1] == 1:  # The network gives a point, so its ranges come from its errors.
            points = encoding.quantiles(on_validation, bars.close[split.validation])[..., 0]
            errors = np.abs(returns.ahead(bars, split.validation, encoding.horizons) - points)
            encoding = msgspec.structs.replace(encoding, errors=_error_quantiles(errors))
        card = msgspec.structs.replace(self.card, details=msgspec.to_builtins(encoding))
        forecasts = {self.history: encoding.quantiles(on_test, bars.close[split.test])}
        return FittedModel(SavedModel(card, network), curves, forecasts)

    def train(self, job: Job, trainer: Trainer) -> list[Result]:
        fitted = self.fit(job, export=True)
        scores = trainer.score(self, fitted, job)
        (result,) = trainer.save(self, fitted, scores)
        news = float(windows.has_news(self.history).mean()) if "sentiment" in self.recipe.inputs else None
        return [replace(result, left_out=self.left_out, news_share=news)]


def _inputs_and_split(history: History, recipe: Recipe, ahead: Floats) -> tuple[tuple[str, ...], TimeSplit]:
    """The recipe's inputs that the training bars have, and the split of the bars that have them all."""
    missing = windows.unavailable(history, recipe.inputs)
    inputs: tuple[str, ...] = tuple(name for name in recipe.inputs if name not in missing)
    if inputs:
        split = _split(history, recipe, inputs, ahead)
        if not windows.has_news(history)[: split.train[-1] + 1].any():
            inputs = tuple(name for name in inputs if name != "sentiment")
    if not inputs:
        reasons = "; ".join(_WHY_LEFT_OUT[name] for name in recipe.inputs)
        raise StocktuiError(f"{history.bars.symbol}: no input is left: {reasons}")
    return inputs, split


def _split(history: History, recipe: Recipe, inputs: tuple[str, ...], ahead: Floats) -> TimeSplit:
    bars, known = history.bars, np.isfinite(ahead)
    complete = windows.complete(windows.table(history, inputs, recipe.target), bars, recipe.window)
    origins = np.flatnonzero(complete & known[:, 0])
    split = _split_by_time(origins, np.flatnonzero(complete & known.all(axis=1)), recipe)
    if len(split.train) >= _MIN_TRAIN:
        return split
    needed = windows.warm_up(inputs, recipe.target) + recipe.window - 1 + recipe.horizons[0]
    needed += _min_origins(recipe)
    found = f"missing values leave only {len(origins)} complete windows"
    if len(bars) < needed:
        found = f"there are {len(bars)}"
    raise StocktuiError(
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


def _window_bars(origins: Ints, recipe: Recipe) -> slice:
    return slice(max(origins[0] - recipe.window + 1, 0), origins[-1] + 1)


def _encode(
    history: History, recipe: Recipe, inputs: tuple[str, ...], ahead: Floats, train: Ints
) -> tuple[Encoding, dict[str, Floats]]:
    """The cap and the scalers, fitted on the training bars alone, and the scaled arrays for the child."""
    close, ahead = history.bars.close, ahead.copy()
    cap = recipe.cap * float(np.nanstd(ahead[train, 0])) / recipe.horizons[0] ** 0.5 or None
    if cap:  # Only what the network learns from: a later crash stays in the target.
        limit = cap * np.sqrt(recipe.horizons)
        ahead[train] = np.clip(ahead[train], -limit, limit)
    unchanged = np.zeros_like(ahead) + (close[:, None] if recipe.target == "price" else 0)
    targets = unchanged * np.exp(ahead) if recipe.target == "price" else ahead

    table, seen = windows.table(history, inputs, recipe.target, cap), _window_bars(train, recipe)
    finite = np.isfinite(table[seen]).all(axis=1)
    encoding = Encoding(
        inputs=inputs,
        target=recipe.target,
        window=recipe.window,
        horizons=recipe.horizons,
        cap=cap,
        input_scaling=Scaling.fit(recipe.scaler, table[seen][finite]),
        target_scaling=Scaling.fit(recipe.scaler, targets[train]),
        trained_range=(float(close[seen][finite].min()), float(close[seen][finite].max())),
    )
    arrays = {
        "rows": encoding.input_scaling.apply(table),
        "targets": encoding.target_scaling.apply(targets),
        "unchanged": encoding.target_scaling.apply(unchanged),
        "scaling": np.array([encoding.target_scaling.centre, encoding.target_scaling.spread]),
    }
    return encoding, {name: array.astype(np.float32) for name, array in arrays.items()}


def _error_quantiles(errors: Floats) -> tuple[tuple[float, ...], ...]:
    """Each level's distance from the point: even on both sides, so that the point stays the median."""
    sides = 2 * np.array(LEVELS) - 1
    # Weibull's positions give a new error the stated chance of falling inside, however few the old ones.
    distances = np.sign(sides) * np.quantile(errors, np.abs(sides), axis=0, method="weibull").T
    return tuple(map(tuple, distances.tolist()))
