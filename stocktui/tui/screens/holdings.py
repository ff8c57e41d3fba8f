"""The Holdings screen: positions, transactions, closed trades, performance and risk."""

import time
from functools import partial
from typing import Any, get_args

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Horizontal

from stocktui.api import performance
from stocktui.api.holdings import TransactionRow
from stocktui.api.ledger_files import LedgerFilesApi
from stocktui.api.portfolio import ClosedRow, accounts
from stocktui.api.risk import RiskRow
from stocktui.api.rows import Rows
from stocktui.display import holdings as rows_display
from stocktui.display import portfolio as display
from stocktui.display.tables import Cell, Span, apart, choices, stepped
from stocktui.engine.analysis.periods import PortfolioPeriod
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.tui import keys, views
from stocktui.tui.holdings import drawings, figures
from stocktui.tui.holdings.edits import LedgerEdits
from stocktui.tui.holdings.figures import Analysis, Standing
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.widgets.sheet import Sheet
from stocktui.tui.worker import SerialWorker

_LISTS = ("transactions", "closed")
_PERIODS: tuple[PortfolioPeriod, ...] = get_args(PortfolioPeriod)
_EMPTY = "No holdings. Press + to add a transaction, or I to import your broker's CSV file."
_ANALYSIS_LASTS = 30  # Seconds, while only quotes change.


