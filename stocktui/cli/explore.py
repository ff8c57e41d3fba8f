from typing import Any

from rich.console import Group, RenderableType
from rich.segment import SegmentLines

from stocktui.api import explore as api
from stocktui.cli.common import Run, command, say
from stocktui.display import explore as display
from stocktui.display.tables import Prose, Table

_MOST_DRAWN = {"pairs": 4, "correlation": 30}  # Symbols. Rows of JSON or CSV have no such bound.


def _table(run: Run, rows: api.ExploreRows[Any]) -> RenderableType | None:
    if not rows:
        return None
    return Group(_picture(run, rows), Prose(display.spans(api.summaries(rows.series)), run.look))


def _picture(run: Run, rows: api.ExploreRows[Any]) -> RenderableType:
    if rows.view in _MOST_DRAWN:
        return _between(run, rows)
    if rows.view == "returns":
        return Group(*(display.returns(each, run.look) for each in rows.series))
    charts = [display.risk(rows, None, run.look)] if rows.view == "risk" else []
    if rows.view == "histogram":
        charts = [
            display.histogram(api.histogram(each, run.console.width // 2), run.look) for each in rows.series
        ]
    return Group(*charts, Table(display.columns(), [display.cells(row) for row in rows], run.look))


def _between(run: Run, rows: api.ExploreRows[Any]) -> SegmentLines:
    some, prices = rows.series[: _MOST_DRAWN[rows.view]], rows[0].of == "prices"
    if len(some) < len(rows.series):
        say(f"the first {len(some)} are drawn; --format csv has all")
    if rows.view == "pairs":
        height = 24 if len(some) == 4 else 16
        lines = display.grid(api.regressions(some, prices), prices, run.console.width, height, run.look)
    else:
        lines = display.heatmap([each.symbol for each in some], api.correlations(some, prices), run.look)
    return SegmentLines(lines, new_lines=True)


explore = command(api.ExploreApi.explore, _table)
