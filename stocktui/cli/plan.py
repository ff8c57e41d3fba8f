from typing import TYPE_CHECKING

from cyclopts import Parameter

from stocktui.api.plans import PlanRows, PlansApi
from stocktui.cli.common import Run, command

if TYPE_CHECKING:
    from rich.console import RenderableType


def _table(run: Run, rows: PlanRows) -> "RenderableType":
    from rich.console import Group

    from stocktui.display import plan as display

    if not rows.plans:
        return display.listing(list(rows), run.look)
    parts: list[RenderableType] = [
        part for each in rows.plans for part in ("", display.report(each, run.look))
    ]
    return Group(*parts[1:])


_SIGNED = Parameter(allow_leading_hyphen=True)
plan = command(PlansApi.plan, _table, flags=dict.fromkeys(("stop", "target", "risk"), _SIGNED))