class HoldingsScreen(SymbolPage):
    BINDINGS = [*keys.HOLDINGS]
    VIEWS = views.HOLDINGS
    AUTO_FOCUS = "#positions"

    def __init__(self) -> None:
        super().__init__()
        self._filter = ""
        self._period: PortfolioPeriod = "MAX"
        self._account: str | None = None
        self._standing: Standing | None = None
        self._analysis: Analysis | None = None
        self._analysed = 0.0  # When that was last begun.
        self._list_is_due = False
        # A position's row is its place in `_standing`, with its name in the ledger.
        self.positions = CursorTable[tuple[int, str]](
            [], self._position_cells, lambda row: row[1], "positions"
        )
        self.positions.set_columns(display.COLUMNS, display.EXPENDABLE)
        self.transactions = CursorTable[Any]([], rows_display.transaction_cells, lambda row: row.id)
        self.transactions.set_columns(rows_display.TRANSACTION_COLUMNS, [7, 6, 4])
        self.closed = CursorTable[Any]([], rows_display.closed_cells, lambda row: (row.id, row.opened))
        self.closed.set_columns(rows_display.CLOSED_COLUMNS, [9, 8, 7, 4, 3, 6])
        self._lots, self._growth, self._sheet = Picture("lots"), Picture("growth"), Sheet("figures")
        self._beneath = Horizontal(self._lots, self._growth)
        self._totals, self._head = Text(self._summary), Text(self._heading)
        self._edits, self._analyser = LedgerEdits(self), SerialWorker(self, "analysis")
        self.positions.moved = self._follow_cursor
        self.positions.opened = self._open_position
        self.transactions.opened = self.action_edit
        self._arrange()

    @property
    def snapshot(self) -> SymbolSnapshot | None:
        row = self.positions.current
        return self._standing.valuation.snapshots[row[1]] if row and self._standing else None

    def body(self) -> ComposeResult:
        yield from (self._totals, self._head, self.positions, self._beneath)
        yield from (self.transactions, self.closed, self._sheet)

    def reload(self, change: Change) -> None:
        if change in ("news", "intraday", "symbol"):
            return
        self._list_is_due |= change != "quotes"
        self._analysed = self._analysed if change in ("quotes", "risk") else 0
        listing = self.view_name if self._list_is_due else ""
        read = partial(figures.standing, self.session, self._account, self._analysis, listing, self._filter)
        self.load(change, read, self._show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("longer", "shorter"):
            return self.view_name == "performance"
        if action in ("remove", "edit", "map"):
            return self.view_name in ("positions", "transactions")
        return self.view_name in _LISTS if action in ("filter", "reset") else True

    def action_longer(self, by: int = 1) -> None:
        self._period = stepped(_PERIODS, self._period, by)
        self.show_view(self.view_name)

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_filter(self) -> None:
        example = "Symbols, types, accounts or the start of a date, such as: AAPL sell 2024"
        self.ask(
            "Show only", str, self._filter, example=example, done=partial(self.show_view, self.view_name)
        )

    def action_reset(self) -> None:
        self.show_view(self.view_name)

    def action_account(self) -> None:
        def chosen(key: str) -> None:
            self._account = None if key == "all" else key.removeprefix("=")
            self.show_view(self.view_name, self._filter)

        def ask(names: list[str]) -> None:
            options = {"all": "All accounts"} | {f"={name}": name or "No account" for name in names}
            self.choose(
                "Account", options, chosen, at="all" if self._account is None else f"={self._account}"
            )

        self.state.edits.run(partial(accounts, self.session), ask)

    def action_add(self) -> None:
        self._edits.add(self._account)

    def action_edit(self) -> None:
        if id := self._chosen_transaction():
            self._edits.edit(id)

    def action_remove(self) -> None:
        if id := self._chosen_transaction():
            self._edits.remove(id)

    def action_map(self) -> None:
        row, position = self.transactions.current, self.positions.current
        if self.view_name == "positions":
            row = self._standing.positions[position[0]] if position and self._standing else None
        if row and row.symbol:
            self._edits.map(row.symbol)

    def action_undo(self) -> None:
        self._edits.undo()

    def action_import_file(self) -> None:
        self._edits.import_file()

    def action_export(self) -> None:
        known = self._analysis
        if self.view_name == "closed":
            self.export("closed", Rows(ClosedRow, self.closed.items[::-1]))
        elif self.view_name == "performance":
            self.export("performance", performance.daily_rows(known.returns) if known else None)
        elif self.view_name == "risk":
            self.export("risk", Rows(RiskRow, known.ranges) if known else None)
        else:
            has_any = self._standing and self._standing.line
            self.export("ledger", LedgerFilesApi(self.session).holdings_export if has_any else None)

    def show_view(self, name: str, wanted: str = "") -> None:
        self.view_name, self._filter = name, wanted
        self._arrange()
        self.keep_focus()
        self.reload("all")
        self._draw()
        self.redraw()

    def _arrange(self) -> None:
        view = self.view_name
        self.positions.display = self._beneath.display = view == "positions"
        self.transactions.display, self.closed.display = view == "transactions", view == "closed"
        self._sheet.display = view in ("performance", "risk")

    def _open_position(self) -> None:
        if self._standing and (row := self.positions.current):
            self.show_view("transactions", self._standing.positions[row[0]].symbol)

    def _chosen_transaction(self) -> int | None:
        """The one under the cursor. A position that is more than one purchase opens its transactions."""
        if self.view_name == "transactions":
            row: TransactionRow | None = self.transactions.current
            return row.id if row else None
        if self._standing is None or self.positions.current is None:
            return None
        profits, name = self._standing.valuation.profits, self.positions.current[1]
        if len(lots := profits.held[name].lots) == 1 and name not in profits.realised:
            return lots[0].id
        self._open_position()
        self.state.tell("That position is of several transactions: choose one.")
        return None

    def _show(self, standing: Standing) -> None:
        self._standing, self._account = standing, standing.account
        self.positions.empty = (
            "Nothing is held now. Press v for the past." if standing.line else _EMPTY,
            "muted",
        )
        self.positions.styles.height = max(len(standing.positions) + 1, 2)
        self.positions.show([(at, each.symbol) for at, each in enumerate(standing.valuation.positions)])
        if standing.listed is not None:
            table, self._list_is_due = self.closed if self.view_name == "closed" else self.transactions, False
            none = "No trade has been closed yet."
            none = f"Nothing matches '{self._filter}'. Esc shows all." if self._filter else none
            table.empty = (none if standing.line else _EMPTY, "muted")
            table.show(standing.listed)
        if standing.line and time.monotonic() - self._analysed > _ANALYSIS_LASTS:
            self._analysed = time.monotonic()
            work = partial(figures.analysis, self.session, standing, self._period, self.view_name == "risk")
            self._analyser.run(work, self._take_analysis)
        self._draw()
        for pane in (self._totals, self._head, self.status):
            pane.redraw()

    def _take_analysis(self, analysis: Analysis) -> None:
        self._analysis = analysis
        if self.in_view:
            self.reload("risk")

    def _draw(self) -> None:
        standing, known = self._standing, self._analysis
        known = known if standing and standing.line and known and known.account == standing.account else None
        if self.view_name == "positions":
            self._follow_cursor()
            self._growth.show(partial(drawings.growth, known) if known else "")
        elif standing is None or known is None:
            self._sheet.show("Working…" if standing is None or standing.line else _EMPTY)
        elif self.view_name == "performance":
            self._sheet.show(partial(drawings.returns, standing, known))
        elif self.view_name == "risk":
            self._sheet.show(partial(drawings.risk, standing, known, self.session.now().date()))

    def _follow_cursor(self) -> None:
        row = self.positions.current
        self._lots.show(partial(drawings.position, self._standing, row[0]) if row and self._standing else "")
        self.status.redraw()

    def _position_cells(self, row: tuple[int, str]) -> list[Cell]:
        assert self._standing
        return display.cells(self._standing.positions[row[0]])

    def _summary(self, width: int) -> list[Cell]:
        line = self._standing and self._standing.line
        if line and self._analysis and self._analysis.account == self._account and self._analysis.risk.total:
            line = replace(line, bad_day=self._analysis.risk.bad_day)
        return [[(" ", "text"), *display.line(line, width - 1)]] if line else []

    def _heading(self, width: int) -> list[Cell]:
        right: list[Span] = [(f"/{self._filter}  " if self._filter else "", "forecast")]
        if self.view_name == "performance":
            right += choices(_PERIODS, self._period) if width > 100 else [(f"[{self._period}]", "forecast")]
            right.append(("  ", "muted"))
        if self._account is not None:
            right.append((f"{self._account[:22] or 'No account'} ", "price"))
        elif self.session.mode == "demo":
            right.append(("made-up portfolio ", "warn"))
        return [apart(choices(self.VIEWS, self.view_name), right, width)]
