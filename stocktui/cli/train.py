from typing import TYPE_CHECKING, Any

from stocktui.api.training import TrainingApi, TrainRow, TrainRows
from stocktui.cli.common import Run, command
from stocktui.cli.training import setting_flags, with_progress

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_CHARTED = 4  # Symbols. With more, the table form leaves out the charts.


def _table(run: Run, rows: TrainRows[Any]) -> "RenderableType | None":
    from rich.console import Group

    from stocktui.display.training import report

    if rows.row_type is not TrainRow:
        return None
    return Group(
        *(report(each, run.look, charts=len(rows.results) <= _MOST_CHARTED) for each in rows.results)
    )


train = command(TrainingApi.train, _table, around=with_progress, more=setting_flags())
