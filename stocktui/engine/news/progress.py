"""How far a long run of fetching or scoring headlines has come."""

import time
from collections.abc import Callable
from typing import NamedTuple

from stocktui.engine.runtime.context import Note

_BETWEEN_NOTES = 10.0  # Seconds.
_BEFORE_FIRST_NOTE = 2.0


class NewsProgress(NamedTuple):
    """`done` of `total` days fetched, or headlines scored. As text, it is a line for the user."""

    task: str  # Such as "scoring AAPL".
    done: int
    total: int
    unit: str

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 1.0

    def __str__(self) -> str:
        return f"{self.task}: {self.done:,} of {self.total:,} {self.unit}"


OnProgress = Callable[[NewsProgress], None]


def no_progress(_progress: NewsProgress) -> None:
    pass


def as_notes(note: Note) -> OnProgress:
    """Progress as a note now and then, and as none at all if the run is short."""
    due = time.monotonic() + _BEFORE_FIRST_NOTE

    def report(progress: NewsProgress) -> None:
        nonlocal due
        if time.monotonic() >= due and progress.share < 1:
            due = time.monotonic() + _BETWEEN_NOTES
            note(str(progress))

    return report
