"""The Explore screen: the list's returns, risk and correlations over a period."""

from functools import partial
from typing import cast, get_args

from textual.app import ComposeResult

from stocktui.api import explore
from stocktui.display import explore as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Lines, apart, choices, fit, segments, stepped
from stocktui.engine.analysis.explore import ReturnSummary
from stocktui.engine.analysis.periods import Period
from stocktui.errors import StocktuiError
from stocktui.tui import keys, views
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.widgets.rows import CursorTable

_PERIODS: tuple[Period, ...] = get_args(Period)
_MOST_PICKED = 4
_FIRST_ROWS = 40
_EXPENDABLE = ("days", "kurtosis", "skew", "best", "worst", "mean_return", "drawdown", "risk")


class ExploreScreen(SymbolPage):
    BINDINGS = [*keys.EXPLORE]
    VIEWS = views.EXPLORE
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self.rows = CursorTable[ReturnSummary]([], self._cells, lambda each: each.symbol, "summaries")
        self._sort: str | None = None
        self._reverse = False
        self._set_columns()
        self.picture = Picture()
        self._prices = False
        self._whole = True  # The rows are those of the whole list.
        self._period: Period = "1Y"
        self._head, self._dates = Text(self._heading), Text(self._span)
        self.rows.moved = lambda: self.state.select(self.rows.items[self.rows.cursor].symbol)

    def body(self) -> ComposeResult:
        yield from (self.rows, self._dates, self._head, self.picture)

    def reload(self, change: Change) -> None:
        if change == "symbol":
            self.rows.show(self.rows.items, self.state.symbol)
            self._draw()
        elif change in ("all", "bars"):
            self._read(change, in_view_first=not self.rows.items)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"pick": self.view_name == "pairs", "prices": self.view_name in ("pairs", "heatmap")}.get(
            action, True
        )

    def show_view(self, name: str) -> None:
        self.view_name = name
        self._draw()
        self.redraw()

    def action_longer(self, by: int = 1) -> None:
        self._period = stepped(_PERIODS, self._period, by)
        self._head.redraw()
        self.reload("all")

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_prices(self) -> None:
        self._prices = not self._prices
        self._draw()

    def action_sort(self) -> None:
        def sort_by(name: str) -> None:
            self._sort, self._reverse = name or None, name == self._sort and not self._reverse
            self._set_columns()
            self.reload("all")

        options = {"": "The list's order"} | {name: about for name, (_, about) in display.TITLES.items()}
        self.choose("Sort by", options, sort_by, at=self._sort)

    def action_pick(self) -> None:
        if self.rows.current:
            symbol, picked = self.rows.current.symbol, self.state.picked
            others = tuple(each for each in picked if each != symbol)
            self.state.picked = others if symbol in picked else (*others, symbol)[-_MOST_PICKED:]
            self.rows.redraw()
            self._draw()

    def action_export(self) -> None:
        view = cast(explore.ExploreView, "correlation" if self.view_name == "heatmap" else self.view_name)
        prices, every = self._prices, [each.symbol for each in self.rows.items]
        symbols = {"pairs": self._paired(), "returns": every[self.rows.cursor :][:1]}.get(view, every)
        read = partial(explore.stored_series, self.session, symbols, self._period)
        self.export(view, (lambda: explore.view_rows(read(), view, prices)) if symbols else None)

    def _set_columns(self) -> None:
        columns = display.columns(self._sort, explore.descends(self._sort, self._reverse))
        spare = [1 + list(display.TITLES).index(name) for name in _EXPENDABLE if name != self._sort]
        self.rows.set_columns([Column(""), *columns], spare)

    def _read(self, change: Change, in_view_first: bool = False) -> None:
        """With `in_view_first`, a long list shows the rows up to the cursor while it reads the rest."""
        symbols, order = [row.symbol for row in self.state.rows], (self._sort, self._reverse)
        if in_part := in_view_first and len(symbols) > _FIRST_ROWS and not self._sort:
            last = symbols.index(self.state.symbol) + 1 if self.state.symbol in symbols else 0
            symbols = symbols[: max(last, _FIRST_ROWS)][-_FIRST_ROWS:]
        read = partial(explore.stored_series, self.session, symbols, self._period)
        show = self._show_first if in_part else self._show
        self.load(change, lambda: explore.summaries(explore.in_order(read(), *order)), show)

    def _show_first(self, summaries: list[ReturnSummary]) -> None:
        self._whole = False
        self.rows.styles.height = len(self.state.rows) + 1
        self.rows.show(summaries, self.state.symbol)
        self._read("all")

    def _show(self, summaries: list[ReturnSummary]) -> None:
        self._whole = True
        self.rows.empty = ("No daily bars yet. Press 1, then + to add symbols.", "muted")
        self.rows.styles.height = len(summaries) + 1
        self.rows.show(summaries, self.state.symbol)
        self._draw()

    def _cells(self, summary: ReturnSummary) -> list[Cell]:
        return [("•" if summary.symbol in self.state.picked else "", "forecast"), *display.cells(summary)]

    def _span(self, width: int) -> list[Cell]:
        if self.rows.current is None or not self._whole:
            return []
        lacking = len(self.state.rows) - len(self.rows.items)
        (dates,) = display.spans([self.rows.current])
        return [
            apart(
                [(" ", "text"), *dates],
                (f"{lacking} with too few bars " if lacking > 0 else "", "warn"),
                width,
            )
        ]

    def _heading(self, width: int) -> list[Cell]:
        return [apart(choices(self.VIEWS, self.view_name), choices(_PERIODS, self._period), width)]

    def _paired(self) -> list[str]:
        """The symbols picked for pairs. One alone meets the cursor's; with none, the first are used."""
        symbols = [each.symbol for each in self.rows.items]
        picked = list(self.state.picked)
        if len(picked) == 1:
            return list(dict.fromkeys([*picked, *symbols[self.rows.cursor : self.rows.cursor + 1]]))
        return picked or symbols[:_MOST_PICKED]

    def _draw(self) -> None:
        summaries, at, view, prices = self.rows.items, self.rows.cursor, self.view_name, self._prices
        symbols = [each.symbol for each in summaries]
        load, paired = partial(explore.stored_series, self.session, period=self._period), self._paired()

        def draw(width: int, height: int, look: Look) -> Lines:
            if view == "risk":
                return display.risk(summaries, symbols[at], look).lines(width, height)
            if view == "returns":
                return display.returns(load(symbols[at : at + 1])[0], look).lines(width, height)
            if view == "histogram":
                return display.histogram(
                    explore.histogram(load(symbols[at : at + 1])[0], width // 2), look
                ).lines(width, height)
            of = "prices" if prices else "daily returns"
            if view == "pairs":
                if len(some := load(paired)) < 2:
                    raise StocktuiError("Pairs need two symbols: move to another, or pick it with Space.")
                title = segments(fit((f" Pairs of {of}. Space picks up to four.", "muted"), width), look)
                return [
                    title,
                    *display.grid(explore.regressions(some, prices), prices, width, height - 1, look),
                ]
            count = max(min(height - 2, (width - max(map(len, symbols)) - 2) // 6), 2)
            first = max(min(at - count // 2, len(symbols) - count), 0)
            some = load(symbols[first : first + count])
            part = f": {count} of {len(symbols)} symbols, around the cursor" if count < len(symbols) else ""
            title = segments(fit((f" Correlation of {of}{part}", "muted"), width), look)
            return [
                title,
                *display.heatmap([each.symbol for each in some], explore.correlations(some, prices), look),
            ]

        self._dates.redraw()
        self.picture.show(draw if summaries and self._whole else "")
