"""Getting ready for a training while its form is in view."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from textual.widget import Widget

from stocktui.api import training
from stocktui.api.session import Session
from stocktui.display.tables import Span
from stocktui.engine.runtime.text import printable
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NewsCoverage, Progress
from stocktui.tui.worker import SerialWorker

_DWELL = 0.3  # Seconds. Someone who only passes through the screen starts no TensorFlow.


class FilledForm(NamedTuple):
    """What a training would be started with."""

    session: Session
    sources: Sequence[str]
    options: dict[str, Any]
    recipe: Recipe


class Preparation:
    """Loads TensorFlow and a form's data on a worker, and counts its days of news."""

    def __init__(self, owner: Widget, changed: Callable[[], Any]) -> None:
        self.form: FilledForm | None = None
        self.news: list[NewsCoverage] | None = None  # None until it has been counted.
        self._owner, self._changed = owner, changed
        self._doing = ""
        self._worker = SerialWorker(owner, "preparation")

    def begin(self, form: FilledForm) -> None:
        def outdated() -> bool:
            return self.form is not form

        def report(progress: Progress) -> None:
            self._doing = progress.subject
            self._owner.call_later(self._changed)

        def counted(news: list[NewsCoverage]) -> None:
            if not outdated():
                self.news = news
                self._changed()

        def load() -> None:
            if not outdated():
                work = partial(
                    training.prepare_training, form.session, form.sources, form.recipe, report, outdated
                )
                self._worker.run(partial(work, **form.options), counted, lambda _: counted([]))

        self.form, self.news, self._doing = form, None, ""
        self._owner.set_timer(_DWELL, load)
        self._changed()

    def forget(self) -> None:
        """Stops any work, so that the same form is prepared anew."""
        self.form = None

    def rest(self, session: Session) -> None:
        """Gives back the memory of TensorFlow."""
        self.forget()
        self._worker.run(partial(training.free_tensorflow, session))

    def lines(self) -> list[Span]:
        if self.news is None:
            return [(f"Counting headlines… {printable(self._doing)}", "muted")]
        return [
            (printable(f"{each.symbol}: {each}."), "text" if each.state == "enough" else "warn")
            for each in self.news
        ]
