"""What every screen shares: the session, the look, the list in view and the selected symbol."""

import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple, Protocol, cast

from textual.app import App
from textual.dom import DOMNode

from stocktui.api import lists, watch
from stocktui.api.kept_plans import kept_plans
from stocktui.api.refresh import Focus, Refreshed, reach_prices
from stocktui.api.session import Session
from stocktui.display.look import Look
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.levels import Levels
from stocktui.tui.listed import Listed
from stocktui.tui.refresher import Refresher
from stocktui.tui.worker import SerialWorker

Change = str
"""What is new: "symbol" for the selection, "filter", the name of a job that stored something, or "all"."""


class Removal(NamedTuple):
    """A symbol that was taken off a list, and where it stood."""

    list_name: str
    symbol: str
    position: int


class AppState:
    """The app's one copy of what is in view. It calls `changed` whenever a screen has something to redraw."""

    def __init__(
        self, app: App[None], session: Session, tabs: Mapping[str, str], changed: Callable[[Change], None]
    ) -> None:
        self.tabs = tabs  # Each screen's digit, by its name.
        self.look = Look()
        self.changed = changed
        self.activity = ""  # For the status line, such as a training's progress.
        self.tasks: dict[str, str] = {}  # The progress of work on headlines, by its name.
        self.backfill: threading.Event | None = None  # Stops the one that is running.
        self.symbol: str | None = None
        self.rows: list[SymbolSnapshot] = []  # Sorted and, on the Watch screen, filtered.
        self.visible: Callable[[], Sequence[str]] = tuple  # The symbols on the Watch screen just now.
        self.expiry: Callable[[], date | None] = lambda: None  # Of the options in view, as `Focus` has it.
        self.movers: Sequence[str] | None = None  # The most unusual on Today, while that is in view.
        self.marked: tuple[str, ...] = ()  # For the chart to compare,
        self.picked: tuple[str, ...] = ()  # and for Explore's pairs.
        self.recipe_to_train: str | None = None  # For the Train screen to take up. Empty for its own choice.
        self.own = session  # The one that the app opened with, beside which the sample may stand in.
        self.edits = SerialWorker(app, "edit", every=True)  # For quick changes that the next key must see.
        self.act: Callable[..., None] = lambda *_: None  # Puts its arguments first in the queue of keys.
        self.watchlist = Watchlist("")
        self._chart: tuple[Sequence[str], str] = ((), "1d")
        self._quoted_too: dict[str, Sequence[str]] = {}
        self._app = app
        self._list: str | None
        self._changes: set[Change] = set()
        self._sample_declined = False
        self._left_sample = ""  # Why it stood in, while the dialog that it was left for is open.
        self._reading, self._opening = SerialWorker(app, "rows"), SerialWorker(app, "session", every=True)
        self._watching = SerialWorker(app, "edits")
        self._last_edit: object = session.last_edit()
        self._start(session)

    @property
    def row(self) -> SymbolSnapshot | None:
        return self.by_symbol.get(self.symbol or "")

    @property
    def columns(self) -> list[str]:
        return watch.columns_of(self.session, self.watchlist, self.filter)

    @property
    def pending(self) -> bool:
        """Whether the values of a column or a filter have yet to be computed."""
        return self._listed.lacks_values(self.filter)

    def tell(self, message: str) -> None:
        self._app.notify(message, markup=False)

    def show_task(self, name: str, progress: str) -> None:
        """Puts the progress of some work on headlines in the status line, and shows what it has stored."""
        if progress:
            self.tasks[name] = progress
        else:
            self.tasks.pop(name, None)
        self.refresher.wake("scoring")
        self.reload("news")

    def select(self, symbol: str) -> None:
        if all(row.symbol != symbol for row in self.rows):  # The filter hides it.
            self.symbol = symbol
            self.narrow("")
        elif symbol != self.symbol:
            self.symbol = symbol
            self.changed("symbol")

    def step(self, by: int) -> None:
        """Selects the symbol so many rows on, round the end of the list."""
        symbols = [row.symbol for row in self.rows]
        if self.symbol in symbols:
            self.select(symbols[(symbols.index(self.symbol) + by) % len(symbols)])

    def open_list(self, name: str, select: str | None = None) -> None:
        self._list, self.filter = name, ""
        self.edit(partial(lists.ListsApi(self.session).lists_use, name), select)

    def open_training(self, recipe: str = "") -> None:
        """Goes to the Train screen, set up for the selected symbol."""
        self.recipe_to_train = recipe
        self._app.switch_mode("train")

    def show_chart(self, symbols: Sequence[str] = (), interval: str = "1d") -> None:
        """Says which bars are in view, since intraday ones are fetched only then."""
        if self._chart != (symbols, interval):
            self._chart = (symbols, interval)
            self.refresher.wake("intraday")

    def quote_too(self, view: str, symbols: Sequence[str] = ()) -> None:
        """Says which quotes a view shows that need not be on the list, so that they are kept fresh."""
        before, self._quoted_too[view] = self._quoted_too.get(view, ()), symbols
        if any(symbol not in before and symbol not in self.by_symbol for symbol in symbols):
            self.refresher.wake("quotes")

    def narrow(self, text: str, wait: bool = False) -> None:
        """Sets the filter. A condition's rows come from a worker; with `wait`, before the next key acts."""
        self.filter = text
        if not self.pending:
            self._arrange()
            self.changed("all")
        elif wait:
            self.edit(lambda: None)
        else:
            self.reload("filter")

    def compute_pending(self) -> None:
        if self.pending:
            self.reload("all")

    def read_bars(self) -> None:
        """Has the list's bars in memory by the time that an expression has been typed."""
        read = partial(watch.with_values, self.session, self._listed.snapshots, ["close"])
        SerialWorker(self._app, "bars").run(read)

    def reload(self, change: Change) -> None:
        """Reads the rows again, on a worker, and then tells the screen in view."""

        def done(listed: Listed) -> None:
            symbol = self.symbol
            self._take(listed)
            changes, self._changes = self._changes, set()
            if symbol != self.symbol:
                changes.add("symbol" if changes == {"filter"} else "all")
            for each in ["all"] if "all" in changes else sorted(changes):
                self.changed(each)

        self._changes.add(change)
        refilter = partial(self._listed.with_values, self.filter)
        self._reading.run(refilter if self._changes == {"filter"} else self._read, done)

    def edit(self, change: Callable[[], Any], select: str | None = None) -> None:
        """Changes the lists on a worker, in the order asked."""

        def work() -> Listed:
            change()
            return self._read()

        def done(listed: Listed) -> None:
            self._take(listed, select)
            self.changed("all")
            if self._reading.busy:  # What it is reading is from before the change.
                self.reload("all")

        self.edits.run(work, done)

    def look_for_edits(self) -> None:
        """Reads everything again if any process has changed the user's data since this was last called."""

        def done(last_edit: object) -> None:
            if last_edit != self._last_edit:
                self._last_edit = last_edit
                self.refresher.wake("scoring")
                self.reload("all")

        self._watching.run(self.session.last_edit, done, lambda _: None)  # A refresh job tells of a failure.

    def refresh(self) -> None:
        """Asks for what is in view now or, if the sample is standing in, for any prices at all."""
        if self.unreachable:
            self.tell("Asking for prices…")
            self._opening.run(partial(reach_prices, self.own), lambda _: self._switch(self.own))
        elif self.session.live:
            self.refresher.force()
        else:
            self.tell("Nothing is fetched with --offline or --demo.")

    def leave_sample(self, for_good: bool = False) -> None:
        """Goes to the user's own store before they enter something."""
        self._sample_declined = True
        self._left_sample = "" if for_good else self.unreachable or self._left_sample
        if self.unreachable:
            self._switch(self.own)
            self.tell("Left the sample: what you enter goes into your own store.")

    def return_to_sample(self) -> None:
        """Called as a dialog closes. If the sample was left for it and nothing was entered, it comes back."""

        def done(sample: Session | None) -> None:
            if sample and len(self._app.screen_stack) > 1:  # The dialog has led to another.
                sample.close()
                return
            cause, self._left_sample = self._left_sample, ""
            self._sample_declined = any(row.quote for row in self.by_symbol.values())
            self._stand_in(cause, sample)

        if self._left_sample:
            self.edits.run(partial(_sample_beside, self.own), done)

    def close(self) -> None:
        self.session.close()
        self.own.close()

    def _start(self, session: Session, unreachable: str = "") -> None:
        self.session = session
        self.unreachable = unreachable  # Why the sample is standing in for live prices, if it is.
        self.problem = ""  # What keeps the store from being refreshed, other than a source.
        self.filter = self.kept_filter = ""  # The second is Watch's, while another screen is in view.
        self.refresher = Refresher(self._app, session, self._focus, self._refreshed)
        self.removals: list[Removal] = []
        self.levels = Levels()
        self._list = None  # This app's own: another may have a different one in view.
        self._take(Listed.read(session, None))
        self.levels.plans = kept_plans(session)

    def _switch(self, session: Session, unreachable: str = "") -> None:
        if session is self.session:
            return
        self.refresher.running = False
        self.tasks.pop("scoring", None)
        if self.session is not self.own:
            self.session.close()
        session.settings = self.own.settings
        self._start(session, unreachable)
        self.refresher.running = True
        self.changed("all")
        self.compute_pending()

    def _focus(self) -> Focus:
        return Focus(
            self.symbol,
            [*watch.benchmark_of(self.session, self.watchlist, self.filter), *self.watchlist.symbols],
            *self._chart,
            bool(self.row and self.row.quote),
            self.visible(),
            [symbol for symbols in self._quoted_too.values() for symbol in symbols],
            self.expiry(),
            self.movers,
        )

    def _refreshed(self, job: str, result: Refreshed | str) -> None:
        if isinstance(result, str):
            if result != self.problem:
                self.problem = result
                self._app.notify(result, severity="error", timeout=20, markup=False)
                self.reload("all")
            return
        for note in result.notes:
            self._app.notify(note, severity="warning", timeout=10, markup=False)
        if result.fired:
            from stocktui.tui.announce import announce

            announce(self._app, self.session.settings.alerts, result.fired)
        if job == "scoring":
            job = "news"
            if result.progress != self.tasks.get("scoring", ""):
                self.show_task("scoring", result.progress)
        if result.changed:
            self.problem = ""
            self.reload("all" if result.fired else job)
        if result.unreachable and not self._sample_declined:
            self._opening.run(partial(_sample_beside, self.own), partial(self._stand_in, result.unreachable))

    def _stand_in(self, unreachable: str, sample: Session | None) -> None:
        if sample and self._sample_declined:  # The user has begun to enter something meanwhile.
            sample.close()
        elif sample:
            self._switch(sample, unreachable)
            self.tell(f"{unreachable}. This is the sample; press r to try again.")

    def _read(self) -> Listed:
        return Listed.read(self.session, self._list).with_values(self.filter or self.kept_filter)

    def _take(self, listed: Listed, select: str | None = None) -> None:
        if listed.session is not self.session:
            return
        before, self.watchlist = self.watchlist, listed.watchlist
        self._list = self._list or self.watchlist.name
        self._listed, self.source = listed, listed.source
        self.levels.follow(listed.splits)
        self.by_symbol = {row.symbol: row for row in listed.snapshots}
        same_list = before.name == self.watchlist.name or before.symbols == self.watchlist.symbols
        if before.name != self.watchlist.name and before.name not in listed.names and same_list:
            self.removals = [  # It was renamed, here or by another process.
                each._replace(list_name=self.watchlist.name) if each.list_name == before.name else each
                for each in self.removals
            ]
        self.marked, self.picked = (
            tuple(symbol for symbol in chosen if same_list and symbol in self.by_symbol)
            for chosen in (self.marked, self.picked)
        )
        self.symbol = select or self.symbol
        self._arrange()

    def _arrange(self) -> None:
        before = [row.symbol for row in self.rows]
        if self.pending and (self.filter or self.watchlist.filter):  # The rows stay until it has an answer.
            self.rows = rows = [self.by_symbol[symbol] for symbol in before if symbol in self.by_symbol]
        else:
            self.rows = rows = watch.arranged(self.by_symbol.values(), self.watchlist, self.filter)
        if all(row.symbol != self.symbol for row in rows):
            # The cursor stays where it was, on whichever row is there now.
            place = before.index(self.symbol) if self.symbol in before else 0
            self.symbol = rows[min(place, len(rows) - 1)].symbol if rows else None


def _sample_beside(own: Session) -> Session | None:
    """The sample, unless it would hide something that the user has entered."""
    return None if lists.has_entries(own) else Session("demo")


class _HasState(Protocol):
    state: AppState


class StateGetter:
    """As a class attribute, gives a widget or a screen the state of its app without importing the app."""

    def __get__(self, node: DOMNode, _owner: type) -> AppState:
        return cast(_HasState, node.app).state
