"""One run of `train`, and the steps of it that are the same for both kinds of model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Protocol

import msgspec
import numpy as np

from stocktui.engine.analysis.backtest import money_line
from stocktui.engine.features.history import History
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.model import first_unseen
from stocktui.engine.forecast.result import BOUNDS, MEDIAN
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.training import scoring
from stocktui.engine.training.jobs import Job, JobPool, catch_failure
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import (
    Curves,
    HeadToHead,
    Progress,
    Result,
    Stage,
    Track,
    TrainingRun,
    Watcher,
)
from stocktui.errors import Failure, StocktuiError

ScoresByHistory = dict[History, tuple[Score, ...]]
_UNNAMED = ""  # A model gets its name as it is saved, and is saved with its scores.


class FittedModel(NamedTuple):
    """A model straight from its fit, with each history's test bars and its quantiles on them."""

    model: SavedModel
    curves: Curves
    tests: dict[History, Ints]
    forecasts: dict[History, Floats]


class ModelTraining(Protocol):
    """The training of one model: a PointTraining or a RangeTraining. Making one prepares its data."""

    card: ModelCard
    tests: dict[History, Ints]  # The bars to forecast from, which are all after the card's cut-off.
    left_out: dict[str, str]  # Inputs that were not available, each with a note that says why.
    notes: list[str]

    def __init__(self, histories: list[History], recipe: Recipe) -> None: ...

    @staticmethod
    def group(sources: Sequence[Any]) -> list[list[Any]]:
        """The sources, or their histories, in a list for each model."""

    @staticmethod
    def exogenous(recipe: Recipe, catalogue: Catalogue) -> set[str]:
        """The series of `History.exogenous` to load."""

    def fit(self, job: Job) -> FittedModel:
        """Fits the network in a child process, and forecasts the test bars."""

    def train(self, job: Job, trainer: "Trainer") -> list[Result]:
        """Fits, scores and saves the model."""


@dataclass
class Trainer:
    """Runs the training of each model, and scores and saves the models for them."""

    recipe: Recipe
    name: str | None
    now: datetime
    catalogue: Catalogue
    baselines: scoring.BaselineForecasts
    progress: Watcher
    _subjects: dict[ModelTraining, str] = field(default_factory=dict)
    _done: int = 0

    def run(self, kind: type[ModelTraining], histories: list[History], pool: JobPool) -> TrainingRun:
        for group in kind.group(histories):
            subject = group[0].bars.symbol if len(group) == 1 else f"{len(group)} symbols"
            with catch_failure(subject, pool.failures):
                training = kind(group, self.recipe)
                self._subjects[training] = subject
                for history, origins in training.tests.items():
                    self.baselines.start(history, origins, self.recipe.horizons)
        ended = {}
        for training, own in pool.run(lambda each, job: each.train(job, self), self._subjects, self._report):
            ended[training] = own or []
            self._done += 1
            self._report(training, "done", own[0].curves if own else Curves())
        results = tuple(result for training in self._subjects for result in ended[training])
        unscored = (
            Failure(result.symbol, f"not scored: too few bars after the cut-off, {result.card.last_bar}")
            for result in results
            if self.recipe.test and not result.scores
        )
        return TrainingRun(results, (*pool.failures, *unscored))

    def score(
        self, fitted: FittedModel, job: Job, rivals: Mapping[str, FittedModel] | None = None
    ) -> ScoresByHistory:
        """The scores of the model, of each baseline and of any `rivals`, on each history's test bars."""
        job.report("scoring", fitted.curves)
        horizons, scores = self.recipe.horizons, {}
        for history, origins in fitted.tests.items():
            baselines = self.baselines.get(history, horizons, job.cancelled)
            forecasts = {_UNNAMED: fitted.forecasts[history]} | baselines
            forecasts |= {name: rival.forecasts[history] for name, rival in (rivals or {}).items()}
            scores[history] = scoring.score(history, origins, horizons, forecasts, fitted.curves)
        return scores

    def save(self, training: ModelTraining, fitted: FittedModel, scores: ScoresByHistory) -> list[Result]:
        """Saves the model with its scores, and returns its result on each history."""
        rows = [msgspec.to_builtins(row) for own in scores.values() for row in _named(own, self.recipe.name)]
        card = msgspec.structs.replace(fitted.model.card, trained=self.now, scores=tuple(rows))
        subject = re.sub(r"[^A-Za-z0-9.]+", "-", self._subjects[training]).strip("-.")
        stem = self.name or self.recipe.name
        name = stem if self.name and len(self._subjects) == 1 else f"{stem[:50]}-{subject[:40] or 'own'}"
        saved = self.catalogue.saved.add(name, replace(fitted.model, card=card))
        horizon, tests, forecasts = self.recipe.horizons[0], training.tests, fitted.forecasts
        return [
            Result(
                symbol=history.bars.symbol,
                card=saved.card,
                curves=fitted.curves,
                scores=_named(own, saved.card.name),
                verdict=scoring.verdict(own, self.recipe),
                track=_track(history, tests[history], horizon, forecasts[history]) if own else None,
                notes=(*training.left_out.values(), *training.notes),
                left_out=tuple(training.left_out),
                backtest=money_line(history.bars, tests[history], forecasts[history]),
                refusal=self._why_no_forecast(saved, history),
            )
            for history, own in scores.items()
        ]

    def against(
        self, name: str, role: str, history: History, fitted: FittedModel, result: Result
    ) -> HeadToHead | None:
        """The new model against a named one, on the daily test bars that neither saw."""
        if not result.scores or history.bars.interval != "1d":
            return None
        origins, horizons = fitted.tests[history], self.recipe.horizons
        try:
            other = self.catalogue.model(name)
            unseen = origins >= first_unseen(other, history.bars)
            origins, ours = origins[unseen], fitted.forecasts[history][unseen]
            theirs = other.quantiles(history, origins, horizons) if len(origins) else ours
        except StocktuiError as error:
            return HeadToHead(name, None, f"not compared with {role}: {error}")
        scores = scoring.score(history, origins, horizons, {result.model: ours, name: theirs}, result.curves)
        if not scores:
            return HeadToHead(name, None, f"not compared with {name}: no test bar is after both cut-offs")
        return scoring.head_to_head(scores, role)

    def _why_no_forecast(self, saved: SavedModel, history: History) -> str | None:
        try:
            self.catalogue.open(saved).quantiles(history, np.array([len(history) - 1]), self.recipe.horizons)
        except StocktuiError as error:
            return str(error)
        return None

    def _report(self, training: ModelTraining, stage: Stage, curves: Curves) -> None:
        epoch, epochs, total = len(curves.train), self.recipe.epochs, len(self._subjects)
        left = curves.seconds / epoch * (epochs - epoch) if stage == "fitting" and epoch > 1 else None
        self.progress(Progress(stage, self._subjects[training], self._done, total, epochs, curves, left))


def _named(scores: tuple[Score, ...], name: str) -> tuple[Score, ...]:
    return tuple(msgspec.structs.replace(row, model=name) if row.model == _UNNAMED else row for row in scores)


def _track(history: History, origins: Ints, horizon: int, quantiles: Floats) -> Track:
    bars, known = history.bars, origins + horizon < len(history)
    origins, (low, high) = origins[known], BOUNDS[80]
    prices = bars.close[origins, None] * np.exp(quantiles[known, 0])
    targets = origins + horizon
    return Track(
        horizon, bars.time[targets], bars.close[targets], prices[:, MEDIAN], prices[:, low], prices[:, high]
    )
