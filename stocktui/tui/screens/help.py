"""The keys of the screen beneath, from its real bindings."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from stocktui.display.tables import Cell, Column
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import Rows


class Help(ModalScreen[None]):
    BINDINGS = [("escape,q,question_mark", "dismiss")]

    def __init__(self, bindings: Iterable[Binding]) -> None:
        super().__init__()
        self._keys: dict[str, list[Binding]] = {}
        for binding in bindings:
            self._keys.setdefault(str(binding.id), []).append(binding)

    def compose(self) -> ComposeResult:
        columns = [Column.left("Key"), Column.left("Does", elastic=True), Column.left("Id, for [keys]")]
        rows = Rows[str](columns, self._cells)
        rows.show(sorted(self._keys, key=lambda id: id.startswith(("app.", "list."))))
        rows.styles.height = len(self._keys) + 1
        how = "   Tab moves between panels. ↓ for more, Esc leaves"
        yield Vertical(
            Text(lambda _: [[("Keys", "forecast"), (how, "muted")]], wraps=True), rows, classes="dialog"
        )

    def _cells(self, id: str) -> list[Cell]:
        bindings = self._keys[id]
        return [
            (" ".join(map(self.app.get_key_display, bindings)), "forecast"),
            bindings[0].tooltip,
            (id, "muted"),
        ]
