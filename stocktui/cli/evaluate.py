from typing import TYPE_CHECKING

from stocktui.api.evaluation import EvaluationApi, ScoreRows
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command
from stocktui.engine.forecast.score_rows import LiveScore

if TYPE_CHECKING:
    from rich.console import RenderableType


def _table(run: Run, rows: ScoreRows | Rows[LiveScore]) -> "RenderableType":
    from stocktui.display import record

    return (
        record.report(rows.records, run.look)
        if isinstance(rows, ScoreRows)
        else record.live_table(rows, run.look)
    )


evaluate = command(EvaluationApi.evaluate, _table)
