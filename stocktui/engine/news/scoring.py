"""The scorers as the engine runs them: the encoder in one child process, a short batch at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from stocktui.config import ScorerName
from stocktui.engine.news import sentiment
from stocktui.engine.news.relevance import Subject
from stocktui.engine.news.sentiment import Sentiment
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.processes import ProcessPool, Stop, never
from stocktui.errors import Cancelled

_BATCHES = {"finance": 50, "vader": 2_000}  # Texts. One takes about a quarter of a second, or less.
_IDLE = 120.0  # Seconds without work, after which the process ends and its memory is free.


class Scoring:
    """Threads may share it, and take turns by the batch. VADER is light enough to run in this process."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # Someone is waiting for most scores, so they do not give way to a fit.
        self._pool = ProcessPool(context.closing, task="scorer", niceness=0)
        self._turn, self._next_turn = threading.Lock(), threading.Lock()
        self._idle: threading.Timer | None = None

    def batches(self, count: int, name: ScorerName, cancelled: Stop = never) -> Iterator[slice]:
        """The slices in which to score so many texts. Raises Cancelled between two."""
        for start in range(0, count, _BATCHES[name]):
            if cancelled() or self._context.closing.is_set():
                raise Cancelled
            yield slice(start, min(start + _BATCHES[name], count))

    def score(self, texts: Sequence[str], subject: Subject | None, name: ScorerName) -> list[Sentiment]:
        return self._call(name, "score", texts, subject) if texts else []

    def words(self, text: str, subject: Subject | None, name: ScorerName) -> list[tuple[str, float]]:
        return self._call(name, "words", text, subject)

    def _call(self, name: ScorerName, method: str, *args: Any) -> list[Any]:
        if name == "vader":
            return run(name, method, *args)
        with self._taking_turn():
            return list(self._pool.call(f"{__name__}:run", name, method, *args))

    @contextmanager
    def _taking_turn(self) -> Iterator[None]:
        # With one lock, a long run would take it again before a thread that waits could wake.
        with self._next_turn:
            self._turn.acquire()
        try:
            if self._idle:
                self._idle.cancel()
            yield
        finally:
            self._idle = threading.Timer(_IDLE, self._pool.rest)
            self._idle.daemon = True
            self._idle.start()
            self._turn.release()


def run(name: ScorerName, method: str, *args: Any) -> list[Any]:
    """Calls a method of a scorer in this process."""
    return list(getattr(sentiment.scorer(name), method)(*args))
