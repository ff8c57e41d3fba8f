"""Keeps the store fresh while the app is open: quotes, bars with their forecasts, and headlines."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.timer import Timer

from stocktui.engine.watch.refresh import Done, Upkeep
from stocktui.tui.worker import SerialWorker

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui
    from stocktui.tui.screens.page import Change

_AFTER_FAILURE = 10.0  # Seconds.


class Refresher:
    """Each stage has a lane of its own, so that one that hangs holds up no other."""

    def __init__(self, app: "Stocktui") -> None:
        self._app = app
        self._state = app.state
        upkeep = Upkeep(app.state.engine)
        self._stages: dict[Change, Callable[..., Done]] = {
            "quotes": upkeep.quotes,
            "bars": upkeep.bars,
            "news": upkeep.news,
        }
        self._lanes = {stage: SerialWorker(app, stage) for stage in self._stages}
        self._next = dict.fromkeys(self._stages, 0.0)
        self._upkeep = upkeep
        self._timer: Timer | None = None

    def tick(self) -> None:
        for stage in self._stages if self._app.painted and self._state is self._app.state else ():
            self._start(stage)

    def wake(self, *stages: "Change", after: float = 0) -> None:
        """Waiting `after` some seconds lets a user pass over a symbol without a request for it."""
        for stage in stages or self._stages:
            self._next[stage] = time.monotonic() + after
        if self._timer:
            self._timer.stop()
        self._timer = self._app.set_timer(after + 0.001, self.tick)

    def force(self) -> None:
        self._upkeep.forget(self._state.symbol)
        self.wake()

    def _start(self, stage: "Change") -> None:
        # Quotes go first: they bring the names that headlines are matched by, and the time zones.
        waits = (
            stage != "quotes" and not self._state.answered and not (self._state.row and self._state.row.quote)
        )
        if waits or self._lanes[stage].busy or time.monotonic() < self._next[stage]:
            return
        self._next[stage] = float("inf")
        work = partial(self._stages[stage], self._state.symbol, self._state.watchlist.symbols)
        self._lanes[stage].run(work, partial(self._done, stage), partial(self._failed, stage))

    def _done(self, stage: "Change", done: Done) -> None:
        if self._state is not self._app.state:
            return
        self._next[stage] = min(self._next[stage], time.monotonic() + done.rest)  # It may have been woken.
        for note in done.notes:
            self._app.tell(note)
        self._app.announce(done.fired)
        if done.changed:
            self._state.problem = ""
            self._state.reload(stage)
        if stage == "quotes":
            first, self._state.answered = not self._state.answered, True
            if first and done.unreachable:
                self._app.use_sample(done.unreachable)
                return
            if first or done.changed:
                self.wake("bars")
        self.tick()

    def _failed(self, stage: "Change", cause: str) -> None:
        self._next[stage] = time.monotonic() + _AFTER_FAILURE
        self._state.answered = True
        if cause != self._state.problem:
            self._state.problem = cause
            self._app.notify(cause, severity="error", timeout=20, markup=False)
            self._state.reload("all")
