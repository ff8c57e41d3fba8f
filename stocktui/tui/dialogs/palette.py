"""Ctrl+P: the views and keys of every screen, the lists, and the symbols of this one, found by their words.

Textual's own palette ends the app when keys come faster than it can list.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from textual.binding import Binding

from stocktui.api.lists import lists_to_open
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
    """The screen in view comes first, then the symbols, then the other screens and the lists."""

    def __init__(self, page: Page, keyboard: Keyboard) -> None:
        columns = [Column.left("", elastic=True), Column.left(""), Column.left("")]
        super().__init__(
            title("Commands and symbols", "Enter chooses, Esc leaves"), CursorTable(columns, _cells)
        )
        self.remark.display = False
        self._page, self._keyboard = page, keyboard
        here = page.app.current_mode
        listed = set[str | None]()
        self._every = [
            *self._of_screen(here, listed),
            *(self._command(binding) for binding in pages.APP_BINDINGS),
            *(
                _Choice(f"{row.symbol}  {row.name}", "", "", partial(page.state.select, row.symbol))
                for row in page.state.by_symbol.values()
            ),
            *(choice for name in pages.PAGES if name != here for choice in self._of_screen(name, listed)),
            *self._lists(),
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

    def _of_screen(self, screen: str, listed: set[str | None]) -> Iterator[_Choice]:
        """A screen's views, and those of its keys that are not `listed` yet, which they then are."""
        entry, here = pages.PAGES[screen], screen == self._page.app.current_mode
        for name, view in entry.views.items():
            go = partial(self._keyboard.put_first, f"app.page_{screen}", partial(self._show_view, name))
            yield _Choice(view.about, "" if here else screen.title(), "", go)
        for binding in entry.bindings:
            if binding.id not in listed:
                listed.add(binding.id)
                yield self._command(binding, screen)

    def _command(self, binding: Binding, screen: str = "") -> _Choice:
        app, id = self._page.app, str(binding.id)
        keys = app._keymap.get(id, binding.key)
        key = app.get_key_display(binding.with_key(keys.partition(",")[0].strip()))
        if screen in ("", app.current_mode):
            steps, label = [], ""
        else:
            steps, label = [f"app.page_{screen}"], screen.title()
        return _Choice(
            binding.tooltip,
            label,
            key,
            partial(self._keyboard.put_first, *steps, partial(self._reach, id), id),
        )

    def _lists(self) -> Iterator[_Choice]:
        state = self._page.state
        own, shipped = lists_to_open(state.session)
        for each in (*own, *shipped):
            go = partial(self._keyboard.put_first, "app.page_watch", partial(state.open_list, each.name))
            yield _Choice(f"List {each.name}  {each.filter}", "Watch", "", go)

    def _show_view(self, name: str) -> None:
        cast(Page, self._page.app.screen).show_view(name)

    def _reach(self, id: str) -> None:
        """Opens the view in which a binding works, unless it does in this one."""
        app = self._page.app
        if all(each.binding.id != id for each in app.screen.active_bindings.values()):
            for name, view in pages.PAGES[app.current_mode].views.items():
                if id.startswith(view.bindings):
                    self._show_view(name)


def _cells(choice: _Choice) -> list[Cell]:
    return [choice.words, (choice.screen, "muted"), (choice.key, "forecast")]
