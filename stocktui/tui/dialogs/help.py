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
_WHOLE_FROM = 100  # Columns.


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

        def foot(width: int) -> list[Cell]:
            """Where the table may have cut the cursor's line, it is given in full."""
            whole = [self._keys[rows.current][0].tooltip] if rows.current and width < _WHOLE_FROM else []
            return [*whole, (_MARKS, "muted")]

        beneath = Text(foot, wraps=True)
        rows.moved = beneath.redraw
        yield Vertical(head, rows, beneath, classes="dialog")

    def _cells(self, id: str) -> list[Cell]:
        bindings = self._keys[id]
        return [
            (" ".join(map(self.app.get_key_display, bindings)), "forecast"),
            bindings[0].tooltip,
            (id, "muted"),
        ]
