"""A dialog with a text field above the choices that it narrows."""

from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.tui.dialogs.dialog import TextDialog
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable

T = TypeVar("T")


class Picker(TextDialog, Generic[T]):
    """The field keeps the focus, and the arrows move through `choices`."""

    BINDINGS = [("down", "move(1)"), ("up", "move(-1)")]

    def __init__(self, heading: Text, choices: CursorTable[T], remark: str = "", text: str = "") -> None:
        super().__init__(text, remark)
        self._heading, self.choices = heading, choices
        choices.can_focus = False

    def compose(self) -> ComposeResult:
        yield Vertical(self._heading, self.field, self.choices, self.remark, classes="dialog")

    def action_move(self, by: int) -> None:
        self.choices.move(self.choices.cursor + by)
