from typing import Any

from rich.console import RenderableType

from stocktui.api.risk import RiskApi, RiskRow
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command
from stocktui.display import risk as display


def _table(run: Run, rows: Rows[Any]) -> RenderableType | None:
    if rows and rows.row_type is RiskRow and rows[0].as_of == rows[-1].as_of:
        return display.ranges(rows, run.look)
    return None


risk = command(RiskApi.risk, _table, signed=["amounts"])
