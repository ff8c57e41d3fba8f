"""What an import would add, before it does."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.api.holdings import TransactionRow
from stocktui.api.ledger_files import ImportRows
from stocktui.display import holdings as display
from stocktui.display.tables import Cell
from stocktui.tui.dialogs.dialog import Dialog, title
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable


class ImportPreview(Dialog):
    """The transactions of a dry run. Enter calls `commit`."""

    BINDINGS = [("q", "leave")]

    def __init__(self, rows: ImportRows, commit: Callable[[], Any]) -> None:
        super().__init__()
        self._commit = commit
        remarks: list[Cell] = [display.imported(rows[0]), *((note, "warn") for note in rows.notes[:4])]
        self._remarks = Text(lambda _: remarks, wraps=True)
        self._rows = CursorTable[TransactionRow](display.TRANSACTION_COLUMNS, display.transaction_cells)
        self._rows.set_columns(display.TRANSACTION_COLUMNS, [7, 6, 4])
        self._rows.show(rows.transactions)
        self._rows.opened = self._accept

    def compose(self) -> ComposeResult:
        self._rows.styles.height = min(len(self._rows.items) + 1, max(self.app.size.height - 12, 4))
        question = title("Import these?", "Enter adds them, Esc adds nothing")
        yield Vertical(question, self._remarks, self._rows, classes="dialog")

    def _accept(self) -> None:
        self.action_leave()
        self._commit()
