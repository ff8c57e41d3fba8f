"""When each job that keeps an open app fresh is to run."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from stocktui.api.session import Session
from stocktui.engine.refresh import bars, ledger, news, options, quotes, today
from stocktui.engine.refresh.job import Focus as Focus
from stocktui.engine.refresh.job import RefreshJob
from stocktui.engine.watch.alerts.alert import FiredAlert

JOBS: dict[str, type[RefreshJob]] = {
    "quotes": quotes.QuotesJob,
    "bars": bars.DailyBarsJob,
    "intraday": bars.IntradayBarsJob,
    "inputs": bars.ModelInputsJob,
    "news": news.NewsJob,
    "scoring": news.ScoringJob,
    "ledger": ledger.LedgerJob,
    "options": options.OptionsJob,
    "today": today.TodayJob,
}
_FIRST = "quotes"  # They bring the names that headlines are matched by, and the time zones of bars.
_AFTER_FAILURE = 10.0  # Seconds.


class Refreshed(NamedTuple):
    """What one step of a job came to."""

    changed: bool
    notes: Sequence[str]
    fired: Sequence[FiredAlert]
    unreachable: str  # Why there are no prices at all, if the very first request for them failed.
    rest: float
    progress: str = ""


class RefreshScheduler:
    """Says which jobs are due. A front end runs `step` for each on a worker, and then calls `finish`."""

    def __init__(self, session: Session) -> None:
        self.answered = False  # Quotes have been asked for, to whatever end.
        self._session = session
        self._engine = session.engine
        self._jobs = {name: kind(session.engine) for name, kind in JOBS.items()}
        self._next = dict.fromkeys(self._jobs, 0.0)
        self._not_before = dict.fromkeys(self._jobs, 0.0)
        self._running: set[str] = set()

    def wake(self, *jobs: str, after: float = 0) -> None:
        """Makes some jobs, or all, due in so many seconds, and holds them back until then."""
        for name in jobs or self._jobs:
            self._next[name] = time.monotonic() + after
            self._not_before[name] = max(self._not_before[name], self._next[name])

    def force(self, focus: Focus) -> None:
        """Ends every pause, and makes all that the user is looking at due."""
        self._engine.upstream.resume()
        for job in self._jobs.values():
            job.force(focus)

    def start_due(self, focus: Focus) -> list[str]:
        """The jobs to run now, which count as running. Without a stored quote, the others wait for one."""
        now, ready = time.monotonic(), self._jobs if self.answered or focus.quoted else [_FIRST]
        idle = (name for name in ready if name not in self._running)
        due = [name for name in idle if max(self._next[name], self._not_before[name]) <= now]
        self._running.update(due)
        self._next |= dict.fromkeys(due, math.inf)
        return due

    def step(self, name: str, focus: Focus) -> Refreshed:
        notes: list[str] = []
        changed, rest, unreachable, progress = self._jobs[name].step(focus, notes.append)
        fired: list[FiredAlert] = []
        if changed:
            with self._engine.alerts.check(notes.append) as found:
                fired = found
        notes += self._session.untold_notes()
        return Refreshed(changed, notes, fired, "" if self.answered else unreachable, rest, progress)

    def finish(self, name: str, result: Refreshed | None) -> None:
        """Sets when a job is next due, by its step's `result`, which is None if the step failed."""
        self._running.discard(name)
        rest = time.monotonic() + (result.rest if result else _AFTER_FAILURE)
        self._next[name] = min(self._next[name], rest) if result else rest  # It may have been woken.
        if name == "news" and result and result.changed:
            self.wake("scoring")
        if name == "scoring" and result and result.changed and not result.progress:
            self.wake("inputs")  # A model that reads headlines may have been waiting for these.
        if name == _FIRST:
            if result and (result.changed or not self.answered):
                self.wake("bars")
            self.answered = True


def reach_prices(session: Session) -> None:
    """Asks for the quotes of the current list, and raises SourceError if there is no answer."""
    session.engine.upstream.resume()
    session.engine.quotes.refresh(session.engine.lists.current().symbols)
