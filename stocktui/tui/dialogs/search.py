"""Finding symbols by their names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.timer import Timer

from stocktui.api.session import Session
from stocktui.api.symbols import Resolved, SymbolFinder
from stocktui.display.tables import Cell, Column
from stocktui.engine.market.quote import SymbolMatch
from stocktui.tui.dialogs.dialog import title
from stocktui.tui.dialogs.picker import Picker
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker

_PAUSE = 0.25  # Seconds without typing before the search is sent.
_SEVERAL = "A name or a symbol, or several with commas: tesla, AMD, VOD.L"
_ONE = "A name or a symbol, such as tesla or VOD.L. It joins no list."


class Search(Picker[SymbolMatch]):
    """Looks a name up as it is typed, and gives `take` what Enter comes to."""

    line_break = ", "

    def __init__(
        self, session: Session, take: Callable[[Resolved], Any], text: str = "", adding: bool = True
    ) -> None:
        left = Column.left
        columns = [left("", elastic=True), left("", elastic=True), left(""), left("")]
        self._example, self._verb = (_SEVERAL, "adds") if adding else (_ONE, "opens")
        heading = title("Add to the list" if adding else "Company card", f"Enter {self._verb}, Esc leaves")
        super().__init__(heading, CursorTable(columns, _cells), self._example, text)
        self._finder, self._take = SymbolFinder(session), take
        self._worker = SerialWorker(self, "search")
        self._timer: Timer | None = None
        self._text, self._listed = text, ""  # What is typed, and what the choices are for.

    def changed(self, text: str) -> None:
        self._stop_timer()
        self._text, self._listed = text, ""
        self.choices.show([])
        self.say(self._example, "muted")
        self._timer = self.set_timer(_PAUSE, self._suggest)

    def submitted(self, text: str) -> None:
        self._stop_timer()
        if self.choices.cursor:
            self._finish(Resolved([self.choices.items[self.choices.cursor]]))
        elif text:
            self.work(partial(self._finder.resolve, text), self._finish, "Looking it up…")
        else:
            self.action_leave()

    def action_move(self, by: int) -> None:
        def move(found: list[SymbolMatch]) -> None:
            self._show(self._text, found)
            self.action_move(by)

        if self._listed == self._text:
            super().action_move(by)
        else:  # The arrow was typed ahead of the choices.
            self._stop_timer()
            self.work(partial(self._finder.suggest, self._text), move, self._example)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.stop()

    def _suggest(self) -> None:
        text = self._text
        self._worker.run(
            partial(self._finder.suggest, text),
            partial(self._show, text),
            lambda cause: self.say(f"{cause}. Enter {self._verb} a symbol unchecked.", "warn"),
        )

    def _show(self, text: str, found: list[SymbolMatch]) -> None:
        if text == self._text != self._listed:
            self._listed = text
            self.choices.show(found)

    def _finish(self, resolved: Resolved) -> None:
        if self.is_active:  # Or else Esc has withdrawn it.
            self.action_leave()
            self._take(resolved)


def _cells(match: SymbolMatch) -> list[Cell]:
    return [match.symbol, match.name, (match.exchange, "muted"), (match.kind, "muted")]
