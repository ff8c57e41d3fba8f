from typing import Any

import msgspec
from cyclopts import App

from stocktui.api.models import ModelChoice, ModelRow, ModelsApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say
from stocktui.cli.output import plain

_SCORES = (
    "symbol", "model", "horizon", "n_test", "mae", "rmse", "mape", "accuracy", "always_up", "pinball",
    "coverage80",
)  # fmt: skip
_MOST_NAMED = 3  # Symbols in a row of the table.


def _brief(row: ModelRow) -> dict[str, Any]:
    count = len(row.symbols.split())
    return msgspec.structs.asdict(row) | ({"symbols": f"{count} symbols"} if count > _MOST_NAMED else {})


def _listing(_run: Run, rows: Rows[ModelRow]) -> list[str]:
    if not rows:
        say("no saved models: `stocktui train SYMBOL` makes one")
    return plain(rows.columns, [list(_brief(row).values()) for row in rows])


def _details(_run: Run, rows: Rows[Any]) -> list[str]:
    if issubclass(rows.row_type, ModelRow):
        return plain(("field", "value"), _brief(rows[0]).items())
    return plain(_SCORES, ([getattr(row, name) for name in _SCORES] for row in rows))


def _choices(_run: Run, rows: Rows[ModelChoice]) -> list[str]:
    for row in rows:
        say(f"{row.symbol} now uses {row.model}")
    return []


app = App(name="models", help="List, inspect, use and delete saved models.")
app.default(app.command(command(ModelsApi.models, _listing), name="list"))
app.command(command(ModelsApi.models_show, _details), name="show", alias="inspect")
app.command(command(ModelsApi.models_use, _choices), name="use")
app.command(command(ModelsApi.models_unuse, _choices), name="unuse")
app.command(command(ModelsApi.models_delete, _choices), name="delete")
app.command(command(ModelsApi.models_recipes), name="recipes")
