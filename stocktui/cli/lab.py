"""What `train` and `compare` share: their flags, and their line of progress."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from stocktui.cli.common import DayFirst, Run, say
from stocktui.engine.runtime.context import Note
from stocktui.engine.training.results import Progress, Watcher
from stocktui.engine.training.sources import Sources
from stocktui.errors import UsageError


def _flag(text: str, *names: str) -> Any:
    return Parameter(help=text, name=names or None)


@Parameter(name="*", group="Data")
@dataclass(frozen=True)
class Data:
    start: Annotated[date | None, _flag("The first day, as 2024-01-31.")] = None
    end: Annotated[date | None, _flag("The last day.")] = None
    headlines: Annotated[Path | None, _flag("A file of headlines, in place of the stored ones.")] = None
    earnings: Annotated[Path | None, _flag("A file of symbol,date,when.")] = None
    day_first: DayFirst = None

    def of(self, sources: tuple[str, ...]) -> Sources:
        return Sources(sources, **asdict(self))


@Parameter(name="*", group="Settings")
@dataclass(frozen=True)
class Tuning:
    """The settings that `train` and `compare` take alike. The recipe checks them."""

    epochs: Annotated[str | None, _flag("Passes over the training bars, at most.")] = None
    patience: Annotated[str | None, _flag("Epochs without a gain before it stops; 0 is off.")] = None
    batch: Annotated[str | None, _flag("Examples to a step.")] = None
    units: Annotated[str | None, _flag("The size of each layer, as 64,32.")] = None
    dropout: Annotated[str | None, _flag("The share dropped after each layer in turn.")] = None
    scaler: Annotated[str | None, _flag("min-max, robust or standard.")] = None
    cap: Annotated[str | None, _flag("Cap returns at this many deviations; 0 is off.")] = None
    target: Annotated[str | None, _flag("price or return.")] = None
    horizons: Annotated[str | None, _flag("Bars ahead, as 1,2,3.", "--horizons", "--horizon")] = None
    interval: Annotated[str | None, _flag("Such as 1d, 4h, 1h, 5m or 1s.")] = None
    set: Annotated[tuple[str, ...], _flag("Any setting, as NAME=VALUE. May be repeated.")] = ()

    def texts(self, **more: str | None) -> dict[str, str]:
        flags = asdict(self) | more
        del flags["set"]
        for pair in self.set:
            name, equals, value = pair.partition("=")
            if not equals:
                raise UsageError(f"--set takes NAME=VALUE, not {pair!r}")
            flags[name] = value
        return {name: text for name, text in flags.items() if text is not None}


ALL_BARS = Data()
UNTUNED = Tuning()


@contextmanager
def status_line(run: Run, log: bool = False) -> Iterator[tuple[Watcher, Note]]:
    """Progress on one line of a terminal, below any messages. Elsewhere `log` gives each fit a line."""
    lock, live = threading.Lock(), sys.stderr.isatty()

    def replace_line(text: str = "") -> None:
        if live:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{text[:width]}", end="", file=sys.stderr, flush=True)

    def show(progress: Progress) -> None:
        if live or (log and progress.stage == "done"):
            from stocktui.display.training import progress_line

            with lock:
                (replace_line if live else say)(run.look.spell(progress_line(progress)))

    def note(message: str) -> None:
        with lock:
            replace_line()
            run.note(message)

    try:
        yield show, note
    finally:
        replace_line()
