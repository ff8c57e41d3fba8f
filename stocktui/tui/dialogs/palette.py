"""Ctrl+P: the keys of the screen in view and the symbols of the list, found by their words.

Textual's own palette ends the app when keys come faster than it can list.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from stocktui.display.tables import Column
from stocktui.tui.dialogs.dialog import field, title
from stocktui.tui.dialogs.picker import Picker
from stocktui.tui.screens.page import Page
from stocktui.tui.widgets.rows import CursorTable


@dataclass(frozen=True)
class _Choice:
    words: str
    key: str
    act: Callable[[], Any]


class Palette(Picker[_Choice]):
    def __init__(self, page: Page) -> None:
        columns = [Column.left("", elastic=True), Column.left("")]
        super().__init__(CursorTable(columns, lambda choice: [choice.words, (choice.key, "forecast")]))
        app = page.app
        first_keys = {active.binding.id: active for active in reversed(page.active_bindings.values())}
        self._every = [
            _Choice(
                binding.tooltip, app.get_key_display(binding), partial(app.run_action, binding.action, node)
            )
            for node, binding, *_ in reversed(first_keys.values())
            if binding.id and not binding.id.startswith("list.")
        ]
        self._every += [
            _Choice(f"{row.symbol}  {row.name}", "", partial(page.state.select, row.symbol))
            for row in page.state.rows
        ]
        self.choices.empty = ("Nothing matches.", "muted")
        self.choices.show(self._every)

    def compose(self) -> ComposeResult:
        yield Vertical(
            title("Commands and symbols", "Enter chooses, Esc leaves"),
            field(),
            self.choices,
            classes="dialog",
        )

    def on_input_changed(self, event: Input.Changed) -> None:
        text = event.value.casefold()
        found = [each for each in self._every if all(word in each.words.casefold() for word in text.split())]
        # A symbol that is typed in full comes first.
        found.sort(key=lambda each: not each.words.casefold().startswith(f"{text} "))
        self.choices.show(found, found[0] if found else None)

    def on_input_submitted(self) -> None:
        if (choice := self.choices.current) and self.action_leave():
            self.app.call_later(choice.act)
