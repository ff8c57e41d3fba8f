"""A question, answered in a line at the foot of the screen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.tui.dialogs.dialog import TextDialog, title


class Ask(TextDialog):
    """`act` gets the answer on a worker, and `done` its result. After a failure the text stays.

    `typed` hears each change of the text, and `cancel` is called if Esc comes while `act` is at work.
    """

    how = "Enter accepts, Esc leaves"

    def __init__(
        self,
        question: str,
        act: Callable[[str], Any],
        answer: str = "",
        *,
        example: str = "",
        done: Callable[[Any], Any] | None = None,
        typed: Callable[[str], Any] | None = None,
        cancel: Callable[[], Any] | None = None,
    ) -> None:
        super().__init__(answer, example)
        self._act, self._done, self._typed, self._cancel = act, done, typed, cancel
        self._question = title(question, self.how)

    def compose(self) -> ComposeResult:
        yield Vertical(self._question, self.field, self.remark, classes="dialog")

    def changed(self, text: str) -> None:
        if self._typed:
            self._typed(text)

    def submitted(self, text: str) -> None:
        self.work(
            partial(self._act, text), self._finish, "Working… Esc cancels" if self._cancel else "Working…"
        )

    def action_leave(self) -> None:
        if self._cancel and self.working_since is not None:
            self._cancel()
        super().action_leave()

    def _finish(self, result: Any) -> None:
        self.action_leave()
        if self._done:
            self._done(result)
