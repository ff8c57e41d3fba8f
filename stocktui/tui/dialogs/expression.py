"""A question whose answer can be an expression, with the names that fit what is being typed."""

import re
from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.display.tables import Cell, Column
from stocktui.engine.analysis.vocabulary import ExpressionTerm, completions
from stocktui.errors import UsageError
from stocktui.tui.dialogs.ask import Ask
from stocktui.tui.widgets.rows import CursorTable


class AskExpression(Ask):
    """Tab completes the name before the cursor. If `typed` raises UsageError, that is shown as a hint."""

    BINDINGS = [("tab", "complete"), ("down", "move(1)"), ("up", "move(-1)")]
    how = "Tab completes, Enter accepts, Esc leaves"

    def __init__(self, question: str, act: Callable[[str], Any], answer: str = "", **options: Any) -> None:
        super().__init__(question, act, answer, **options)
        self._example = options.get("example", "")
        self._terms = CursorTable[ExpressionTerm]([Column.left(""), Column.left("", elastic=True)], _cells)
        self._terms.can_focus = False
        self._word: str | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self._question, self.field, self._terms, self.remark, classes="dialog")

    def on_mount(self) -> None:
        self.watch(self.field, "selection", self._suggest)

    def changed(self, text: str) -> None:
        try:
            super().changed(text)
            self.say(self._example, "muted")
        except UsageError as error:
            self.say(str(error), "warn")

    def action_move(self, by: int) -> None:
        self._suggest()
        self._terms.move(self._terms.cursor + by)

    def action_complete(self) -> None:
        self._suggest()
        if (term := self._terms.current) and not (self._word or "")[:1].isdigit():
            end = self.field.cursor_position
            self.field.replace(term.name + ("(" if term.parameters else ""), end - len(self._word or ""), end)

    def _suggest(self) -> None:
        before = self.field.value[: self.field.cursor_position]
        word = re.split(r"\W", before[-40:])[-1]
        if word != self._word:
            self._word, self._terms.items, self._terms.cursor = word, (), 0
            self._terms.show(completions("" if word[:1].isdigit() else word))


def _cells(term: ExpressionTerm) -> list[Cell]:
    return [term.usage, (term.about, "muted")]
