"""Training `quantile-lstm`, one model of ranges for all the sources. `range_fit` is the child's part."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import MIN_RETURNS
from stocktui.engine.forecast import saved_models
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.engine.market.bars import Floats
from stocktui.engine.runtime import limits
from stocktui.engine.training.jobs import Job
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result
from stocktui.engine.training.train import FittedModel, ModelTraining, Trainer
from stocktui.errors import StocktuiError, UsageError

_FIT = "stocktui.engine.training.range_fit:fit"
_IN_USE = "the model in use"
_MIN_BARS = MIN_RETURNS + 2 * limits.HORIZON
_MIN_NEW_DAYS = 100  # After the shipped model's cut-off, to split three ways.


class RangeTraining(ModelTraining):
    """Splits all histories on the same days, fits one network, forecasts the test bars, scores and saves."""

    @staticmethod
    def group(sources: Sequence[Any]) -> list[list[Any]]:
        return [list(sources)] if sources else []

    @staticmethod
    def exogenous(recipe: Recipe, catalogue: Catalogue) -> set[str]:
        return catalogue.exogenous_in_use()  # The network reads none, but it is compared with those models.

    def __init__(self, histories: list[History], recipe: Recipe) -> None:
        self.recipe, self.left_out, self.notes, self.tests = recipe, {}, [], {}
        days = np.unique(np.concatenate([history.bars.days for history in histories]))
        start = saved_models.read(saved_models.SHIPPED) if recipe.warm_start else None
        # Only days that the starting weights never saw can judge a fit, so the shares are shares of those.
        new_days = np.count_nonzero(days > np.datetime64(start.card.cutoff)) if start else len(days)
        if start and new_days < _MIN_NEW_DAYS:
            self.notes.append(
                f"starting from scratch: the shipped model was already trained up to {start.card.cutoff}"
            )
            start, new_days = None, len(days)
        if start and tuple(start.card.recipe["units"]) != recipe.units:
            raise UsageError(
                "the shipped weights need the default units: to change them, set warm_start to false"
            )
        tested, validated = round(new_days * recipe.test), round(new_days * recipe.validation)
        cutoff, train_end = days[-1 - tested], days[max(len(days) - 1 - tested - validated, 0)]

        seen = []  # The histories that are long enough, without their test bars.
        for history in histories:
            trained, known = history.bars.days.searchsorted([train_end, cutoff], side="right")
            self.tests[history] = np.arange(known, len(history) - 1)
            if trained >= _MIN_BARS:
                seen.append(history[:known])
            else:
                symbol = history.bars.symbol
                self.notes.append(f"{symbol}: not trained on, with only {trained} bars up to {train_end}")
        if not seen:
            raise StocktuiError(f"{recipe.name} needs a source with {_MIN_BARS} bars up to {train_end}")
        self.seen, self.train_end, self.weights = seen, train_end.item(), start.weights() if start else []
        self.card = ModelCard(
            name=recipe.name,  # For messages, until it is saved under a name of its own.
            kind="range",
            recipe=msgspec.to_builtins(recipe),
            symbols=tuple(history.bars.symbol for history in seen),
            interval="1d",
            first_bar=str(min(history.bars.days[0] for history in seen)),
            last_bar=str(cutoff),
            details={
                "bars": sum(map(len, seen)),
                "with_earnings": sum(bool(history.earnings) for history in seen),
                "started_from": start.card.name if start else None,
            },
        )

    def fit(self, job: Job) -> FittedModel:
        curves, network, weights = job.call(_FIT, self.seen, self.train_end, self.weights, self.recipe)
        saved = SavedModel.of(self.card, network, weights)
        model, horizons = RangeModel(saved), self.recipe.horizons
        forecasts: dict[History, Floats] = {}
        for history, origins in self.tests.items():
            forecasts[history] = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
            try:
                if len(origins):
                    forecasts[history] = model.quantiles(history, origins, horizons)
            except StocktuiError as error:
                job.note(str(error))
        return FittedModel(saved, curves, self.tests, forecasts)

    def train(self, job: Job, trainer: Trainer) -> list[Result]:
        fitted = self.fit(job)
        results = trainer.save(self, fitted, trainer.score(fitted, job))
        in_use = trainer.catalogue.name_for
        return [
            replace(each, refit=trainer.against(in_use(each.symbol), _IN_USE, history, fitted, each))
            for each, history in zip(results, self.tests, strict=True)
        ]
