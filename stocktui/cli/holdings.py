from collections.abc import Callable
from pathlib import Path

from cyclopts import App, Parameter
from rich.console import Group

from stocktui.api.holdings import HoldingRows, HoldingsApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say
from stocktui.display import holdings as display
from stocktui.display.tables import Column, Prose, Table
from stocktui.engine.portfolio.lots import Lot


def _table(run: Run, rows: HoldingRows) -> Group | None:
    if not rows:
        say("no holdings: add one with `stocktui holdings add AAPL 10 187.50`")
        return None
    table = Table(
        [Column("Id"), *display.COLUMNS], [[str(row.id), *display.cells(row)] for row in rows], run.look
    )
    return Group(table, Prose([display.totals(rows)], run.look))


def _as_csv(run: Run, export: Callable[..., Rows[Lot]], file: Path | None = None) -> Rows[Lot]:
    """The lots go to the file or else, as CSV unless JSON is asked for, to stdout."""
    rows = export(file)
    if run.format == "table" and not file:
        run.format = "csv"
    return Rows(Lot, []) if run.format == "table" else rows


app = App(name="holdings", help="What you hold, and what it is worth.")
app.default(app.command(command(HoldingsApi.holdings, _table), name="list"))
app.command(
    command(HoldingsApi.holdings_add, flags={"quantity": Parameter(allow_leading_hyphen=True)}), name="add"
)
app.command(command(HoldingsApi.holdings_remove), name="remove")
app.command(command(HoldingsApi.holdings_import), name="import")
app.command(command(HoldingsApi.holdings_export, around=_as_csv), name="export")
