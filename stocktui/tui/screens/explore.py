"""The Explore screen: the list's returns, risk and correlations over a period."""

from contextlib import suppress
from functools import partial

from textual.app import ComposeResult

from stocktui.display import explore as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Lines, apart, choices, fit, segments
from stocktui.engine.analysis import explore
from stocktui.engine.analysis.explore import PERIODS, Series, Summary
from stocktui.engine.engine import Engine
from stocktui.errors import StocktuiError
from stocktui.tui import keys
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker

_VIEWS = ("risk", "returns", "histogram", "pairs", "heatmap")
_MOST_PICKED = 4


class ExploreScreen(Page):
    BINDINGS = keys.EXPLORE
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self.rows = CursorTable[Summary](
            [Column(""), *display.COLUMNS], self._cells, lambda each: each.symbol, "summaries"
        )
        self.picture = Picture()
        self._view, self._period, self._prices = "risk", "1Y", False
        self._picked: list[str] = []
        self._head = Text(self._heading)
        self._worker = SerialWorker(self, "explore")

    def body(self) -> ComposeResult:
        yield from (self.rows, self._head, self.picture)

    def reload(self, change: Change) -> None:
        if change == "symbol":
            self.rows.show(self.rows.items, self.state.symbol)
            self._draw()
        elif change in ("all", "bars"):
            symbols = [row.symbol for row in self.state.rows]
            read = partial(_series, self.engine, symbols, self._period)
            self._worker.run(lambda: [explore.summary(each) for each in read()], self._show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"pick": self._view == "pairs", "prices": self._view in ("pairs", "heatmap")}.get(action, True)

    def on_rows_moved(self) -> None:
        if self.rows.current:
            self.state.select(self.rows.current.symbol)

    def action_view(self, by: int = 1) -> None:
        self._view = _VIEWS[(_VIEWS.index(self._view) + by) % len(_VIEWS)]
        self._draw()
        self.redraw()

    def action_view_back(self) -> None:
        self.action_view(-1)

    def action_longer(self, by: int = 1) -> None:
        names = list(PERIODS)
        self._period = names[min(max(names.index(self._period) + by, 0), len(names) - 1)]
        self._head.redraw()
        self.reload("all")

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_prices(self) -> None:
        self._prices = not self._prices
        self._draw()

    def action_pick(self) -> None:
        if symbol := self.state.symbol:
            others = [each for each in self._picked if each != symbol]
            self._picked = others if symbol in self._picked else [*others, symbol][-_MOST_PICKED:]
            self.rows.redraw()
            self._draw()

    def action_export(self) -> None:
        self.export("returns", [vars(each) for each in self.rows.items])

    def _show(self, summaries: list[Summary]) -> None:
        self.rows.empty = ("No daily bars yet. Press 1, then + to add symbols.", "muted")
        self.rows.styles.height = len(summaries) + 1
        self.rows.show(summaries, self.state.symbol)
        self._draw()

    def _cells(self, summary: Summary) -> list[Cell]:
        return [("•" if summary.symbol in self._picked else "", "forecast"), *display.cells(summary)]

    def _heading(self, width: int) -> list[Cell]:
        return [apart(choices(_VIEWS, self._view), choices(PERIODS, self._period), width)]

    def _draw(self) -> None:
        summaries, at, view, prices = self.rows.items, self.rows.cursor, self._view, self._prices
        symbols = [each.symbol for each in summaries]
        load = partial(_series, self.engine, period=self._period)
        # One picked symbol is paired with the one under the cursor; with none, the first four are.
        paired = (
            self._picked
            if len(self._picked) > 1
            else [*self._picked, *symbols[at : at + 1]]
            if self._picked
            else symbols
        )

        def draw(width: int, height: int, look: Look) -> Lines:
            if view == "risk":
                return display.risk(summaries, symbols[at], look).lines(width, height)
            if view == "returns":
                return display.returns(load(symbols[at : at + 1])[0], look).lines(width, height)
            if view == "histogram":
                return display.histogram(load(symbols[at : at + 1])[0], width // 2, look).lines(width, height)
            of = "prices" if prices else "daily returns"
            if view == "pairs":
                if len(some := load(list(dict.fromkeys(paired))[:_MOST_PICKED])) < 2:
                    raise StocktuiError("Pairs need two symbols: move to another, or pick it with Space.")
                title = segments(fit((f" Pairs of {of}. Space picks up to four.", "muted"), width), look)
                return [title, *display.grid(some, prices, width, height - 1, look)]
            count = max(min(height - 2, (width - max(map(len, symbols)) - 2) // 6), 2)
            first = max(min(at - count // 2, len(symbols) - count), 0)
            some = load(symbols[first : first + count])
            part = f": {count} of {len(symbols)} symbols, around the cursor" * (count < len(symbols))
            title = segments(fit((f" Correlation of {of}{part}", "muted"), width), look)
            return [
                title,
                *display.heatmap([each.symbol for each in some], explore.correlations(some, prices), look),
            ]

        self.picture.show(draw if summaries else "")


def _series(engine: Engine, symbols: list[str], period: str) -> list[Series]:
    found = []
    for symbol in symbols:
        with suppress(StocktuiError):  # Too short a history.
            if bars := engine.prices.stored(symbol):
                found.append(explore.series(bars, period))
    return found
