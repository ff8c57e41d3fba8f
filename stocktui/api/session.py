"""An open store with its settings, which every use case runs in."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from stocktui import config
from stocktui.api.rows import Messages
from stocktui.engine.engine import Engine, OnLoading, read_settings
from stocktui.engine.runtime.context import Mode as Mode
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.home import Home
from stocktui.engine.runtime.upstream import ServiceState
from stocktui.errors import Cancelled

Method = TypeVar("Method", bound=Callable[..., Any])

# Without this, Python would print the engine's warnings in a program that has set up no logging.
logging.getLogger("stocktui").addHandler(logging.NullHandler())


def mode_of(offline: bool, demo: bool) -> Mode:
    return "demo" if demo else "offline" if offline else "live"


class Session:
    """What a front end holds. Safe to share between threads.

    `listener` hears each note as it is made. A `remote` session serves someone who may not name this
    machine's files, and whose requests are limited in size.
    """

    def __init__(
        self,
        mode: Mode = "live",
        home: str | os.PathLike[str] | None = None,
        listener: Note = no_note,
        remote: bool = False,
    ) -> None:
        self.mode = mode
        self.remote = remote
        self._listener = listener
        self._untold: deque[str] = deque()
        self.engine = Engine.open(mode, Home.find(home), self._untold.append)  # For `api` alone.
        self._settings_saved = self._settings_time()

    @property
    def live(self) -> bool:
        return self.mode == "live"

    @property
    def home(self) -> Home:
        return self.engine.context.home

    @property
    def settings(self) -> config.Settings:
        return self.engine.context.settings

    @settings.setter
    def settings(self, settings: config.Settings) -> None:
        self.engine.context.settings = settings

    def now(self) -> datetime:
        """The time, which in the sample stands still."""
        return self.engine.context.now()

    def on_loading(self, tell: OnLoading) -> None:
        self.engine.on_loading = tell

    def services(self) -> list[ServiceState]:
        """How each outside service that has been asked last answered."""
        return self.engine.upstream.states()

    def settings_edited(self) -> bool:
        """Whether the settings file has been saved since this was last asked."""
        before, self._settings_saved = self._settings_saved, self._settings_time()
        return before != self._settings_saved

    def read_settings(self) -> config.Settings:
        """The settings as the file has them now, checked but not applied."""
        return read_settings(self.home)

    def save_setting(self, table: str, key: str, value: str) -> None:
        """Writes one setting into the user's file. That does not count as an edit to be read again."""
        unread = self.settings_edited()
        try:
            config.save(self.home.config, table, key, value)
        finally:
            self._settings_saved = 0 if unread else self._settings_time()

    def messages(self) -> Messages:
        """A place for one call's notes and failures, and for the store's own notes meanwhile."""
        if self.engine.context.closing.is_set():
            raise Cancelled("this session has been closed")
        return Messages(self._listener, self.untold_notes)

    def untold_notes(self) -> Iterator[str]:
        """What the store has said of itself, such as that it was rebuilt. Each note is given once."""
        with suppress(IndexError):
            while True:
                yield self._untold.popleft()

    def last_edit(self) -> object:
        """A value that changes with any process's edit to lists, alerts, the ledger, imports or models."""
        return self.engine.context.db.last_edit()

    def close(self) -> None:
        """Ends every wait and every child process."""
        self.engine.close()

    def _settings_time(self) -> int | None:
        return self.home.config.stat().st_mtime_ns if self.home.config.exists() else None


class Api:
    """The use cases of one feature, in a session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._engine = session.engine


def read_only(use_case: Method) -> Method:
    """Declares that a use case changes nothing that the user made, so that HTTP may offer it."""
    vars(use_case)["read_only"] = True
    return use_case
