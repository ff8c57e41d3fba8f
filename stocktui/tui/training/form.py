"""Settings in a list. Enter edits the one under the cursor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from stocktui.display.tables import Cell, Column
from stocktui.engine.training.form import FormField
from stocktui.tui.dialogs.ask import Ask
from stocktui.tui.dialogs.choose import Choose
from stocktui.tui.dialogs.expression import AskExpression
from stocktui.tui.widgets.rows import CursorTable


class Form(CursorTable[FormField]):
    """A list of fields. `change(name, text)` takes a new value, or raises with what is wrong with it.

    `change` is called on a worker, and then `changed` on the app's thread.
    """

    def __init__(
        self,
        fields: Callable[[], Sequence[FormField]],
        change: Callable[[str, str], Any],
        changed: Callable[[], Any],
    ) -> None:
        super().__init__([Column.left(""), Column.left("", elastic=True)], _cells, lambda field: field.name)
        self._fields, self._change, self._changed = fields, change, changed
        self.expressions: Sequence[str] = ()  # The fields whose dialog completes metrics' names.

    def reload(self, _result: object = None) -> None:
        self.show(self._fields())
        self.moved()
        self._changed()

    def action_open(self) -> None:
        field = self.items[self.cursor]
        change = partial(self._change, field.name)
        if field.choices and not field.many:
            options = {choice: choice for choice in field.choices}
            self.app.push_screen(
                Choose(
                    f"{field.name}: {field.help}",
                    options,
                    lambda text: self.state.edits.run(partial(change, text), self.reload),
                    field.value,
                )
            )
        else:
            example = f"{field.help}; any of {', '.join(field.choices)}" if field.choices else field.help
            dialog = AskExpression if field.name in self.expressions else Ask
            self.app.push_screen(dialog(field.name, change, field.value, example=example, done=self.reload))


def _cells(field: FormField) -> list[Cell]:
    return [(field.name, "muted"), field.value or ("–", "muted")]
