"""One run of `compare`: fit whatever of a grid is not yet stored, then score all on the same bars."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from stocktui.engine.features import windows
from stocktui.engine.features.history import History
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.training import fits, scoring
from stocktui.engine.training.jobs import Pipeline, at_once, score
from stocktui.engine.training.leaderboard import Comparison, Entry
from stocktui.engine.training.plan import Curves, Plan
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Progress, Stage, Watcher
from stocktui.errors import Cancelled, Failure, StocktuiError, UsageError
from stocktui.version import __version__


@dataclass(frozen=True, eq=False)
class _Cell:
    history: History
    recipe: Recipe
    key: str
    inputs: tuple[str, ...]
    tests: Ints


@dataclass
class Comparer:
    pipeline: Pipeline
    db: Database
    progress: Watcher
    _failures: list[Failure] = field(default_factory=list)
    _done: int = 0
    _total: int = 0
    _seconds_left: float | None = None

    def run(self, wanted: Sequence[tuple[History, Recipe]], workers: int, cancelled: Stop) -> Comparison:
        cells = self._cells(wanted, cancelled)
        # A longer window leaves fewer examples, and so a shorter test. Only the bars that all share are fair.
        shared: dict[History, Ints] = {}
        for cell in cells:
            shared[cell.history] = np.intersect1d(shared.get(cell.history, cell.tests), cell.tests)
        found = {cell: fit for cell in cells if (fit := fits.get(self.db, cell.key))}
        reused = self._done = len(found)
        self._total, entries = len(cells), []
        with self.pipeline.baselines() as start:
            tests = dict.fromkeys((cell.history, cell.recipe.horizons) for cell in cells)
            baselines = {(history, ahead): start(history, shared[history], ahead) for history, ahead in tests}
            finished = self._fit_all([cell for cell in cells if cell not in found], found, workers, cancelled)
            for cell in filter(found.__contains__, cells):
                theirs = baselines[cell.history, cell.recipe.horizons].result()
                entries += self._entry(cell, found[cell], shared[cell.history], theirs)
        return Comparison(tuple(entries), tuple(self._failures), reused, cancelled=not finished)

    def _fit_all(
        self, cells: list[_Cell], found: dict[_Cell, fits.Fit], workers: int, cancelled: Stop
    ) -> bool:
        """Adds to `found`. False if it was cancelled."""
        started = time.monotonic()
        try:
            for ended, (cell, outcome) in enumerate(at_once(self._fit, cells, workers, cancelled), 1):
                if isinstance(outcome, StocktuiError):
                    self._failures.append(Failure(_subject(cell.history, cell.recipe), str(outcome)))
                else:
                    found[cell] = outcome
                self._done += 1
                self._seconds_left = (time.monotonic() - started) / ended * (len(cells) - ended)
                self._tell("done", cell, Curves())
        except Cancelled:
            return False
        return True

    def _cells(self, wanted: Sequence[tuple[History, Recipe]], cancelled: Stop) -> list[_Cell]:
        cells: dict[tuple[str, str], _Cell] = {}
        for history, recipe in wanted:
            if cancelled():
                raise Cancelled
            try:
                plan = self.pipeline.plan([history], recipe, keep=False)
            except UsageError:
                raise
            except StocktuiError as error:
                self._failures.append(Failure(_subject(history, recipe), str(error)))
                continue
            inputs = plan.card.inputs
            for note in plan.notes[: len(recipe.inputs) - len(inputs)]:
                self.pipeline.note(f"{history.bars.symbol}: {note}")
            # Cells that differ only in an input that was left out are one fit.
            key = _key(history, msgspec.structs.replace(recipe, inputs=inputs), plan)
            cells.setdefault((key, history.bars.symbol), _Cell(history, recipe, key, inputs, plan.tests[0]))
        return list(cells.values())

    def _fit(self, cell: _Cell, cancelled: Stop) -> fits.Fit:
        self._tell("starting", cell, Curves())
        # Planned again, so that a large grid never holds the data of every fit at once.
        plan = self.pipeline.plan([cell.history], cell.recipe, keep=False)
        trained = self.pipeline.fit(
            plan, [cell.history], cell.recipe, lambda curves: self._tell("fitting", cell, curves), cancelled
        )
        fit = fits.Fit(trained.curves.train, trained.curves.seconds, trained.forecasts[0].tobytes())
        fits.put(self.db, cell.key, fit)
        return fit

    def _entry(self, cell: _Cell, fit: fits.Fit, origins: Ints, baselines: dict[str, Floats]) -> list[Entry]:
        history, recipe, curves = cell.history, cell.recipe, Curves(fit.train, seconds=fit.seconds)
        ours = np.frombuffer(fit.forecasts).reshape(len(cell.tests), len(recipe.horizons), len(LEVELS))
        forecasts = {recipe.name: ours[np.isin(cell.tests, origins)]} | baselines
        scores = score(history, origins, recipe.horizons, forecasts, curves)
        if not scores:
            self._failures.append(Failure(_subject(history, recipe), "the grid's fits share no test bar"))
            return []
        verdict = scoring.verdict(scores, of_ranges=recipe.loss == "pinball")
        return [Entry(recipe, cell.inputs, history.bars.interval, scores, verdict)]

    def _tell(self, stage: Stage, cell: _Cell, curves: Curves) -> None:
        subject, epochs = _subject(cell.history, cell.recipe), cell.recipe.epochs
        self.progress(Progress(stage, subject, self._done, self._total, epochs, curves, self._seconds_left))


def _subject(history: History, recipe: Recipe) -> str:
    shape = "" if recipe.pooled else f"{recipe.loss}, {recipe.window} bars of {'+'.join(recipe.inputs)}, "
    return f"{history.bars.symbol} {recipe.name} ({shape}seed {recipe.seed})"


def _key(history: History, recipe: Recipe, plan: Plan) -> str:
    """Changes with anything that could change the fit."""
    digest = hashlib.sha256(msgspec.json.encode([__version__, recipe, plan.card.details, history.earnings]))
    digest.update(history.bars.rows.tobytes())
    for name in windows.exogenous(recipe.inputs):
        digest.update(history.exogenous[name].tobytes())
    return digest.hexdigest()
