"""The one path that every recipe takes: plan, fit in a child, forecast the test bars, score."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from msgspec import structs

from stocktui.engine.features.history import History
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import SavedModel
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.training import point_training, range_training
from stocktui.engine.training.plan import Curves, Fitted, Plan
from stocktui.engine.training.recipes import Recipe
from stocktui.errors import StocktuiError, UsageError

T = TypeVar("T")
R = TypeVar("R")
StartBaselines = Callable[[History, Ints, Sequence[int]], Future[dict[str, Floats]]]


class Runner(Protocol):
    """Child processes here, or a cluster."""

    def call(self, target: str, *args: Any, report: Callable[[Any], None], cancelled: Stop) -> Any: ...


@dataclass(frozen=True, eq=False)
class Trained:
    saved: SavedModel
    curves: Curves
    forecasts: list[Floats]  # For each history, quantiles on its test bars.


@dataclass(frozen=True)
class Pipeline:
    catalogue: Catalogue
    runner: Runner
    note: Note

    def plan(self, histories: list[History], recipe: Recipe, keep: bool = True) -> Plan:
        """Only a pooled recipe takes several histories. Without `keep`, a network need not be exported."""
        if recipe.pooled:
            return range_training.plan(
                histories, recipe, self.catalogue.shipped() if recipe.warm_start else None
            )
        (history,) = histories
        return point_training.plan(history, recipe, export=keep)

    def fit(
        self,
        plan: Plan,
        histories: list[History],
        recipe: Recipe,
        report: Callable[[Curves], None],
        cancelled: Stop,
    ) -> Trained:
        fitted: Fitted = self.runner.call(plan.fit, plan.data, recipe, report=report, cancelled=cancelled)
        if not recipe.pooled:
            card, quantiles = point_training.finish(plan, fitted, histories[0])
            return Trained(SavedModel(card, fitted.network), fitted.curves, [quantiles])
        saved = SavedModel.of(plan.card, fitted.network, fitted.weights)
        model, forecasts = self.catalogue.open(saved), []
        for history, origins in zip(histories, plan.tests, strict=True):
            forecasts.append(np.full((len(origins), len(recipe.horizons), len(LEVELS)), np.nan))
            try:
                if len(origins):
                    forecasts[-1] = model.quantiles(history, origins, recipe.horizons)
            except StocktuiError as error:
                self.note(str(error))
        return Trained(saved, fitted.curves, forecasts)

    @contextmanager
    def baselines(self) -> Iterator[StartBaselines]:
        """Works them out on a thread of their own, so that they are ready by the time that TensorFlow is."""
        thread = ThreadPoolExecutor(1, "baselines")

        def start(history: History, origins: Ints, horizons: Sequence[int]) -> Future[dict[str, Floats]]:
            return thread.submit(self.catalogue.baselines, history, origins, horizons, self.note)

        try:
            yield start
        finally:
            thread.shutdown(wait=False, cancel_futures=True)


def score(
    history: History, origins: Ints, horizons: Sequence[int], forecasts: Mapping[str, Floats], curves: Curves
) -> tuple[Score, ...]:
    """`forecasts` begins with the trained model. No rows if none of its forecasts has an outcome."""
    try:
        rows = scores.score(history, origins, horizons, forecasts)
    except StocktuiError:
        return ()
    epochs, seconds = len(curves.train), round(curves.seconds, 3)
    return tuple(
        structs.replace(row, epochs=epochs, fit_seconds=seconds) if row.model == rows[0].model else row
        for row in rows
    )


def at_once(
    work: Callable[[T, Stop], R], jobs: Sequence[T], workers: int, cancelled: Stop
) -> Iterator[tuple[T, R | StocktuiError]]:
    """Each job with its result or its failure, as it ends. Leaving early stops the rest."""
    abandoned = threading.Event()

    def attempt(job: T) -> R | StocktuiError:
        try:
            return work(job, lambda: abandoned.is_set() or cancelled())
        except UsageError:
            raise
        except StocktuiError as error:
            return error

    threads = ThreadPoolExecutor(workers, "fit")
    try:
        running = {threads.submit(attempt, job): job for job in jobs}
        for future in as_completed(running):
            yield running[future], future.result()
    finally:
        abandoned.set()
        threads.shutdown(cancel_futures=True)
