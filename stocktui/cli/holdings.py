from collections.abc import Callable
from pathlib import Path

from cyclopts import App
from rich.console import Group

from stocktui.api.holdings import HoldingRows, HoldingsApi, TransactionRow
from stocktui.api.ledger import LedgerApi
from stocktui.api.ledger_files import ImportRows, LedgerFilesApi, LedgerRows
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say
from stocktui.display import holdings as display
from stocktui.display.tables import Column, Prose, Table

_MOST_PRINTED = 200  # Of an import's transactions.


def _table(run: Run, rows: HoldingRows) -> Group | None:
    if not rows:
        say("no holdings: add one with `stocktui holdings add AAPL 10 187.50`")
        return None
    cells = [[str(row.id), *display.lot_cells(row)] for row in rows]
    return Group(
        Table([Column("Id"), *display.LOT_COLUMNS], cells, run.look), Prose([display.totals(rows)], run.look)
    )


def _entered(run: Run, rows: Rows[TransactionRow]) -> Table:
    return display.transactions_table(rows, run.look)


def _imported(run: Run, rows: ImportRows) -> Group:
    cells = [display.transaction_cells(row) for row in rows.transactions[-_MOST_PRINTED:]]
    earlier = [(f"The last {len(cells)} are shown.", "muted")] if len(cells) < rows[0].added else []
    return Group(
        Table(display.TRANSACTION_COLUMNS, cells, run.look),
        Prose([display.imported(rows[0]), *earlier], run.look),
    )


def _as_csv(run: Run, export: Callable[..., LedgerRows], file: Path | None = None) -> LedgerRows:
    """The ledger goes to the file or else, as CSV unless JSON is asked for, to stdout."""
    rows = export(file)
    if run.format == "table" and not file:
        run.format = "csv"
    return LedgerRows([]) if run.format == "table" else rows


app = App(name="holdings", help="The lots that you hold, and the ledger that they come from.")
app.default(app.command(command(HoldingsApi.holdings, _table), name="list"))
app.command(command(LedgerApi.holdings_add, signed=["quantity"]), name="add")
app.command(command(LedgerApi.holdings_record, _entered), name="record")
app.command(command(LedgerApi.holdings_edit, _entered), name="edit")
app.command(command(LedgerApi.holdings_remove), name="remove")
app.command(command(LedgerApi.holdings_undo), name="undo")
app.command(command(LedgerApi.holdings_map), name="map")
app.command(command(LedgerApi.holdings_rename), name="rename")
app.command(command(LedgerFilesApi.holdings_import, _imported), name="import")
app.command(command(LedgerFilesApi.holdings_export, around=_as_csv), name="export")
