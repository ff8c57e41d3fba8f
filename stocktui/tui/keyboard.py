"""Keys in the order typed. Over a slow link several arrive at once, and each must find what the last left.

Textual hands a key to the focused widget's queue and goes on to the next, so a key can overtake the dialog
that an earlier one opened. Here one task acts on each key to its end, and none goes through a widget's queue.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import cast

from textual import events
from textual.app import App
from textual.binding import ActiveBinding

from stocktui.tui.screens.base import BaseScreen
from stocktui.tui.worker import SerialWorker, toast_failure

_POLL = 0.002  # Seconds.
_PATIENCE = 3.0  # Seconds after which a wait counts as hung, as when another process has locked the store.
_INTERRUPTS = ("escape", "ctrl+c")

Typed = events.Key | events.Paste | str | Callable[[], None]
"""A key, pasted text, the id of a binding to act on as if its key were pressed, or a call to make in turn."""


class Keyboard:
    """The queue of what has been typed. A key waits for the `edits` that earlier ones began."""

    def __init__(self, app: App[None], edits: SerialWorker) -> None:
        self.busy = False
        self._app, self._edits = app, edits
        self._queue: deque[Typed] = deque()
        self._opened: BaseScreen | None = None  # The last screen that was seen ready.
        self._stalled: float | None = None  # Since when keys have had to wait for the store.

    @property
    def _screen(self) -> BaseScreen:
        return cast(BaseScreen, self._app.screen)

    def put(self, typed: events.Key | events.Paste) -> None:
        self._queue.append(typed)
        self._start()

    def put_first(self, *typed: Typed) -> None:
        """Acts on these before any key that is waiting."""
        self._queue.extendleft(reversed(typed))
        self._start()

    def _start(self) -> None:
        if not self.busy:
            self.busy = True
            self._app.run_worker(self._drain(), "keys", "keys")

    async def _drain(self) -> None:
        while self._queue and self._app.is_running and self._app.return_code is None:
            if self._is_ready():
                try:
                    await self._act(self._queue.popleft())
                except Exception as error:
                    toast_failure(self._app, error)
                await asyncio.sleep(0)
            else:
                await asyncio.sleep(_POLL)
        self.busy = False

    def _is_ready(self) -> bool:
        screen = self._screen
        if screen is not self._opened and (not screen.is_mounted or screen.message_queue_size):
            return False
        self._opened = screen
        if screen.working_since is not None:
            return self._interrupted(screen.working_since)
        screen.keep_focus()
        active = self._binding(self._queue[0])
        if not self._edits.busy and screen.is_ready_for(str(active and active.binding.id)):
            self._stalled = None
            return True
        self._stalled = self._stalled or time.monotonic()
        return time.monotonic() - self._stalled > _PATIENCE

    def _interrupted(self, since: float) -> bool:
        """Whether Esc was pressed at a dialog's work. If so, any keys that were typed before it go too.

        Typed ahead, or behind other keys, it is more likely meant for what follows, unless the work hangs.
        """
        hangs = time.monotonic() - since > _PATIENCE
        for place, typed in enumerate(islice(self._queue, None if hangs else 1)):
            if isinstance(typed, events.Key) and typed.key in _INTERRUPTS and (hangs or typed.time > since):
                for _ in range(place):
                    self._queue.popleft()
                return True
        return False

    def _is_text(self, typed: Typed) -> bool:
        return self._screen.takes_text and bool(_text(typed))

    def _binding(self, typed: Typed) -> ActiveBinding | None:
        if not isinstance(typed, events.Key | str) or self._is_text(typed):
            return None
        bindings = self._screen.active_bindings
        if isinstance(typed, str):
            return next((each for each in bindings.values() if each.binding.id == typed), None)
        return bindings.get(typed.key)

    async def _act(self, typed: Typed) -> None:
        if self._is_text(typed):
            self._screen.take_text(_text(typed))
        elif isinstance(typed, events.Key):
            await self._app._check_bindings(typed.key)  # Unlike `simulate_key`, this waits for the action.
        elif active := self._binding(typed):
            await self._app.run_action(active.binding.action, active.node)
        elif isinstance(typed, str):
            self._app.notify("There is nothing for that to act on just now.")
        elif callable(typed):
            typed()


def _text(typed: Typed) -> str:
    if isinstance(typed, events.Paste):
        return typed.text
    return (typed.character or "") if isinstance(typed, events.Key) and typed.is_printable else ""
