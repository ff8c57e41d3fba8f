from typing import TYPE_CHECKING

from cyclopts import Parameter

from stocktui.api.forecasts import ForecastRows, ForecastsApi
from stocktui.cli.common import Run, command

if TYPE_CHECKING:
    from rich.console import RenderableType


def _table(run: Run, rows: ForecastRows) -> "RenderableType":
    from rich.console import Group

    from stocktui.display import forecast as display

    if not rows.reports:
        return display.listing(rows, run.look)
    parts: list[RenderableType] = [
        part for describe in rows.reports for part in ("", display.report(describe(), run.look))
    ]
    return Group(*parts[1:])


forecast = command(ForecastsApi.forecast, _table, flags={"price": Parameter(allow_leading_hyphen=True)})
