"""Calls of the API on Textual thread workers, so that the screen never waits and no failure ends the app."""

import logging
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.app import App
from textual.dom import DOMNode

from stocktui.engine.runtime.text import printable
from stocktui.errors import Cancelled, StocktuiError, in_words

T = TypeVar("T")
log = logging.getLogger(__name__)


class SerialWorker:
    """Runs one call at a time. A waiting call gives way to a newer one, unless `every` call must run."""

    def __init__(self, owner: DOMNode, name: str, every: bool = False) -> None:
        self._owner = owner
        self._name = name
        self._every = every
        self._waiting: deque[Callable[[], None]] = deque(maxlen=None if every else 1)
        self.busy = False

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], Any] | None = None,
        failed: Callable[[str], Any] | None = None,
    ) -> None:
        """`done` or `failed` is called on the app's thread. A failure with nobody to tell is a toast."""

        def job() -> None:
            outcome: Callable[[], Any] | None = None
            try:
                result = work()
                outcome = done and partial(done, result)
            except Cancelled:
                pass
            except Exception as error:
                outcome = partial(failed or partial(toast, self._owner.app), _cause(error))
            self._owner.call_later(self._finished, outcome)

        self._waiting.append(job)
        if not self.busy:
            self._start()

    def _start(self) -> None:
        self.busy = True
        self._owner.run_worker(
            self._waiting.popleft(), self._name, self._name, thread=True, exit_on_error=False
        )

    def _finished(self, outcome: Callable[[], Any] | None) -> None:
        self.busy, outdated = False, bool(self._waiting) and not self._every
        if self._waiting:
            self._start()
        if outcome and not outdated:
            outcome()


def toast(app: App[Any], problem: str) -> None:
    """Shows a problem, unless it is on the screen already."""
    if all(problem != shown.message for shown in app._notifications):
        app.notify(problem, severity="error", markup=False)


def toast_failure(app: App[Any], error: Exception) -> None:
    toast(app, _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, StocktuiError | OSError):
        return printable(in_words(error))
    log.error("a key or a worker failed", exc_info=error)
    return f"a fault in stocktui ({type(error).__name__}): see the log"
