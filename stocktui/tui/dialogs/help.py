"""The keys of the screen beneath, from its real bindings."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from stocktui.display.tables import Cell, Column
from stocktui.tui.dialogs.dialog import Dialog, title
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable

_MARKS = (
    "● the price now, in the range made at the close. ! a move outside it. "
    "◆ earnings inside the range. ? earnings dates not known. ▲ ▼ good or bad news."
)


class Help(Dialog):
    BINDINGS = [("q,question_mark", "leave")]

    def __init__(self, bindings: Iterable[Binding]) -> None:
        super().__init__()
        self._keys: dict[str, list[Binding]] = {}
        for binding in bindings:
            self._keys.setdefault(str(binding.id), []).append(binding)

    def compose(self) -> ComposeResult:
        columns = [Column.left("Key"), Column.left("Does", elastic=True), Column.left("Id, for [keys]")]
        rows = CursorTable[str](columns, self._cells)
        rows.show(list(self._keys))
        rows.styles.height = len(self._keys) + 1
        head = title("Keys", "Tab moves between panels. ↓ for more, Esc leaves")
        yield Vertical(head, rows, Text(lambda _: [(_MARKS, "muted")], wraps=True), classes="dialog")

    def _cells(self, id: str) -> list[Cell]:
        bindings = self._keys[id]
        return [
            (" ".join(map(self.app.get_key_display, bindings)), "forecast"),
            bindings[0].tooltip,
            (id, "muted"),
        ]
