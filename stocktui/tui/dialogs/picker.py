"""A dialog with a text field above the choices that it narrows."""

from typing import Generic, TypeVar

from stocktui.tui.dialogs.dialog import Dialog
from stocktui.tui.widgets.rows import CursorTable

T = TypeVar("T")


class Picker(Dialog, Generic[T]):
    """The field keeps the focus, and the arrows move through `choices`."""

    BINDINGS = [("down", "move(1)"), ("up", "move(-1)")]

    def __init__(self, choices: CursorTable[T]) -> None:
        super().__init__()
        self.choices = choices
        choices.can_focus = False

    def action_move(self, by: int) -> None:
        self.choices.move(self.choices.cursor + by)
