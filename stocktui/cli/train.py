from collections.abc import Callable
from typing import Any, cast

from stocktui.api.rows import Rows
from stocktui.api.training import TrainingApi, TrainRow, TrainRows
from stocktui.cli.common import Drawn, Run, command, say
from stocktui.cli.fitting import setting_flags, with_progress

_MOST_CHARTED = 4  # Symbols. With more, the table form leaves out the charts.


def _table(run: Run, rows: TrainRows[Any]) -> Drawn:
    from rich.console import Group

    from stocktui.display.training import report

    if rows.row_type is not TrainRow:
        return None
    return Group(
        *(report(each, run.look, charts=len(rows.results) <= _MOST_CHARTED) for each in rows.results)
    )


def _with_hints(run: Run, call: Callable[..., TrainRows[Any]], *sources: Any, **options: Any) -> Rows[Any]:
    rows = cast(TrainRows[Any], with_progress(run, call, *sources, **options))
    short = (each.symbol for each in rows.results if each.news and each.news.state == "too few")
    named = {str(source).upper() for source in sources}
    if run.session.live and (symbols := " ".join(each for each in short if each in named)):
        say(f"for headlines to learn from: stocktui news {symbols} --backfill 2y")
    return rows


train = command(TrainingApi.train, _table, around=_with_hints, more=setting_flags())
