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
from stocktui.tui.dialogs.dialog import Dialog, field, title
from stocktui.tui.screens.page import Page
from stocktui.tui.widgets.rows import CursorTable


@dataclass(frozen=True)
class _Choice:
    words: str
    key: str
    act: Callable[[], Any]


class Palette(Dialog):
    BINDINGS = [("down", "move(1)"), ("up", "move(-1)")]

    def __init__(self, page: Page) -> None:
        super().__init__()
        app = page.app
        first_keys = {active.binding.id: active for active in reversed(page.active_bindings.values())}
        self._choices = [
            _Choice(
                binding.tooltip, app.get_key_display(binding), partial(app.run_action, binding.action, node)
            )
            for node, binding, *_ in reversed(first_keys.values())
            if binding.id and not binding.id.startswith("list.")
        ]
        self._choices += [
            _Choice(f"{row.symbol}  {row.name}", "", partial(page.state.select, row.symbol))
            for row in page.state.rows
        ]
        columns = [Column.left("", elastic=True), Column.left("")]
        self._rows = CursorTable[_Choice](columns, lambda choice: [choice.words, (choice.key, "forecast")])
        self._rows.can_focus = False
        self._rows.empty = ("Nothing matches.", "muted")
        self._rows.show(self._choices)

    def compose(self) -> ComposeResult:
        yield Vertical(
            title("Commands and symbols", "Enter chooses, Esc leaves"), field(), self._rows, classes="dialog"
        )

    def on_input_changed(self, event: Input.Changed) -> None:
        text = event.value.casefold()
        found = [
            each for each in self._choices if all(word in each.words.casefold() for word in text.split())
        ]
        found.sort(
            key=lambda each: not each.words.casefold().startswith(f"{text} ")
        )  # A symbol typed in full.
        self._rows.show(found, found[0] if found else None)

    def on_input_submitted(self) -> None:
        if (choice := self._rows.current) and self.action_leave():
            self.app.call_later(choice.act)

    def action_move(self, by: int) -> None:
        self._rows.move(self._rows.cursor + by)
