"""Today's sections, with the chart of the cursor's symbol where they leave room for one."""

from functools import partial

from rich.segment import Segment

from stocktui.api.session import Session
from stocktui.api.today.rows import TodayRow, TodayRows
from stocktui.display import today as display
from stocktui.display.blocks import Block
from stocktui.display.look import Look
from stocktui.display.tables import Lines, segments
from stocktui.display.view import ChartView
from stocktui.tui import keys
from stocktui.tui.widgets.pane import Pane
from stocktui.tui.widgets.picture import Picture

_VIEW = ChartView("3M", False, frozenset({"volume"}))
_LEAST_CHART = 9  # Lines.


class TodayBoard(Pane, can_focus=True):
    """The sections, with one cursor that passes through all of their symbols."""

    BINDINGS = [*keys.LIST]

    def __init__(self) -> None:
        super().__init__("board")
        self.chart = Picture("today-chart")  # The screen lays it over the board.
        self.rows: TodayRows | None = None
        self.current: TodayRow | None = None
        self._reachable: list[TodayRow] = []
        self._moved = False  # Until the user moves it, the cursor stays on the first row.

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        if self.rows is None:
            return []
        layout = display.screen(self.rows, width, height, self.current)
        self._reachable = layout.reachable
        same = (row for row in self._reachable if self._moved and _identity(row) == _identity(self.current))
        if (row := next(same, self._reachable[0] if self._reachable else None)) is not self.current:
            self.current = row
            layout = display.screen(self.rows, width, height, row)
        self._place_chart(layout.free_from + 1, layout.main_width, height)
        return [segments(line, self.look) for line in layout.lines]

    def action_down(self, by: int = 1) -> None:
        if self.current:
            self._move(self._reachable.index(self.current) + by)

    def action_up(self) -> None:
        self.action_down(-1)

    def action_page_down(self) -> None:
        """To the next section."""
        self._move(next((at for at in self._starts() if at > self._place()), len(self._reachable)))

    def action_page_up(self) -> None:
        self._move(max((at for at in self._starts() if at < self._place()), default=0))

    def action_first(self) -> None:
        self._move(0)

    def action_last(self) -> None:
        self._move(len(self._reachable))

    async def action_open(self) -> None:
        await self.run_action("screen.company")

    def on_mouse_scroll_up(self) -> None:
        self.action_up()

    def on_mouse_scroll_down(self) -> None:
        self.action_down()

    def _place_chart(self, top: int, width: int, bottom: int) -> None:
        symbol = self.current.symbol if self.current else None
        self.chart.display = fits = bool(symbol) and bottom - top >= _LEAST_CHART
        if symbol and fits:
            styles = self.chart.styles
            styles.offset, styles.width, styles.height = (0, top), width, bottom - top
            self.chart.show(partial(_chart, self.state.session, symbol))

    def _place(self) -> int:
        return self._reachable.index(self.current) if self.current else 0

    def _starts(self) -> list[int]:
        sections = [row.section for row in self._reachable]
        return [sections.index(section) for section in dict.fromkeys(sections)]

    def _move(self, place: int) -> None:
        if self._reachable:
            row = self._reachable[min(max(place, 0), len(self._reachable) - 1)]
            self.current, self._moved = row, True
            self.redraw()  # If the window has just shrunk, this can leave no row current.
            if row.symbol in self.state.by_symbol:
                self.state.select(row.symbol)


def _identity(row: TodayRow | None) -> object:
    """What stays the same of a row while prices move."""
    return row and (row.section, row.symbol, row.message and (row.time, row.message))


def _chart(session: Session, symbol: str, width: int, height: int, look: Look) -> Lines:
    from stocktui.api import charts, watch
    from stocktui.display.prices import PriceChart
    from stocktui.engine.analysis.charts import PriceSeries

    (snapshot,) = watch.snapshots(session, [symbol])
    series = charts.price_chart(session, snapshot, _VIEW.interval, _VIEW.span, _VIEW.studies)
    if not isinstance(series, PriceSeries):
        return []
    heading = Block[None]([(symbol, "price"), (f" {snapshot.name}", "muted")], aside=(_VIEW.range, "muted"))
    return [segments(heading.heading(width), look), *PriceChart(series, _VIEW).lines(width, height - 1, look)]
