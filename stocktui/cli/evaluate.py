from stocktui.api.evaluation import EvaluationApi, ScoreRows
from stocktui.api.rows import Rows
from stocktui.cli.common import Drawn, Run, command
from stocktui.engine.forecast.score_rows import LiveScore


def _table(run: Run, rows: ScoreRows | Rows[LiveScore]) -> Drawn:
    from stocktui.display import record

    if isinstance(rows, ScoreRows):
        return record.report(rows.records, run.look)
    return record.live_table(rows, run.look)


evaluate = command(EvaluationApi.evaluate, _table)
