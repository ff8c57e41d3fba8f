"""What to train on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from stocktui.engine.features.histories import Histories, InputFiles
from stocktui.engine.features.history import History
from stocktui.engine.forecast.targets import bars_between
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.training import point_data
from stocktui.engine.training.jobs import catch_failure
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Progress, Watcher
from stocktui.errors import Cancelled, Failure


@dataclass(frozen=True)
class Sources:
    """The symbols and price files to train on, and the days of them to use."""

    names: tuple[SymbolOrFile, ...]
    start: date | None = None
    end: date | None = None
    headlines: Path | None = None
    earnings: Path | None = None
    day_first: bool | None = None
    # Given an interval, each of the names that the budget of requests has room for. By default, all.
    affordable: Callable[[str | None], Iterable[SymbolOrFile]] | None = None


@dataclass(frozen=True)
class Loader:
    """Turns Sources into histories, and lists those that fail."""

    histories: Histories
    progress: Watcher
    cancelled: Stop
    note: Note

    def load(
        self, sources: Sources, interval: str, exogenous: Collection[str]
    ) -> tuple[list[History], list[Failure]]:
        loaded: list[History] = []
        failures: list[Failure] = []
        files = InputFiles(sources.earnings, sources.headlines, sources.day_first, self.note)
        self.histories.refresh_quotes(sources.names, self.note)
        wanted_interval = None if interval == "auto" else interval
        names = sources.affordable(wanted_interval) if sources.affordable else dict.fromkeys(sources.names)
        for source in names:
            if self.cancelled():
                raise Cancelled
            self.progress(Progress("loading", str(source)))
            found = []
            with catch_failure(str(source), failures):
                found = self.histories.load(
                    source,
                    interval=wanted_interval,
                    exogenous=exogenous,
                    files=files,
                    note=self.note,
                    progress=lambda scoring: self.progress(Progress("loading", str(scoring))),
                    cancelled=self.cancelled,
                )
            for history in found:
                if wanted := history[bars_between(history, sources.start, sources.end)]:
                    loaded.append(wanted)
                else:
                    failures.append(Failure(history.bars.symbol, "it has no finished bar in those dates"))
        return loaded, failures

    def pair(
        self, sources: Sources, recipes: Sequence[Recipe]
    ) -> tuple[list[tuple[History, Recipe]], list[Failure]]:
        """Each recipe with each history. Recipes that come to the same interval share one History."""
        exogenous = {series for recipe in recipes for series in point_data.features(recipe).exogenous}
        known: dict[tuple[str, str], History] = {}
        pairs, failures = [], []
        for interval in dict.fromkeys(recipe.interval for recipe in recipes):
            histories, failed = self.load(sources, interval, exogenous)
            failures += failed
            for history in histories:
                first = known.setdefault((history.bars.symbol, history.bars.interval), history)
                if first.bars.rows.tobytes() == history.bars.rows.tobytes():
                    pairs += [(first, recipe) for recipe in recipes if recipe.interval == interval]
                else:
                    failures.append(Failure(history.bars.symbol, "an earlier source has the same symbol"))
        return pairs, list(dict.fromkeys(failures))
