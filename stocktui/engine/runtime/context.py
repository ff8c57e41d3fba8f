"""What every part of the engine shares."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from stocktui.config import Settings
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.home import Home
from stocktui.errors import SourceError

Mode = Literal["live", "offline", "demo"]
Note = Callable[[str], None]
"""Takes a message for the user that is no failure: a repair, an input left out, stale data."""


_JITTER = timedelta(seconds=1)


def no_note(_message: str) -> None:
    pass


@contextmanager
def noting_outage(note: Note) -> Iterator[None]:
    """Makes a source's failure a note, for work that can go on with what is stored."""
    try:
        yield
    except SourceError as error:
        note(str(error))


def wall_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class Context:
    """The folders, settings, store and clock of one open engine."""

    home: Home
    settings: Settings  # Replaced when the file is edited, so read it at each use.
    mode: Mode
    db: Database
    now: Callable[[], datetime] = wall_clock
    closing: threading.Event = field(default_factory=threading.Event)
    scores_in_background: bool = False  # A job scores pending headlines, so nothing else need wait for all.

    @property
    def live(self) -> bool:
        return self.mode == "live"

    def age(self, moment: datetime | None) -> timedelta:
        """The time since `moment`. `timedelta.max` if none, or the clock has stepped back past it."""
        age = self.now() - moment if moment else timedelta.max
        return age if age > -_JITTER else timedelta.max
