"""What the numbered screens share."""

from collections.abc import Callable, Mapping
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen

from stocktui.api import arguments
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display.tables import Cell
from stocktui.tui.state import Change, StateGetter
from stocktui.tui.widgets.frame import Hints, Status, Tabs
from stocktui.tui.widgets.pane import Pane


class Page(Screen[None]):
    """A screen between the tabs and the status line."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    state = StateGetter()

    @property
    def session(self) -> Session:
        return self.state.session

    def compose(self) -> ComposeResult:
        yield Tabs()
        with Vertical(id="body"):
            yield from self.body()
        yield Status()
        yield Hints()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self, change: Change) -> None:
        """Shows what is new. It is called only while the screen is in view."""
        raise NotImplementedError

    def redraw(self) -> None:
        for pane in self.query(Pane):
            pane.redraw()

    def on_screen_resume(self) -> None:
        self.reload("all")
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.query_one(Hints).redraw()

    def action_next_symbol(self) -> None:
        self.state.step(1)

    def action_previous_symbol(self) -> None:
        self.state.step(-1)

    def ask(self, question: str, act: Callable[[str], Any], answer: str = "", **options: Any) -> None:
        """Opens an `Ask` dialog."""
        from stocktui.tui.dialogs.ask import Ask

        self.app.push_screen(Ask(question, act, answer, **options))

    def choose(
        self, question: str, options: Mapping[str, Cell], chosen: Callable[[str], Any], **more: Any
    ) -> None:
        """Opens a `Choose` dialog."""
        from stocktui.tui.dialogs.choose import Choose

        self.app.push_screen(Choose(question, options, chosen, **more))

    def confirm(self, question: str, delete: Callable[[], Any]) -> None:
        options = {"keep": "Keep it", "delete": "Delete it"}
        self.choose(question, options, lambda choice: delete() if choice == "delete" else None)

    def report(self, rows: Rows[Any], *summary: str) -> None:
        """Tells the user what a use case did, with its failures and its notes."""
        self.state.tell("\n".join([*summary[:6], *map(str, rows.failures[:5]), *rows.notes[:5]]))

    def export(self, name: str, rows: Rows[Any] | None) -> None:
        if not rows:
            self.state.tell("There is nothing to export yet.")
            return
        self.ask(
            "Export as CSV to",
            lambda path: rows.save_csv(arguments.file(self.session, path)),
            f"{name}-{self.session.now():%Y-%m-%d}.csv",
            done=lambda path: self.state.tell(f"Saved {path}"),
        )
