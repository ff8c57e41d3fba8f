"""The Today screen: the market, what moved on the list and why, reports, alerts and the portfolio."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.timer import Timer

from stocktui.api.session import Session
from stocktui.api.today.rows import TodayRows, TodaySection
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.tui import keys
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.headlines import open_link
from stocktui.tui.widgets.today import TodayBoard

if TYPE_CHECKING:
    from stocktui.api.today.sections import Visit

_SHORT_LIST = 50
_GATHER = 2.0  # Seconds over which a longer one's changes are shown together.
_REPORTS = 20
_SLOW_SECTIONS: tuple[TodaySection, ...] = ("unusual", "report")  # A longer one gets these later, in turn.


class TodayScreen(SymbolPage):
    BINDINGS = [*keys.TODAY]
    AUTO_FOCUS = "#board"

    def __init__(self) -> None:
        super().__init__()
        self.board = TodayBoard()
        self._market: SymbolSnapshot | None = None
        self._visits: dict[Session, Visit | None] = {}  # The one before this, in each store that is shown.
        self._gathering: Timer | None = None

    @property
    def snapshot(self) -> SymbolSnapshot | None:
        return self._market or self.state.row

    @property
    def symbol(self) -> str | None:
        return self.board.current.symbol if self.board.current else self.state.symbol

    def body(self) -> ComposeResult:
        yield from (self.board, self.board.chart)

    def enter(self) -> None:
        self._visits = {}
        self._visible_before, self.state.visible = self.state.visible, self._visible

    def leave(self) -> None:
        if not self.in_view:
            return
        super().leave()
        self.state.movers, self.state.visible = None, self._visible_before
        self.state.quote_too("today")

    def reload(self, change: Change) -> None:
        if change == "all":
            slow = len(self.state.by_symbol) > _SHORT_LIST and self.board.rows is None
            self._read(change, _SLOW_SECTIONS if slow else ())
        elif change != "symbol" and self._gathering is None:
            self._gathering = self.set_timer(
                _GATHER if len(self.state.by_symbol) > _SHORT_LIST else 0.2, partial(self._read, change)
            )

    def action_open_link(self) -> None:
        if (row := self.board.current) and row.headline:
            open_link(self.board, row.url)
        else:
            self.state.tell("There is no headline on this line.")

    def action_export(self) -> None:
        self.export("today", self.board.rows)

    def _visible(self) -> list[str]:
        """The symbols whose quotes, news and past reports are wanted first."""
        reporting = self.board.rows.of("report", "next_report")[:_REPORTS] if self.board.rows else ()
        return [*(self.state.movers or ()), *(row.symbol for row in reporting if row.symbol)]

    def _read(self, change: Change, pending: Sequence[TodaySection] = ()) -> None:
        self._gathering = None
        session, visits, name = self.session, self._visits, self.state.watchlist.name
        listed = self.state.rows

        def read() -> tuple[TodayRows, SymbolSnapshot | None, list[str], list[str]]:
            from stocktui.api.today import sections

            if session not in visits:
                visits[session] = sections.last_visit(session, "screen")
            rows = sections.today_rows(session, name, listed, visits[session], pending=pending)
            movers = [row.symbol for row in rows.of("unusual")[: sections.EXPLAINED] if row.symbol]
            markets = sections.market_symbols([each.symbol for each in listed])
            return rows, sections.market_snapshot(session), movers, markets

        if self.in_view:
            self.load(change, read, lambda found: self._show(session, *found))

    def _show(
        self,
        session: Session,
        rows: TodayRows,
        market: SymbolSnapshot | None,
        movers: list[str],
        markets: list[str],
    ) -> None:
        from stocktui.api.today.sections import keep_visit

        if not self.in_view or session is not self.session:
            return
        state, before = self.state, self.board.rows
        if state.movers is None or not before or before.of("alert") != rows.of("alert"):
            state.edits.run(partial(keep_visit, session, "screen", rows))
        self.board.rows, self._market = rows, market
        self.board.redraw()
        self.status.redraw()
        state.quote_too("today", markets)
        if rows.pending:
            self._read("all", rows.pending[1:])
        if movers != state.movers:
            state.movers = movers
            state.refresher.wake("today")
