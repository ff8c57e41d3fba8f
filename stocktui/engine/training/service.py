"""The entry to `train` and `compare`."""

import os
from contextlib import ExitStack, closing, suppress

from stocktui.engine.features.histories import Histories
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.saved_models import check_name
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.runtime.processes import ProcessPool, Stop, never
from stocktui.engine.training import STARTUP
from stocktui.engine.training.compare import Comparer
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.jobs import JobPool, Runner
from stocktui.engine.training.leaderboard import Comparison
from stocktui.engine.training.point_training import PointTraining
from stocktui.engine.training.range_training import RangeTraining
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NewsCoverage, TrainingRun, Watcher, unwatched
from stocktui.engine.training.scoring import BaselineForecasts
from stocktui.engine.training.sources import Loader, Sources
from stocktui.engine.training.train import ModelTraining, Trainer
from stocktui.errors import StocktuiError, UsageError


def _kind(recipe: Recipe) -> type[ModelTraining]:
    return RangeTraining if recipe.kind == "range" else PointTraining


class Training:
    """Loads the sources of a `train` or a `compare`, and keeps the child processes that run its fits."""

    def __init__(self, context: Context, histories: Histories, catalogue: Catalogue) -> None:
        self._context = context
        self._histories = histories
        self._catalogue = catalogue
        self._children = ProcessPool(context.closing, STARTUP)

    def rest(self) -> None:
        """Gives back the memory of TensorFlow, unless it is at work."""
        self._children.rest()

    def prepare(
        self, sources: Sources, recipe: Recipe, progress: Watcher, cancelled: Stop
    ) -> list[NewsCoverage]:
        """Gets ready for a `train` that may follow, and says how many headlines each source has for it."""
        kind = _kind(recipe)
        self._warm(1)
        loader = Loader(self._histories, progress, cancelled, no_note)
        histories, _ = loader.load(sources, recipe.interval, kind.exogenous(recipe, self._catalogue))
        trainings = []
        for history in histories if recipe.kind == "point" else ():
            with suppress(StocktuiError):  # `train` says why.
                trainings.append(PointTraining([history], recipe))
        if trainings:
            trainings[0].rehearse(self._children)
        return [each.news for each in trainings if each.news]

    def train(
        self,
        sources: Sources,
        recipe: Recipe,
        *,
        name: str | None = None,
        progress: Watcher = unwatched,
        cancelled: Stop = never,
        note: Note = no_note,
    ) -> TrainingRun:
        """Fits, scores and saves. One source's failure leaves the others; a cancel raises `Cancelled`."""
        if name is not None:
            check_name(name)
            if not self._catalogue.saved.is_free(name):
                raise UsageError(f"there is already a model called {name}")
        kind, catalogue = _kind(recipe), self._catalogue
        self._warm(len(kind.group(sources.names)))
        with closing(BaselineForecasts(catalogue, note)) as baselines, ExitStack() as stack:
            stack.callback(self._children.rest, keep=1)
            loader = Loader(self._histories, progress, cancelled, note)
            histories, failures = loader.load(sources, recipe.interval, kind.exogenous(recipe, catalogue))
            trainer = Trainer(recipe, name, self._context.now(), catalogue, baselines, progress)
            pool = JobPool(self._children, self._workers(), cancelled, note, failures)
            return trainer.run(kind, histories, pool)

    def compare(
        self,
        sources: Sources,
        grid: Grid,
        *,
        scheduler: str | None = None,
        progress: Watcher = unwatched,
        cancelled: Stop = never,
        note: Note = no_note,
    ) -> Comparison:
        """Fits and scores a grid, and saves no model. After a cancel it returns the fits that had ended."""
        recipes, context = grid.cells(len(sources.names)), self._context
        self._warm(0 if scheduler else len(recipes) * len(sources.names))
        wanted, failures = Loader(self._histories, progress, cancelled, note).pair(sources, recipes)
        with closing(BaselineForecasts(self._catalogue, note)) as baselines, ExitStack() as stack:
            stack.callback(self._children.rest, keep=1)
            runner: Runner = self._children
            workers = self._workers()
            if scheduler:
                from stocktui.engine.training.cluster import Cluster

                cluster = stack.enter_context(closing(Cluster(scheduler, context.settings.network.timeout)))
                runner, workers = cluster, cluster.slots
            pool = JobPool(runner, workers, lambda: cancelled() or context.closing.is_set(), note, failures)
            return Comparer(_kind, pool, baselines, context.db, progress).run(wanted)

    def _warm(self, fits: int) -> None:
        """Has TensorFlow load in the background, ready for this many fits at once."""
        self._children.warm(min(fits, self._workers()))

    def _workers(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self._context.settings.training.jobs or cores or 1
