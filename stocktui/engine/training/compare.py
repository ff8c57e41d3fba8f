"""One run of `compare`. Each finished fit is stored, so that a rerun does only the rest."""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec
import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.forecast.saved_models import ModelCard
from stocktui.engine.market.bars import Ints
from stocktui.engine.runtime.database import Database
from stocktui.engine.training import point_data, scoring
from stocktui.engine.training.jobs import Job, JobPool, catch_failure
from stocktui.engine.training.leaderboard import Comparison, Entry
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Curves, Progress, Stage, Watcher
from stocktui.engine.training.train import ModelTraining
from stocktui.errors import Cancelled, Failure
from stocktui.version import __version__

_MAX_STORED = 5_000  # The newest fits. Any can be fitted again.


@dataclass(frozen=True, eq=False)
class _GridCell:
    subject: str
    history: History
    recipe: Recipe
    key: str
    inputs: tuple[str, ...]
    tests: Ints


class _StoredFit(msgspec.Struct, frozen=True):
    train: tuple[float, ...]  # The loss in each epoch.
    seconds: float
    forecasts: bytes  # Quantiles on the test bars, as 64-bit floats. Scores depend on the rest of the grid.


@dataclass
class Comparer:
    """Fits the cells of a grid that are not stored yet, and scores all of them on the same bars."""

    kind_of: Callable[[Recipe], type[ModelTraining]]
    pool: JobPool
    baselines: scoring.BaselineForecasts
    db: Database
    progress: Watcher
    _done: int = 0
    _total: int = 0
    _seconds_left: float | None = None

    def run(self, wanted: Sequence[tuple[History, Recipe]]) -> Comparison:
        cells = self._cells(wanted)
        # A longer window leaves fewer examples, and so a shorter test. Only the bars that all share are fair.
        shared: dict[History, Ints] = {}
        for cell in cells:
            shared[cell.history] = np.intersect1d(shared.get(cell.history, cell.tests), cell.tests)
        for cell in cells:
            self.baselines.start(cell.history, shared[cell.history], cell.recipe.horizons)
        fits = {cell: fit for cell in cells if (fit := _read_fit(self.db, cell.key))}
        reused = self._done = len(fits)
        self._total, started, cancelled = len(cells), time.monotonic(), False
        missing = {cell: cell.subject for cell in cells if cell not in fits}
        try:
            for ended, (cell, fit) in enumerate(self.pool.run(self._fit, missing, self._report), 1):
                if fit:
                    fits[cell] = fit
                self._done += 1
                self._seconds_left = (time.monotonic() - started) / ended * (len(missing) - ended)
                self._report(cell, "done", Curves())
        except Cancelled:
            cancelled = True
        entries = [self._score(cell, fits[cell], shared[cell.history]) for cell in cells if cell in fits]
        return Comparison(tuple(filter(None, entries)), tuple(self.pool.failures), reused, cancelled)

    def _cells(self, wanted: Sequence[tuple[History, Recipe]]) -> list[_GridCell]:
        cells: dict[tuple[str, str], _GridCell] = {}
        for history, recipe in wanted:
            if self.pool.cancelled():
                raise Cancelled
            symbol, subject = history.bars.symbol, _subject(history, recipe)
            with catch_failure(subject, self.pool.failures):
                training = self.kind_of(recipe)([history], recipe)
                inputs = training.card.inputs
                for note in training.left_out.values():
                    self.pool.note(f"{symbol}: {note}")
                # Cells that differ only in an input that was left out are one fit.
                key = _key(history, msgspec.structs.replace(recipe, inputs=inputs), training.card)
                cell = _GridCell(subject, history, recipe, key, inputs, training.tests[history])
                cells.setdefault((key, symbol), cell)
        return list(cells.values())

    def _fit(self, cell: _GridCell, job: Job) -> _StoredFit:
        # The data is prepared again, so that a large grid never holds that of every fit at once.
        fitted = self.kind_of(cell.recipe)([cell.history], cell.recipe).fit(job)
        fit = _StoredFit(fitted.curves.train, fitted.curves.seconds, fitted.forecasts[cell.history].tobytes())
        _write_fit(self.db, cell.key, fit)
        return fit

    def _score(self, cell: _GridCell, fit: _StoredFit, origins: Ints) -> Entry | None:
        history, recipe, curves = cell.history, cell.recipe, Curves(fit.train, seconds=fit.seconds)
        ours = np.frombuffer(fit.forecasts).reshape(len(cell.tests), len(recipe.horizons), len(LEVELS))
        baselines = self.baselines.get(history, recipe.horizons)
        forecasts = {recipe.name: ours[np.isin(cell.tests, origins)]} | baselines
        if scores := scoring.score(history, origins, recipe.horizons, forecasts, curves):
            return Entry(recipe, cell.inputs, history.bars.interval, scores, scoring.verdict(scores, recipe))
        self.pool.failures.append(Failure(cell.subject, "the grid's fits share no test bar"))
        return None

    def _report(self, cell: _GridCell, stage: Stage, curves: Curves) -> None:
        counts = self._done, self._total, cell.recipe.epochs
        self.progress(Progress(stage, cell.subject, *counts, curves, self._seconds_left))


def _subject(history: History, recipe: Recipe) -> str:
    shape = f"{recipe.loss}, {recipe.window} bars of {'+'.join(recipe.inputs)}, "
    shape = shape if "window" in recipe.settings else ""
    return f"{history.bars.symbol} {recipe.name} ({shape}seed {recipe.seed})"


def _key(history: History, recipe: Recipe, card: ModelCard) -> str:
    """A digest of everything that could change the fit."""
    data = card.first_bar, card.last_bar, card.details, history.earnings
    digest = hashlib.sha256(msgspec.json.encode([__version__, recipe, data]))
    digest.update(history.bars.rows.tobytes())
    for name in point_data.features(recipe).exogenous:
        digest.update(history.exogenous[name].tobytes())
    return digest.hexdigest()


def _read_fit(db: Database, key: str) -> _StoredFit | None:
    rows = db.read("SELECT outcome FROM fits WHERE key = ?", [key])
    with suppress(ValueError, TypeError):  # A damaged one is only fitted again.
        return msgspec.msgpack.decode(rows[0][0], type=_StoredFit) if rows else None
    return None


def _write_fit(db: Database, key: str, fit: _StoredFit) -> None:
    outcome = msgspec.msgpack.encode(fit)
    with db.write() as connection:
        connection.execute("REPLACE INTO fits (key, outcome) VALUES (?, ?)", [key, outcome])
        connection.execute("DELETE FROM fits WHERE rowid <= last_insert_rowid() - ?", [_MAX_STORED])
