"""The selected symbol's chart, with a line above for what it shows and one below for its forecast."""

from dataclasses import replace
from functools import partial
from typing import Any

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.api import watch
from stocktui.api.session import Session
from stocktui.display.look import Look
from stocktui.display.tables import Cell, choices, fitting, ruled, stepped, width_of
from stocktui.display.view import RANGES, ChartView
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.errors import StocktuiError
from stocktui.tui.state import StateGetter
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.worker import SerialWorker


class PricePanel(Vertical):
    """The Watch screen's chart, and the view of it that the keys change."""

    state = StateGetter()

    def __init__(self) -> None:
        super().__init__(id="prices")
        self._settings: object = None
        self.view = ChartView("6M", False, frozenset())
        self._picture = Picture()
        self._outlook: tuple[str | None, list[Cell]] = (None, [])
        self._bars_shown: dict[tuple[str, str], int] = {}  # By symbol and range, for the last chart drawn.
        self._describing = SerialWorker(self, "outlook")

    def compose(self) -> ComposeResult:
        yield Text(self._title)
        yield self._picture
        yield Text(
            lambda width: [fitting(self._outlook[1] if self._outlook[0] == self.state.symbol else [], width)]
        )

    def change(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.reload()

    def step_range(self, by: int) -> None:
        self.change(range=stepped(list(RANGES), self.view.range, by), cursor=None)

    def move_cursor(self, back: int) -> None:
        cursor = 0 if self.view.cursor is None else self.view.cursor + back
        count = self._bars_shown.get((self.state.symbol or "", self.view.range), cursor + 1)
        self.change(cursor=max(min(cursor, count - 1), 0))

    def drop_cursor(self) -> None:
        """For another symbol, whose chart is drawn at the next `reload`."""
        self.view = replace(self.view, cursor=None)
        self.retitle()

    def retitle(self) -> None:
        for pane in self.query(Text):
            pane.redraw()

    def reload(self) -> None:
        state = self.state
        session, row = state.session, state.row
        if (settings := session.settings.chart) != self._settings:
            self._settings = settings
            self.view = ChartView(settings.range, settings.style == "candles", frozenset(settings.studies))
        self.retitle()
        if row is None or not state.refresher.running:  # Before the first paint, which loads no numpy.
            self._picture.show("")
        elif row.unknown and not row.quote:
            self._picture.show(f"{watch.why_unknown(session, row.symbol)}\nPress - to remove it.")
        else:
            plan = state.levels.plans.get(row.symbol)
            self._picture.show(partial(self._draw, session, row, self.view, state.marked, plan))
            self._describing.run(partial(_outlook, session, row.symbol), self._described)
            state.show_chart((row.symbol, *state.marked), self.view.interval)

    def _title(self, width: int) -> list[Cell]:
        row = self.state.row
        if row is None:
            return [("─" * width, "faint")]
        ranges = choices(RANGES, self.view.range)
        unit = f" · {row.quote.currency}" if row.quote and row.quote.currency else ""
        name = row.name[: max(width - width_of(ranges) - len(row.symbol) - len(unit) - 7, 0)]
        return [ruled([(row.symbol, "price"), (f" {name}{unit}", "muted")], [("  ", "text"), *ranges], width)]

    def _described(self, outlook: tuple[str, list[Cell]]) -> None:
        self._outlook = outlook
        self.retitle()

    def _draw(
        self,
        session: Session,
        row: SymbolSnapshot,
        view: ChartView,
        marked: tuple[str, ...],
        plan: PlanTerms | None,
        width: int,
        height: int,
        look: Look,
    ) -> list[list[Segment]]:
        from stocktui.api.charts import price_chart
        from stocktui.display import prices
        from stocktui.engine.analysis.charts import RebasedSeries

        series = price_chart(session, row, view.interval, view.span, view.studies, marked)
        if series is None:
            yet = " yet" if session.live else ""
            other = " Press ] for a longer range." if view.intraday else ""
            if view.intraday and session.mode == "demo":
                raise StocktuiError(f"The sample has only daily bars.{other}")
            raise StocktuiError(f"No {view.interval} bars of {row.symbol} are stored{yet}.{other}")
        if isinstance(series, RebasedSeries):
            return prices.compared(series, view.log, look).lines(width, height)
        self._bars_shown = {(row.symbol, view.range): len(series.bars)}
        return prices.PriceChart(series, view, plan).lines(width, height, look)


def _outlook(session: Session, symbol: str) -> tuple[str, list[Cell]]:
    from stocktui.api import forecasts
    from stocktui.display import outlook

    try:
        forecast = forecasts.latest_forecast(session, symbol)
    except StocktuiError as error:
        return symbol, [(f" No forecast: {str(error).removeprefix(f'{symbol}: ')}", "muted")]
    held = forecasts.held_on_reports if forecast.steps[0].earnings else forecasts.recent_hit_rate
    return symbol, outlook.summary(forecast, held(session, forecast))
