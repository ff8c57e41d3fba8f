"""One run of `train`: fit a recipe to some histories, save the models, and say how they did."""

import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import datetime

import msgspec
import numpy as np

from stocktui.engine.features import windows
from stocktui.engine.features.history import History
from stocktui.engine.forecast.model import first_unseen
from stocktui.engine.forecast.result import BOUNDS, MEDIAN
from stocktui.engine.forecast.saved_models import SavedModel, SavedModels
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.training import scoring
from stocktui.engine.training.jobs import Pipeline, StartBaselines, Trained, at_once, score
from stocktui.engine.training.plan import Curves, Plan
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import (
    Progress,
    Refit,
    Result,
    Stage,
    Track,
    TrainingRun,
    Watcher,
)
from stocktui.errors import Cancelled, Failure, StocktuiError, UsageError

_UNNAMED = ""  # A model gets its name as it is saved, and is saved with its scores.


@dataclass(frozen=True, eq=False)
class _Job:
    subject: str
    histories: list[History]
    plan: Plan
    baselines: list[Future[dict[str, Floats]]]


@dataclass
class Trainer:
    pipeline: Pipeline
    models: SavedModels
    recipe: Recipe
    name: str | None
    now: datetime
    progress: Watcher
    _done: int = 0
    _total: int = 0

    def run(self, histories: list[History], workers: int, cancelled: Stop) -> TrainingRun:
        groups = [histories] if self.recipe.pooled and histories else [[history] for history in histories]
        jobs, failures, results = [], [], {}
        with self.pipeline.baselines() as start_baselines:
            for group in groups:
                subject = group[0].bars.symbol if len(group) == 1 else f"{len(group)} symbols"
                try:
                    jobs.append(self._job(subject, group, start_baselines))
                except UsageError:
                    raise
                except StocktuiError as error:
                    failures.append(Failure(subject, str(error)))
            self._total = len(jobs)
            for job, outcome in at_once(self._train, jobs, workers, cancelled):
                self._done += 1
                if isinstance(outcome, StocktuiError):
                    failures.append(Failure(job.subject, str(outcome)))
                else:
                    results[job] = outcome
                self._tell("done", job, results[job][0].curves if job in results else Curves())
        trained = tuple(result for job in jobs for result in results.get(job, ()))
        failures += [
            Failure(result.symbol, f"not scored: too few bars after the cut-off, {result.card.last_bar}")
            for result in trained
            if self.recipe.test and not result.scores
        ]
        return TrainingRun(trained, tuple(failures))

    def _job(self, subject: str, histories: list[History], start_baselines: StartBaselines) -> _Job:
        plan = self.pipeline.plan(histories, self.recipe)
        baselines = [
            start_baselines(history, origins, self.recipe.horizons)
            for history, origins in zip(histories, plan.tests, strict=True)
        ]
        return _Job(subject, histories, plan, baselines)

    def _train(self, job: _Job, cancelled: Stop) -> list[Result]:
        self._tell("starting", job, Curves())
        trained = self.pipeline.fit(
            job.plan, job.histories, self.recipe, lambda curves: self._tell("fitting", job, curves), cancelled
        )
        self._tell("scoring", job, trained.curves)
        tested = list(zip(job.histories, job.plan.tests, trained.forecasts, strict=True))
        scores = []
        for (history, origins, ours), baselines in zip(tested, job.baselines, strict=True):
            forecasts = {_UNNAMED: ours} | _wait(baselines, cancelled)
            scores.append(score(history, origins, self.recipe.horizons, forecasts, trained.curves))
        trained = replace(trained, saved=self._save(job, trained.saved, scores))
        return [self._result(job, trained, rows, *test) for rows, test in zip(scores, tested, strict=True)]

    def _save(self, job: _Job, saved: SavedModel, scores: list[tuple[Score, ...]]) -> SavedModel:
        listed = tuple(msgspec.to_builtins(row) for rows in scores for row in _named(rows, self.recipe.name))
        card = msgspec.structs.replace(saved.card, trained=self.now, scores=listed)
        subject = re.sub(r"[^A-Za-z0-9.]+", "-", job.subject).strip("-.")
        stem = self.name or self.recipe.name
        name = stem if self.name and self._total == 1 else f"{stem[:50]}-{subject[:40] or 'own'}"
        return self.models.add(name, replace(saved, card=card))

    def _result(
        self,
        job: _Job,
        trained: Trained,
        scores: tuple[Score, ...],
        history: History,
        origins: Ints,
        ours: Floats,
    ) -> Result:
        recipe, card = self.recipe, trained.saved.card
        return Result(
            symbol=history.bars.symbol,
            card=card,
            curves=trained.curves,
            scores=_named(scores, card.name),
            verdict=scoring.verdict(scores, of_ranges=recipe.loss == "pinball"),
            track=_track(history, origins, recipe.horizons[0], ours[:, 0]) if scores else None,
            left_out=tuple(name for name in recipe.inputs if name not in card.inputs),
            news_share=float(windows.has_news(history).mean()) if "sentiment" in recipe.inputs else None,
            notes=job.plan.notes,
            refusal=self._refusal(trained.saved, history),
            refit=self._refit(trained, history, origins, ours) if recipe.pooled and scores else None,
        )

    def _refusal(self, saved: SavedModel, history: History) -> str | None:
        last = np.array([len(history) - 1])
        try:
            self.pipeline.catalogue.open(saved).quantiles(history, last, self.recipe.horizons)
        except StocktuiError as error:
            return str(error)
        return None

    def _refit(self, trained: Trained, history: History, origins: Ints, ours: Floats) -> Refit:
        catalogue, horizons = self.pipeline.catalogue, self.recipe.horizons
        name = catalogue.name_for(history.bars.symbol)
        try:
            rival = catalogue.model(name)
            unseen = origins >= first_unseen(rival, history.bars)
            origins, ours = origins[unseen], ours[unseen]
            theirs = rival.quantiles(history, origins, horizons) if len(origins) else ours
        except StocktuiError as error:
            return Refit(name, None, f"not compared with the model in use: {error}")
        forecasts = {trained.saved.card.name: ours, name: theirs}
        scores = score(history, origins, horizons, forecasts, trained.curves)
        if not scores:
            return Refit(name, None, f"not compared with {name}: no test bar is after both cut-offs")
        return scoring.refit(scores)

    def _tell(self, stage: Stage, job: _Job, curves: Curves) -> None:
        epoch, epochs = len(curves.train), self.recipe.epochs
        left = curves.seconds / epoch * (epochs - epoch) if stage == "fitting" and epoch > 1 else None
        self.progress(Progress(stage, job.subject, self._done, self._total, epochs, curves, left))


def _wait(future: Future[dict[str, Floats]], cancelled: Stop) -> dict[str, Floats]:
    while not cancelled():
        try:
            return future.result(timeout=0.05)
        except TimeoutError:
            continue
    raise Cancelled


def _named(scores: tuple[Score, ...], name: str) -> tuple[Score, ...]:
    return tuple(msgspec.structs.replace(row, model=name) if row.model == _UNNAMED else row for row in scores)


def _track(history: History, origins: Ints, horizon: int, quantiles: Floats) -> Track:
    bars, known = history.bars, origins + horizon < len(history)
    origins, (low, high) = origins[known], BOUNDS[80]
    prices = bars.close[origins, None] * np.exp(quantiles[known])
    targets = origins + horizon
    return Track(
        horizon, bars.time[targets], bars.close[targets], prices[:, MEDIAN], prices[:, low], prices[:, high]
    )
