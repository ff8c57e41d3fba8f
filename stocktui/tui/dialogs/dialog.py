"""What the dialogs share."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from textual.widgets import Input
from textual.widgets.input import Selection

from stocktui.engine.runtime.text import printable
from stocktui.tui.screens.base import BaseScreen
from stocktui.tui.widgets.pane import Text
from stocktui.tui.worker import SerialWorker, toast

T = TypeVar("T")
_LONGEST = 100_000  # Characters in a field.


class Dialog(BaseScreen):
    """A box at the foot of the screen, which Esc closes."""

    BINDINGS = [("escape,ctrl+c", "leave")]

    @property
    def is_modal(self) -> bool:
        return True

    def action_leave(self) -> None:
        if self.app.screen is self:
            self.dismiss()


class TextDialog(Dialog):
    """A dialog with a line to type in, and a remark beneath it."""

    takes_text = True
    line_break = " "  # What stands for one in pasted text.

    def __init__(self, text: str = "", remark: str = "") -> None:
        super().__init__()
        self.field = _Field(text, self)
        self._remark = (remark, "muted")
        self.remark = Text(lambda _: [self._remark], wraps=True)

    def changed(self, text: str) -> None:
        """Called for each change of the text."""

    def submitted(self, text: str) -> None:
        raise NotImplementedError

    def take_text(self, text: str) -> None:
        field, lines = self.field, filter(None, text.splitlines())
        field.replace(printable(self.line_break.join(lines))[: _LONGEST - len(field.value)], *field.selection)

    def say(self, remark: str, tone: str = "down") -> None:
        self._remark = (remark, tone)
        self.remark.redraw()

    def work(self, call: Callable[[], T], done: Callable[[T], Any], remark: str = "Working…") -> None:
        """Makes a call that later keys wait for. Its outcome is told even if Esc has closed the dialog."""
        app = self.app

        def finished(result: T) -> None:
            self.working_since = None
            done(result)

        def failed(cause: str) -> None:
            self.working_since = None
            if app.screen is self:
                self.say(cause)
            else:
                toast(app, cause)

        self.working_since = time.monotonic()
        self.say(remark, "muted")
        SerialWorker(app, "dialog").run(call, finished, failed)


class _Field(Input):
    """A line of text that calls its dialog at once, where Textual's would send a message."""

    BINDINGS = [("ctrl+c", "screen.leave")]

    def __init__(self, text: str, dialog: TextDialog) -> None:
        self._dialog, self._told = dialog, text
        super().__init__(text, compact=True, select_on_focus=False)
        self.cursor_blink = False  # A blink is traffic over SSH.

    def on_mount(self) -> None:
        self.selection = Selection(0, len(self.value))

    def watch_value(self, value: str) -> None:
        if value.strip() != self._told:
            self._told = value.strip()
            self._dialog.changed(self._told)

    async def action_submit(self) -> None:
        self._dialog.submitted(self.value.strip())


def title(question: str, how: str) -> Text:
    return Text(lambda _: [[(question, "forecast"), (f"   {how}", "muted")]], wraps=True)
