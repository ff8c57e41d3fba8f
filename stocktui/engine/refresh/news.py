"""The refresh jobs of headlines and their scores."""

import time
from functools import cached_property
from typing import TYPE_CHECKING

from stocktui.engine.engine import Engine
from stocktui.engine.refresh.job import FOREMOST, SLICE, Focus, JobResult, RefreshJob
from stocktui.engine.runtime.context import Note

if TYPE_CHECKING:
    from stocktui.engine.news.backlog import Backlog


class NewsJob(RefreshJob):
    """Polls the feeds for one symbol."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._forced: str | None = None
        self._polls = 0

    def force(self, focus: Focus) -> None:
        self._forced = focus.selected

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        wanted = [symbol for symbol in self._followed(focus) if not engine.quotes.unknown(symbol)]
        selected = focus.selected if focus.selected in wanted else None
        if self._forced:
            engine.poller.forget(self._forced)
            self._forced = None
        trading = any(quote.state != "closed" for quote in engine.quotes.stored(wanted).values())
        may_poll = self._budget.has_room if self._polls < FOREMOST else self._budget.has_spare
        turn = engine.poller.next(selected, wanted if may_poll else (), trading)
        if turn is None:
            return JobResult(False, 5)
        self._polls += 1
        engine.poller.poll(turn, social=turn == selected)
        return JobResult(True, 0)


class ScoringJob(RefreshJob):
    """Scores the stored headlines that are pending."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        engine.context.scores_in_background = True

    @cached_property
    def _backlog(self) -> "Backlog":
        from stocktui.engine.news.backlog import Backlog

        return Backlog(self._context, self._engine.archive)

    def step(self, focus: Focus, note: Note) -> JobResult:
        wanted, backlog, changed = self._followed(focus), self._backlog, False
        quotes = self._engine.quotes.stored(wanted)
        backlog.follow({symbol: quotes[symbol].name if symbol in quotes else None for symbol in wanted})
        deadline = time.monotonic() + SLICE
        while time.monotonic() < deadline and backlog.score_some(wanted, focus.selected):
            changed = True
        return JobResult(changed, 0 if changed else 5, progress=str(backlog.progress or ""))
