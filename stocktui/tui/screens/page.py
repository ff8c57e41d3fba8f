"""What the numbered screens share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen

from stocktui.display.tables import Cell
from stocktui.engine.engine import Engine
from stocktui.tui.widgets.frame import Hints, Status, Tabs
from stocktui.tui.widgets.pane import Pane

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui
    from stocktui.tui.state import AppState

Change = Literal["all", "symbol", "quotes", "bars", "news"]


class Page(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    app: "Stocktui"

    @property
    def state(self) -> "AppState":
        return self.app.state

    @property
    def engine(self) -> Engine:
        return self.app.state.engine

    def compose(self) -> ComposeResult:
        yield Tabs()
        with Vertical(id="body"):
            yield from self.body()
        yield Status()
        yield Hints()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self, change: Change) -> None:
        """Called while the screen is in view, whenever the state has something new."""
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
        """See `Ask`."""
        from stocktui.tui.dialogs.ask import Ask

        self.app.push_screen(Ask(question, act, answer, **options))

    def choose(
        self, question: str, options: Mapping[str, Cell], chosen: Callable[[str], Any], **more: Any
    ) -> None:
        """See `Choose`."""
        from stocktui.tui.dialogs.choose import Choose

        self.app.push_screen(Choose(question, options, chosen, **more))

    def confirm(self, question: str, delete: Callable[[], Any]) -> None:
        options = {"keep": "Keep it", "delete": "Delete it"}
        self.choose(question, options, lambda choice: delete() if choice == "delete" else None)

    def export(self, name: str, rows: Sequence[dict[str, Any]]) -> None:
        from stocktui.engine.files.export import save_table

        if not rows:
            self.app.tell("There is nothing to export yet.")
            return
        self.ask(
            "Export as CSV to",
            lambda path: save_table(Path(path).expanduser(), rows),
            f"{name}-{self.engine.context.now():%Y-%m-%d}.csv",
            done=lambda path: self.app.tell(f"Saved {path}"),
        )
