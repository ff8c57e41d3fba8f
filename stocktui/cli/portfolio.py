from typing import Any

from rich.console import RenderableType

from stocktui.api.holdings import TransactionRow
from stocktui.api.performance import SummaryRow
from stocktui.api.portfolio import ClosedRow, PortfolioApi, PositionRow, accounts
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say
from stocktui.display import holdings
from stocktui.display import portfolio as display
from stocktui.display.tables import Prose, Table


def _table(run: Run, rows: Rows[Any]) -> RenderableType | None:
    look, width = run.look, run.console.width if run.console.is_terminal else None
    if not rows:
        hint = ": `stocktui holdings add` and `stocktui holdings import` fill the ledger"
        say("nothing to show" + ("" if accounts(run.session) else hint))
    elif rows.row_type is PositionRow:
        return display.positions_table(rows, look, width)
    elif rows.row_type is ClosedRow:
        return Table(holdings.CLOSED_COLUMNS, [*map(holdings.closed_cells, rows)], look)
    elif rows.row_type is TransactionRow:
        return holdings.transactions_table(rows, look)
    elif rows.row_type is SummaryRow:
        return Prose(display.summary(rows[0]), look)
    return None


portfolio = command(PortfolioApi.portfolio, _table)
