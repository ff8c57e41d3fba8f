"""Training, comparing and keeping models. TensorFlow loads only in child processes."""

import os
from contextlib import ExitStack
from dataclasses import replace

from stocktui.engine.features import windows
from stocktui.engine.features.histories import Histories
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.saved_models import check_name
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.runtime.processes import ProcessPool, Stop, never
from stocktui.engine.training.compare import Comparer
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.jobs import Pipeline, Runner
from stocktui.engine.training.leaderboard import Comparison
from stocktui.engine.training.plan import STARTUP
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import TrainingRun, Watcher, unwatched
from stocktui.engine.training.sources import Loader, Sources
from stocktui.engine.training.train import Trainer
from stocktui.errors import UsageError


class Training:
    def __init__(self, context: Context, histories: Histories, catalogue: Catalogue) -> None:
        self._context = context
        self._histories = histories
        self._catalogue = catalogue
        self._children = ProcessPool(context.closing, STARTUP)

    def rest(self) -> None:
        """Give back the memory of TensorFlow, unless it is at work."""
        self._children.rest()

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
        self._warm(1 if recipe.pooled else len(sources.names))
        # A refit is compared with the models in use, which must have all that they read.
        exogenous = self._catalogue.exogenous_in_use() if recipe.pooled else windows.exogenous(recipe.inputs)
        loader = Loader(self._histories, progress, cancelled, note)
        try:
            histories, failures = loader.load(sources, recipe.interval, exogenous)
            pipeline = Pipeline(self._catalogue, self._children, note)
            trainer = Trainer(pipeline, self._catalogue.saved, recipe, name, self._context.now(), progress)
            training = trainer.run(histories, self._workers(), cancelled)
        finally:
            self._children.rest(keep=1)
        return replace(training, failures=(*failures, *training.failures))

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
        """Saves no model. Cancelled during the fits, it returns those that had finished."""
        cells = grid.cells(len(sources.names))
        self._warm(0 if scheduler else len(cells) * len(sources.names))
        wanted, failures = Loader(self._histories, progress, cancelled, note).pair(sources, cells)
        with ExitStack() as stack:
            stack.callback(self._children.rest, keep=1)
            runner: Runner = self._children
            workers = self._workers()
            if scheduler:
                from stocktui.engine.training.cluster import Cluster

                cluster = Cluster(scheduler, self._context.settings.network.timeout)
                stack.callback(cluster.close)
                runner, workers = cluster, cluster.slots
            comparer = Comparer(Pipeline(self._catalogue, runner, note), self._context.db, progress)
            comparison = comparer.run(wanted, workers, lambda: cancelled() or self._context.closing.is_set())
        return replace(comparison, failures=(*failures, *comparison.failures))

    def _warm(self, fits: int) -> None:
        """Have TensorFlow load in the background, ready for this many fits at once."""
        self._children.warm(min(fits, self._workers()))

    def _workers(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self._context.settings.training.jobs or cores or 1
