"""Finding symbols to add."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.timer import Timer
from textual.widgets import Input

from stocktui.display.tables import Cell, Column
from stocktui.engine.market import symbols
from stocktui.engine.market.quote import SymbolMatch
from stocktui.errors import StocktuiError
from stocktui.tui.dialogs.dialog import field, title
from stocktui.tui.dialogs.picker import Picker
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker

_PAUSE = 0.25  # Seconds without typing before the search is sent.


class Search(Picker[SymbolMatch]):
    """Looks a name up as it is typed, and gives the chosen symbols to `add`."""

    def __init__(
        self, search: Callable[[str], list[SymbolMatch]], add: Callable[[Sequence[str]], Any]
    ) -> None:
        left = Column.left
        super().__init__(
            CursorTable([left("", elastic=True), left("", elastic=True), left(""), left("")], _cells)
        )
        self._search, self._add = search, add
        self._worker = SerialWorker(self, "search")
        self._timer: Timer | None = None
        self._text = ""
        self._pending = self._submitted = False
        self._remark = ("A name, a symbol, or several: TSLA, AMD, VOD.L", "muted")
        self._below = Text(lambda _: [self._remark], wraps=True)

    def compose(self) -> ComposeResult:
        head = title("Add to the list", "Enter adds, Esc leaves")
        yield Vertical(head, field(), self.choices, self._below, classes="dialog")

    def on_input_changed(self, event: Input.Changed) -> None:
        text = self._text = event.value.strip()
        if self._timer:
            self._timer.stop()
        self.choices.show(_as_typed(text))
        words = text.split()
        is_list = "," in text or (len(words) > 1 and (text.isupper() or len(words) > 4))
        self._pending = bool(text) and not is_list
        if self._pending:
            self._timer = self.set_timer(_PAUSE, self._ask)

    def on_input_submitted(self) -> None:
        self._submitted = True
        if not self._pending:
            self._finish()

    def _ask(self) -> None:
        text = self._text
        self._worker.run(
            lambda: self._search(text),
            lambda found: self._found(text, found),
            lambda why: self._found(text, [], why),
        )

    def _found(self, text: str, found: list[SymbolMatch], problem: str = "") -> None:
        if text != self._text:
            return
        self._pending = False
        self._submitted &= not problem  # Unchecked, a name could be taken for a symbol.
        self._say(
            f"{problem}. Enter adds it as typed."
            if problem
            else ("" if found else "Nothing goes by that name.")
        )
        exact = symbols.share_class(text.upper()) or text.upper()
        found.sort(key=lambda match: match.symbol != exact)
        if not found and exact != text.upper():
            found = [SymbolMatch(exact, "as Yahoo spells it", "", "")]
        choices = found + [typed for typed in _as_typed(text) if all(m.symbol != typed.symbol for m in found)]
        self.choices.show(choices, choices[0] if choices else None)
        if self._submitted:
            self._finish()

    def _finish(self) -> None:
        self._submitted = False
        try:
            chosen = (
                [symbols.parse(word) for word in self.choices.current.symbol.split()]
                if self.choices.current
                else []
            )
        except StocktuiError as error:
            self._say(str(error))
            return
        if self.action_leave() and chosen:
            self._add(chosen)

    def _say(self, problem: str) -> None:
        self._remark = (problem, "warn")
        self._below.redraw()


def _as_typed(text: str) -> list[SymbolMatch]:
    words = re.findall(r"[^\s,;]+", text.upper())
    return [SymbolMatch(" ".join(words), "as typed", "", "")] if words else []


def _cells(match: SymbolMatch) -> list[Cell]:
    return [match.symbol, match.name, (match.exchange, "muted"), (match.kind, "muted")]
