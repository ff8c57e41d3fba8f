"""The company card, for any symbol."""

from dataclasses import replace
from functools import partial
from typing import cast

from textual.app import App, ComposeResult

from stocktui.api import company, lists
from stocktui.api.company import CompanyRow
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Span, apart, choices, dotted, stepped
from stocktui.display.view import RANGES, ChartView
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.dialogs.dialog import Dialog
from stocktui.tui.dialogs.search import Search
from stocktui.tui.screens.page import Page
from stocktui.tui.state import StateGetter
from stocktui.tui.widgets.frame import Hints
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet
from stocktui.tui.worker import SerialWorker

_RANGES = [name for name, (interval, _) in RANGES.items() if not interval.endswith("m")]
_REDRAW = 2.0  # Seconds between looks at the store, where the quote is kept fresh.


def find_company(app: App[None], session: Session, text: str = "", at_once: bool = False) -> None:
    """Asks for a name or a symbol, or takes `text` for one `at_once`, and opens its card."""

    def show(symbol: str) -> None:
        if isinstance(app.screen, CompanyScreen):
            app.screen.show(symbol)
        else:
            app.push_screen(CompanyScreen(symbol))

    search = Search(session, lambda found: show(found.symbols[0]), text, adding=False)
    app.push_screen(search)
    if at_once:
        search.submitted(text)


class CompanyScreen(Dialog):
    """Shows what is stored at once, and then what it has fetched."""

    BINDINGS = [*keys.COMPANY]
    state = StateGetter()

    def __init__(self, symbol: str) -> None:
        super().__init__()
        self._symbol = symbol
        self._view = ChartView("1Y", False, frozenset())
        self._sheet, self._foot = Sheet(), Text(self._footer)
        self._row: CompanyRow | None = None
        self._notes: list[str] = []
        self._fetching, self._reading = SerialWorker(self, "company"), SerialWorker(self, "card")

    @property
    def _page(self) -> Page:
        return cast(Page, self.app.screen_stack[0])

    def compose(self) -> ComposeResult:
        yield from (self._sheet, self._foot, Hints())

    def on_mount(self) -> None:
        self.show(self._symbol)
        self.set_interval(_REDRAW, self._read)

    def on_unmount(self) -> None:
        self.state.quote_too("company")

    def show(self, symbol: str) -> None:
        session = self.state.session
        self._symbol, self._row, self._notes = symbol, None, []
        self._sheet.action_first()

        def fetch() -> list[str]:
            notes = company.CompanyApi(session).company(symbol).notes
            company.fetch_chart(session, symbol, notes.append)
            return notes

        self._fetching.run(fetch, self._fetched, lambda cause: self._fetched([cause]))
        self._read()

    def action_refresh(self) -> None:
        self.state.refresh()
        self.show(self._symbol)

    async def action_help(self) -> None:
        await self.app.run_action("help")

    def action_find(self) -> None:
        find_company(self.app, self.state.session)

    def action_longer(self, by: int = 1) -> None:
        self._view = replace(self._view, range=stepped(_RANGES, self._view.range, by))
        self._read()

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_next(self, by: int = 1) -> None:
        if self._symbol == self.state.symbol:
            self.state.step(by)
        self.show(self.state.symbol or self._symbol)

    def action_previous(self) -> None:
        self.action_next(-1)

    def action_add(self) -> None:
        state, symbol = self.state, self._symbol
        if symbol in state.watchlist.symbols:
            state.tell("That is on the list already.")
        elif self._row is None:
            state.tell(f"There is no quote of {symbol}, so it was not added.")
        else:
            state.leave_sample()
            state.edit(partial(lists.ListsApi(state.session).lists_add, state.watchlist.name, symbol), symbol)
            state.tell(f"Added {symbol}.")

    def action_plan(self) -> None:
        if self._page.plan(self._symbol):
            self.action_leave()
        else:
            self.state.tell(f"{self._symbol} is not on this list. Press + to add it.")

    def action_alert(self) -> None:
        if self.state.unreachable:  # The alert leaves the sample, and with it this card's figures.
            self.action_leave()
        prompts.alert(self._page, self._symbol)

    def _fetched(self, notes: list[str]) -> None:
        self._notes = notes
        self.state.quote_too("company", [self._symbol])
        self._read()

    def _read(self) -> None:
        self._reading.run(partial(company.company_rows, self.state.session, [self._symbol]), self._take)

    def _take(self, rows: Rows[CompanyRow]) -> None:
        self._row = rows[0] if rows else None
        if self._row:
            self._sheet.show(partial(_draw, self.state.session, self._row, self._view))
        else:
            self._sheet.show(f"Asking for {self._symbol}…" if self._fetching.busy else str(rows.failures[0]))
        self._foot.redraw()

    def _footer(self, width: int) -> list[Cell]:
        session, parts = self.state.session, list[Span]()
        if session.mode == "demo":
            parts = [(note, "warn") for note in self._notes]
        elif self._fetching.busy:
            parts = [("fetching…", "muted")]
        else:
            parts = [(note, "down") for note in self._notes[:1]]
            if self._row:
                from stocktui.display.company import age

                parts.insert(0, age(self._row, session.now()))
        return [apart([(" ", "text"), *dotted(parts)], choices(_RANGES, self._view.range), width)]


def _draw(session: Session, row: CompanyRow, view: ChartView, width: int, height: int, look: Look) -> Lines:
    from stocktui.api.company_card import company_card
    from stocktui.display.company import card

    return card(company_card(session, row, view.interval, view.span), view, width, height, look)
