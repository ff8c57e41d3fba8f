from typing import Any

from stocktui.api.options import ContractRow, OptionsApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Drawn, Run, command


def _table(run: Run, rows: Rows[Any]) -> Drawn:
    from stocktui.display import options as display

    report = display.chains_report if rows.row_type is ContractRow else display.expiries_report
    return report(rows, run.session.now(), run.look)


options = command(OptionsApi.options, _table)
