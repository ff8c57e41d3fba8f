from cyclopts import Parameter

from stocktui.api.comparison import CompareRows, ComparisonApi
from stocktui.cli.common import Drawn, Run, command
from stocktui.cli.fitting import setting_flags, with_progress
from stocktui.engine.runtime.text import printable
from stocktui.engine.training.leaderboard import MEASURES

# The grid's axes, and the setting that each varies.
_AXES = {"recipes": "recipe", "losses": "loss", "windows": "window", "inputs": "inputs", "seeds": "seed"}


def _table(run: Run, found: CompareRows) -> Drawn:
    from rich.console import Group, RenderableType

    from stocktui.display.training import leaderboard_table, window_chart

    sort = found.sort
    standings = found.comparison.leaderboard(sort)
    measures = ("mape", sort if sort in MEASURES and sort != "mape" else "accuracy")
    parts: list[RenderableType] = []
    for place in dict.fromkeys((row.symbol, row.interval) for row in standings):
        rows = [row for row in standings if (row.symbol, row.interval) == place]
        parts += [f"{printable(place[0])}: {rows[0].n_test:,} test bars of {place[1]}"]
        parts += [leaderboard_table(rows, run.look, measures), ""]
        if chart := window_chart(rows, run.look, height=12):
            parts += [chart, ""]
    return Group(*parts)


compare = command(
    ComparisonApi.compare,
    _table,
    around=with_progress,
    flags={
        axis: Parameter(name=[*dict.fromkeys((f"--{axis}", f"--{one}"))], group="Grid")
        for axis, one in _AXES.items()
    },
    more=setting_flags(leaving_out=_AXES.values()),
)
