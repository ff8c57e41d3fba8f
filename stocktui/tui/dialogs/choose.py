"""A choice from a short list."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.display.tables import Cell, Column
from stocktui.tui.dialogs.dialog import Dialog, title
from stocktui.tui.widgets.rows import CursorTable


class Choose(Dialog):
    """`options` are labels by key. With `ticked`, each choice toggles one and the list stays open."""

    BINDINGS = [("q", "leave"), ("space", "choose")]

    def __init__(
        self,
        question: str,
        options: Mapping[str, Cell],
        chosen: Callable[[str], Any],
        at: str | None = None,
        ticked: Collection[str] | None = None,
    ) -> None:
        super().__init__()
        self._options, self._chosen = options, chosen
        self._ticked = None if ticked is None else set(ticked)
        self._question = title(
            question, f"{'Enter chooses' if ticked is None else 'Space ticks'}, Esc leaves"
        )
        self._rows = CursorTable[str]([Column(""), Column.left("", elastic=True)], self._cells)
        self._rows.opened = self.action_choose
        self._rows.show(list(options), at)
        self._rows.styles.height = len(options)

    def compose(self) -> ComposeResult:
        yield Vertical(self._question, self._rows, classes="dialog")

    def _cells(self, key: str) -> list[Cell]:
        box = "" if self._ticked is None else "[x]" if key in self._ticked else "[ ]"
        return [(box, "forecast"), self._options[key]]

    def action_choose(self) -> None:
        key = self._rows.items[self._rows.cursor]
        if self._ticked is None:
            self.action_leave()
        else:
            self._ticked ^= {key}
            self._rows.redraw()
        self._chosen(key)


class ConfirmQuit(Choose):
    """Asks before the app ends some work. The key that asked, pressed again, quits."""

    BINDINGS = [("q,ctrl+c", "quit")]

    def __init__(self, question: str, carry_on: str) -> None:
        options = {"stay": carry_on, "quit": "Quit (q)"}
        super().__init__(question, options, self._answered)

    def action_quit(self) -> None:
        self.app.exit()

    def _answered(self, choice: str) -> None:
        if choice == "quit":
            self.action_quit()
