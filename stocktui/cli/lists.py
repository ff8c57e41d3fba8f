from cyclopts import App

from stocktui.api.lists import ListsApi
from stocktui.cli.common import command

app = App(name="lists", help="Show, make and edit watchlists.")
app.default(app.command(command(ListsApi.lists), name="list"))
app.command(command(ListsApi.lists_create), name="create")
app.command(command(ListsApi.lists_add), name="add")
app.command(command(ListsApi.lists_remove), name="remove")
app.command(command(ListsApi.lists_rename), name="rename")
app.command(command(ListsApi.lists_delete), name="delete")
app.command(command(ListsApi.lists_use), name="use")
