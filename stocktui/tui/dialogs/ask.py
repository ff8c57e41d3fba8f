"""A question, answered in a line at the foot of the screen."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from stocktui.tui.dialogs.dialog import Dialog, field, title
from stocktui.tui.widgets.pane import Text
from stocktui.tui.worker import SerialWorker


class Ask(Dialog):
    """`act` gets the answer on a worker, and `done` its result. After a failure the text stays."""

    def __init__(
        self,
        question: str,
        act: Callable[[str], Any],
        answer: str = "",
        *,
        example: str = "",
        done: Callable[[Any], Any] | None = None,
        typed: Callable[[str], Any] | None = None,
        select: bool = True,
    ) -> None:
        super().__init__()
        self._act, self._done, self._typed = act, done, typed
        self._worker = SerialWorker(self, "answer")
        self._remark = (example, "muted")
        self._field = field(answer, select)
        self._question = title(question, "Enter accepts, Esc leaves")
        self._below = Text(lambda _: [self._remark], wraps=True)

    def compose(self) -> ComposeResult:
        yield Vertical(self._question, self._field, self._below, classes="dialog")

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._typed:
            self._typed(event.value.strip())

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active and not self._worker.busy:
            self._say("Working…", "muted")
            self._worker.run(lambda: self._act(event.value.strip()), self._finish, self._say)

    def _say(self, remark: str, tone: str = "down") -> None:
        self._remark = (remark, tone)
        self._below.redraw()

    def _finish(self, result: Any) -> None:
        if self.action_leave() and self._done:
            self._done(result)
