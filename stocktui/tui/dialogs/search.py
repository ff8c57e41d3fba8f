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
from stocktui.engine.market.sources.yahoo import Match
from stocktui.errors import StocktuiError
from stocktui.tui.dialogs.dialog import Dialog, field, title
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker

_PAUSE = 0.25  # Seconds without typing before Yahoo is asked.


class Search(Dialog):
    BINDINGS = [("down", "move(1)"), ("up", "move(-1)")]

    def __init__(self, search: Callable[[str], list[Match]], add: Callable[[Sequence[str]], Any]) -> None:
        super().__init__()
        self._search, self._add = search, add
        self._worker = SerialWorker(self, "search")
        self._timer: Timer | None = None
        self._text = ""
        self._pending = self._submitted = False
        self._remark = ("A name, a symbol, or several: TSLA, AMD, VOD.L", "muted")
        self._below = Text(lambda _: [self._remark], wraps=True)
        left = Column.left
        self._rows = CursorTable[Match](
            [left("", elastic=True), left("", elastic=True), left(""), left("")], _cells
        )
        self._rows.can_focus = False

    def compose(self) -> ComposeResult:
        head = title("Add to the list", "Enter adds, Esc leaves")
        yield Vertical(head, field(), self._rows, self._below, classes="dialog")

    def on_input_changed(self, event: Input.Changed) -> None:
        text = self._text = event.value.strip()
        if self._timer:
            self._timer.stop()
        self._rows.show(_as_typed(text))
        words = text.split()
        is_list = "," in text or (len(words) > 1 and (text.isupper() or len(words) > 4))
        self._pending = bool(text) and not is_list
        if self._pending:
            self._timer = self.set_timer(_PAUSE, self._ask)

    def on_input_submitted(self) -> None:
        self._submitted = True
        if not self._pending:
            self._finish()

    def action_move(self, by: int) -> None:
        self._rows.move(self._rows.cursor + by)

    def _ask(self) -> None:
        text = self._text
        self._worker.run(
            lambda: self._search(text),
            lambda found: self._found(text, found),
            lambda why: self._found(text, [], why),
        )

    def _found(self, text: str, found: list[Match], problem: str = "") -> None:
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
            found = [Match(exact, "as Yahoo spells it", "", "")]
        choices = found + [typed for typed in _as_typed(text) if all(m.symbol != typed.symbol for m in found)]
        self._rows.show(choices, choices[0] if choices else None)
        if self._submitted:
            self._finish()

    def _finish(self) -> None:
        self._submitted = False
        try:
            chosen = (
                [symbols.parse(word) for word in self._rows.current.symbol.split()]
                if self._rows.current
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


def _as_typed(text: str) -> list[Match]:
    words = re.findall(r"[^\s,;]+", text.upper())
    return [Match(" ".join(words), "as typed", "", "")] if words else []


def _cells(match: Match) -> list[Cell]:
    return [match.symbol, match.name, (match.exchange, "muted"), (match.kind, "muted")]
