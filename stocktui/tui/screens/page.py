"""What the numbered screens share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.api import arguments
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.errors import StocktuiError
from stocktui.tui.screens.base import BaseScreen
from stocktui.tui.state import Change, StateGetter
from stocktui.tui.widgets.frame import Hints, Status, Tabs
from stocktui.tui.widgets.pane import Pane
from stocktui.tui.worker import SerialWorker

T = TypeVar("T")
_NOTHING = "There is nothing to export yet."


class Page(BaseScreen):
    """A screen between the tabs and the status line."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VIEWS: ClassVar[Collection[str]] = ()  # Their names, if it has several.
    state = StateGetter()

    def __init__(self) -> None:
        super().__init__()
        self.in_view = False  # It is built and current, though a dialog may lie over it.
        self.view_name = next(iter(self.VIEWS), "")
        self.status, self.hints = Status(lambda: self.snapshot), Hints()
        self._loader = SerialWorker(self, "screen")
        self._asked_for = False  # What is being loaded follows from a key, and not from a refresh.

    @property
    def session(self) -> Session:
        return self.state.session

    @property
    def snapshot(self) -> SymbolSnapshot | None:
        """The symbol that the status line speaks of."""
        return self.state.row

    @property
    def symbol(self) -> str | None:
        """The symbol under the cursor."""
        return self.snapshot.symbol if self.snapshot else None

    def compose(self) -> ComposeResult:
        yield Tabs()
        with Vertical(id="body"):
            yield from self.body()
        yield self.status
        yield self.hints

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self, change: Change) -> None:
        """Shows what is new. It is called only while the screen is in view."""
        raise NotImplementedError

    def load(
        self,
        change: Change,
        read: Callable[[], T],
        show: Callable[[T], Any],
        failed: Callable[[str], Any] | None = None,
    ) -> None:
        """Reads the screen's rows on a worker. Keys that act on them wait, if the user asked for others."""
        self._asked_for = change in ("all", "symbol") or (self._asked_for and self._loader.busy)
        self._loader.run(read, show, failed)

    def is_ready_for(self, binding_id: str) -> bool:
        return binding_id.startswith(("app.", "symbol.")) or not (self._asked_for and self._loader.busy)

    def show_view(self, name: str) -> None:
        """Brings one of `VIEWS` to the front, and sets `view_name`."""
        raise NotImplementedError

    def enter(self) -> None:
        """Called as the user comes from another screen, before `reload`."""

    def leave(self) -> None:
        """Called as the user goes to another screen."""
        self.in_view = False

    def redraw(self) -> None:
        for pane in self.query(Pane):
            pane.redraw()

    def on_screen_resume(self) -> None:
        if self.app.screen_stack[:1] != [self]:  # The user has moved on already.
            return
        if not self.in_view:
            self.enter()
            self.in_view = True
        self.set_class(not self.is_active, "-covered")
        self.reload("all")
        self.redraw()
        self.state.return_to_sample()

    def on_screen_suspend(self) -> None:
        self.set_class(self.in_view and not self.is_active, "-covered")

    def on_descendant_focus(self) -> None:
        self.hints.redraw()

    def action_view(self, by: int = 1) -> None:
        names = list(self.VIEWS)
        self.show_view(names[(names.index(self.view_name) + by) % len(names)])

    def action_view_back(self) -> None:
        self.action_view(-1)

    def plan(self, symbol: str) -> bool:
        """Goes to the symbol's plan, which only one on the list can have."""
        if listed := any(row.symbol == symbol for row in self.state.rows):
            self.state.select(symbol)
            self.state.act("app.page_forecast", "forecast.plan")
        return listed

    def ask(self, question: str, act: Callable[[str], Any], answer: str = "", **options: Any) -> None:
        """Opens an `Ask` dialog."""
        from stocktui.tui.dialogs.ask import Ask

        self.app.push_screen(Ask(question, act, answer, **options))

    def ask_expression(
        self, question: str, act: Callable[[str], Any], answer: str = "", **options: Any
    ) -> None:
        """Opens an `Ask` dialog that completes the names of metrics."""
        from stocktui.tui.dialogs.expression import AskExpression

        self.app.push_screen(AskExpression(question, act, answer, **options))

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

    def export(self, name: str, rows: Rows[Any] | Callable[[], Rows[Any]] | None, **options: Any) -> None:
        """Asks for a path, and saves the rows there. Given a call, it reads them only then."""

        def save(path: str) -> str:
            file = arguments.file(self.session, path.strip("'\""))
            if not (found := rows() if callable(rows) else rows):
                raise StocktuiError(_NOTHING)
            return f"Saved {numbers.count(len(found), 'row')} as {found.save_csv(file)}"

        if rows:
            self.ask(
                "Export as CSV, on the server, to" if self.app.is_web else "Export as CSV to",
                save,
                f"{name}-{self.session.now():%Y-%m-%d}.csv",
                done=self.state.tell,
                **options,
            )
        else:
            self.state.tell(_NOTHING)
