"""Training a point model, which forecasts one history's price or return. `point_fit` is the child's part."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from stocktui.engine.features import returns, windows
from stocktui.engine.features.history import History
from stocktui.engine.features.scaling import Scaling
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.point import Encoding
from stocktui.engine.forecast.result import DEFAULT, LEVELS
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.processes import ProcessPool
from stocktui.engine.training import point_data, scoring
from stocktui.engine.training.jobs import Job
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NO_HEADLINES, Result
from stocktui.engine.training.train import FittedModel, ModelTraining, Trainer

_FIT = "stocktui.engine.training.point_fit:fit"
_REHEARSE = "stocktui.engine.training.point_fit:rehearse"


class PointTraining(ModelTraining):
    """Prepares one history's data, fits a network to it, forecasts the test bars, scores and saves."""

    @staticmethod
    def group(sources: Sequence[Any]) -> list[list[Any]]:
        return [[source] for source in sources]

    @staticmethod
    def exogenous(recipe: Recipe, catalogue: Catalogue) -> set[str]:
        return set(point_data.features(recipe).exogenous)

    def __init__(self, histories: list[History], recipe: Recipe) -> None:
        (history,) = histories
        bars = history.bars
        features, split, missing, self.news = point_data.select(history, recipe)
        self.history, self.recipe, self.split, self.tests = history, recipe, split, {history: split.test}
        self.encoding, self.arrays = _encode(history, recipe, features, split.train)
        self.card = ModelCard(
            kind="point",
            recipe=msgspec.to_builtins(recipe),
            symbols=(bars.symbol,),
            interval=bars.interval,
            first_bar=bars.when(_window_bars(split.train, recipe).start).isoformat(),
            last_bar=bars.when(split.validation[-1] + max(recipe.horizons)).isoformat(),
            details=msgspec.to_builtins(self.encoding),
        )
        self.left_out = {name: f"{name} was left out: {reason}" for name, reason in missing.items()}
        self.notes = []
        if outside := np.count_nonzero(~self.encoding.can_forecast(bars.close[split.test])):
            share = f"{outside} of {len(split.test)} test bars"
            self.notes.append(f"on {share} the close is outside the range it was trained on")

    def rehearse(self, children: ProcessPool) -> None:
        """Has the idle children trace this fit's graph, so that its first epoch will come at once."""
        children.prime(_REHEARSE, self.arrays, self.split.train[:2], self.recipe)

    def fit(self, job: Job, export: bool = False, arrays: dict[str, Any] | None = None) -> FittedModel:
        """Fits and forecasts. Only with `export` does the model hold its network, which takes time."""
        bars, split, encoding = self.history.bars, self.split, self.encoding
        curves, network, outputs = job.call(_FIT, arrays or self.arrays, *split, self.recipe, export)
        on_validation, on_test = np.split(outputs, [len(split.validation)])
        if outputs.shape[1] == 1:  # The network gives a point, so its ranges come from its errors.
            points = encoding.quantiles(on_validation, bars, split.validation)[..., 0]
            errors = np.abs(returns.ahead(bars, split.validation, encoding.horizons) - points)
            errors /= encoding.unit(bars)[split.validation, None]
            encoding = msgspec.structs.replace(encoding, errors=_error_quantiles(errors))
        card = msgspec.structs.replace(self.card, details=msgspec.to_builtins(encoding))
        forecasts = {self.history: encoding.quantiles(on_test, bars, split.test)}
        return FittedModel(SavedModel(card, network), curves, self.tests, forecasts)

    def train(self, job: Job, trainer: Trainer) -> list[Result]:
        fitted, rivals = self.fit(job, export=True), {}
        if self.news and self.news.state == "enough" and len(self.split.test):
            rivals[NO_HEADLINES] = self._fit_without_headlines(job, fitted)
        (result,) = trainer.save(self, fitted, trainer.score(fitted, job, rivals))
        shipped = trainer.against(DEFAULT, "the shipped model", self.history, fitted, result)
        headlines = scoring.headlines_verdict(result.scores)
        return [replace(result, news=self.news, headlines=headlines, shipped=shipped)]

    def _fit_without_headlines(self, job: Job, fitted: FittedModel) -> FittedModel:
        """The same fit, from the same starting weights, on the history as if it never had a headline."""
        silent = replace(
            self.history, exogenous=self.history.exogenous | {"headlines": np.zeros(len(self.history))}
        )
        arrays = self.arrays | {"rows": self.encoding.rows(silent).astype(np.float32)}
        return self.fit(replace(job, report=lambda *_: job.report("ablating", fitted.curves)), arrays=arrays)


def _window_bars(origins: Ints, recipe: Recipe) -> slice:
    return slice(max(origins[0] - recipe.window + 1, 0), origins[-1] + 1)


def _encode(
    history: History, recipe: Recipe, features: windows.Features, train: Ints
) -> tuple[Encoding, dict[str, Floats]]:
    """The cap and the scalers, fitted on the training bars alone, and the scaled arrays for the child."""
    bars, close = history.bars, history.bars.close
    ahead = returns.ahead(bars, np.arange(len(bars)), recipe.horizons) / features.unit(bars)[:, None]
    cap = recipe.cap * float(np.nanstd(ahead[train, 0])) / recipe.horizons[0] ** 0.5 or None
    if cap:  # Only what the network learns from: a later crash stays in the target.
        limit = cap * np.sqrt(recipe.horizons)
        ahead[train] = np.clip(ahead[train], -limit, limit)
    unchanged = np.zeros_like(ahead) + (close[:, None] if recipe.target == "price" else 0)
    targets = unchanged * np.exp(ahead) if recipe.target == "price" else ahead
    # Returns in units of volatility need no scaler, and without one an output of 0 is no change.
    natural = Scaling((0.0,) * len(recipe.horizons), tuple(np.sqrt(recipe.horizons).tolist()))

    features, seen = msgspec.structs.replace(features, cap=cap), _window_bars(train, recipe)
    table = features.table(history)[seen]
    finite = np.isfinite(table).all(axis=1)
    encoding = Encoding(
        **msgspec.structs.asdict(features),
        window=recipe.window,
        horizons=recipe.horizons,
        input_scaling=Scaling.fit(recipe.scaler, table[finite]),
        target_scaling=natural if features.by_volatility else Scaling.fit(recipe.scaler, targets[train]),
        trained_range=(float(close[seen][finite].min()), float(close[seen][finite].max())),
    )
    arrays = {
        "rows": encoding.rows(history),
        "targets": encoding.target_scaling.apply(targets),
        "unchanged": encoding.target_scaling.apply(unchanged),
        "scaling": np.array([encoding.target_scaling.centre, encoding.target_scaling.spread]),
        "units": features.unit(bars),
    }
    return encoding, {name: array.astype(np.float32) for name, array in arrays.items()}


def _error_quantiles(errors: Floats) -> tuple[tuple[float, ...], ...]:
    """Each level's distance from the point: even on both sides, so that the point stays the median."""
    sides = 2 * np.array(LEVELS) - 1
    # Weibull's positions give a new error the stated chance of falling inside, however few the old ones.
    distances = np.sign(sides) * np.quantile(errors, np.abs(sides), axis=0, method="weibull").T
    return tuple(map(tuple, distances.tolist()))
