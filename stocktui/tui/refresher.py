"""Runs the refresh jobs while the app is open."""

from collections.abc import Callable
from functools import partial

from textual.app import App

from stocktui.api.refresh import Focus, Refreshed, RefreshScheduler
from stocktui.api.session import Session
from stocktui.tui.worker import SerialWorker


class Refresher:
    """Gives each job a worker of its own, so that one that hangs holds up no other.

    `focus` says what the user is looking at. `done` gets a job's name with its result, or why it failed.
    """

    def __init__(
        self,
        app: App[None],
        session: Session,
        focus: Callable[[], Focus],
        done: Callable[[str, Refreshed | str], None],
    ) -> None:
        self.running = False  # Nothing starts until this is set, and nothing is reported once it is cleared.
        self._app = app
        self._scheduler = RefreshScheduler(session)
        self._focus, self._done = focus, done

    @property
    def answered(self) -> bool:
        return self._scheduler.answered

    def tick(self) -> None:
        focus = self._focus()
        for job in self._scheduler.start_due(focus) if self.running else ():
            finish = partial(self._finish, job)
            SerialWorker(self._app, job).run(partial(self._scheduler.step, job, focus), finish, finish)

    def wake(self, *jobs: str, after: float = 0) -> None:
        """Waiting `after` some seconds lets a user pass over a symbol without a request for it."""
        self._scheduler.wake(*jobs, after=after)
        self._app.set_timer(after + 0.001, self.tick)

    def force(self) -> None:
        self._scheduler.force(self._focus())
        self.wake()

    def _finish(self, job: str, result: Refreshed | str) -> None:
        if self.running:
            self._scheduler.finish(job, None if isinstance(result, str) else result)
            self._done(job, result)
            self.tick()
