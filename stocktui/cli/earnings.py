from typing import TYPE_CHECKING

from stocktui.api.earnings import EarningsApi, EarningsRows
from stocktui.cli.common import Run, command

if TYPE_CHECKING:
    from rich.console import RenderableType


def _table(run: Run, rows: EarningsRows) -> "RenderableType":
    from stocktui.display import earnings as display

    return display.report(rows, run.look)


earnings = command(EarningsApi.earnings, _table)
