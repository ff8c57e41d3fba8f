from stocktui.api import watch as api
from stocktui.cli.common import Run, command, say
from stocktui.display import watchlist
from stocktui.display.tables import Table


def _table(run: Run, rows: api.WatchRows) -> Table:
    if not rows and not rows.failures:
        say("no symbol passes, or the list is empty")
    names = watchlist.shown(rows.chosen_columns, rows.snapshots)
    cells = [watchlist.cells(each, names) for each in rows.snapshots]
    return Table([watchlist.column(name, names) for name in names], cells, run.look)


watch = command(api.WatchApi.watch, _table)
