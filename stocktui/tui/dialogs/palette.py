"""Ctrl+P: the keys of every screen and the symbols of the list, found by their words.

Textual's own palette ends the app when keys come faster than it can list.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.binding import Binding

from stocktui.display.tables import Cell, Column
from stocktui.tui import pages
from stocktui.tui.dialogs.company import find_company
from stocktui.tui.dialogs.dialog import title
from stocktui.tui.dialogs.picker import Picker
from stocktui.tui.keyboard import Keyboard
from stocktui.tui.screens.page import Page
from stocktui.tui.widgets.rows import CursorTable


@dataclass(frozen=True)
class _Choice:
    words: str
    screen: str  # Empty for the one in view.
    key: str
    act: Callable[[], Any]


class Palette(Picker[_Choice]):
    """The keys of the screen in view come first, then the symbols, then the other screens' keys."""

    def __init__(self, page: Page, keyboard: Keyboard) -> None:
        columns = [Column.left("", elastic=True), Column.left(""), Column.left("")]
        super().__init__(
            title("Commands and symbols", "Enter chooses, Esc leaves"), CursorTable(columns, _cells)
        )
        self.remark.display = False
        self._page, self._keyboard = page, keyboard
        active = {each.binding.id for each in page.active_bindings.values()}
        own = (*pages.PAGES[page.app.current_mode].bindings, *pages.APP_BINDINGS)
        self._every = [
            *(self._command(binding) for binding in own if binding.id in active),
            *(
                _Choice(f"{row.symbol}  {row.name}", "", "", partial(page.state.select, row.symbol))
                for row in page.state.by_symbol.values()
            ),
            *self._elsewhere(active),
        ]
        self.choices.show(self._every)

    def changed(self, text: str) -> None:
        words = text.casefold().split()
        found = [
            each
            for each in self._every
            if all(word in f"{each.words} {each.screen}".casefold() for word in words)
        ]
        # A symbol that is typed in full comes first.
        found.sort(key=lambda each: not each.words.startswith(f"{text.upper()}  "))
        if words:
            card = partial(find_company, self._page.app, self._page.session, text, at_once=True)
            found.append(_Choice(f"Company card of {text[:60]}", "", "", card))
        self.choices.show(found, found[0])

    def submitted(self, text: str) -> None:
        if choice := self.choices.current:
            self.action_leave()
            choice.act()

    def _elsewhere(self, active: set[str | None]) -> Iterator[_Choice]:
        listed = set(active)
        for name, entry in pages.PAGES.items():
            for binding in entry.bindings:
                if binding.id not in listed and name != self._page.app.current_mode:
                    listed.add(binding.id)
                    yield self._command(binding, name)

    def _command(self, binding: Binding, screen: str = "") -> _Choice:
        keys = self._page.app._keymap.get(str(binding.id), binding.key)
        key = self._page.app.get_key_display(binding.with_key(keys.partition(",")[0].strip()))
        ids = [f"app.page_{screen}", str(binding.id)] if screen else [str(binding.id)]
        return _Choice(binding.tooltip, screen.title(), key, partial(self._keyboard.put_first, *ids))


def _cells(choice: _Choice) -> list[Cell]:
    return [choice.words, (choice.screen, "muted"), (choice.key, "forecast")]
