from typing import TYPE_CHECKING, Any

from stocktui.api.options import ContractRow, OptionsApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command

if TYPE_CHECKING:
    from rich.console import RenderableType


def _table(run: Run, rows: Rows[Any]) -> "RenderableType":
    from stocktui.display import options as display

    report = display.chains_report if rows.row_type is ContractRow else display.expiries_report
    return report(rows, run.session.now(), run.look)


options = command(OptionsApi.options, _table)
