from cyclopts import App

from stocktui.api.lists import ListRow, ListsApi
from stocktui.api.rows import Rows
from stocktui.cli import output
from stocktui.cli.common import Run, command
from stocktui.engine.runtime.text import some


def _table(_run: Run, rows: Rows[ListRow]) -> list[str]:
    """A line for each list, which names only some of its symbols: an index has too many."""
    cells = [(row.name, row.count, row.current, _holds(row)) for row in rows]
    return output.plain(("name", "count", "current", "holds"), cells)


def _holds(row: ListRow) -> str:
    if row.filter:
        return row.filter + (f", of {row.within}" if row.within else "")
    return f"the index's members as of {row.dated}" if row.dated else some(row.symbols.split(), 50)


app = App(name="lists", help="Show, make and edit watchlists.")
app.default(app.command(command(ListsApi.lists, _table), name="list"))
app.command(command(ListsApi.lists_create, _table), name="create")
app.command(command(ListsApi.lists_add, _table), name="add")
app.command(command(ListsApi.lists_remove, _table), name="remove")
app.command(command(ListsApi.lists_rename, _table), name="rename")
app.command(command(ListsApi.lists_delete), name="delete")
app.command(command(ListsApi.lists_use, _table), name="use")
