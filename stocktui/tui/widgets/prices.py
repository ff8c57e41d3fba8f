"""The selected symbol's chart, with a line above for what it shows and one below for its forecast."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.display.look import Look
from stocktui.display.tables import Cell, apart, choices
from stocktui.display.view import RANGES, ChartView
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.market import intervals, symbols
from stocktui.errors import StocktuiError
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.worker import SerialWorker

_INTRADAY_EVERY = 60.0  # Seconds between fetches while the market is open.


class PricePanel(Vertical):
    app: Any

    def __init__(self) -> None:
        super().__init__(id="prices")
        self._settings: object = None
        self.view = ChartView("6M", False, frozenset())
        self._picture = Picture()
        self._outlook: tuple[str | None, Cell] = (None, "")
        self._fetched: dict[tuple[str, str], float] = {}
        self._bars_shown = 0
        self._fetching, self._describing = SerialWorker(self, "intraday"), SerialWorker(self, "outlook")

    def compose(self) -> ComposeResult:
        yield Text(self._title)
        yield self._picture
        yield Text(lambda _: [self._outlook[1] if self._outlook[0] == self.app.state.symbol else ""])

    def change(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.reload()

    def step_range(self, by: int) -> None:
        names = list(RANGES)
        self.change(range=names[min(max(names.index(self.view.range) + by, 0), len(names) - 1)], cursor=None)

    def move_cursor(self, back: int) -> None:
        cursor = 0 if self.view.cursor is None else self.view.cursor + back
        self.change(cursor=min(max(cursor, 0), max(self._bars_shown - 1, 0)))

    def retitle(self) -> None:
        for pane in self.query(Text):
            pane.redraw()

    def reload(self) -> None:
        state = self.app.state
        engine, row = state.engine, state.row
        if (settings := engine.context.settings.chart) != self._settings:
            self._settings = settings
            self.view = ChartView(settings.range, settings.style == "candles", frozenset(settings.studies))
        self.retitle()
        if row is None or not self.app.painted:
            self._picture.show("")
        elif row.unknown and not row.quote:
            self._picture.show(
                f"Yahoo does not know {row.symbol}{symbols.hint(row.symbol)}\nPress - to remove it."
            )
        else:
            self._picture.show(partial(self._draw, engine, row, self.view))
            self._describing.run(partial(_outlook, engine, row.symbol), self._described)
            self._fetch_intraday(engine, row.symbol, trading=bool(row.quote and row.quote.state == "open"))

    def _title(self, width: int) -> list[Cell]:
        row = self.app.state.row
        if row is None:
            return [("─" * width, "faint")]
        ranges = choices(RANGES, self.view.range)
        unit = f" · {row.quote.currency}" if row.quote and row.quote.currency else ""
        room = width - sum(len(text) for text, _ in ranges)
        name = f" {row.name[: max(room - len(row.symbol) - len(unit) - 7, 0)]}{unit} "
        rule = "─" * max(room - len(row.symbol) - len(name) - 4, 0)
        return [
            apart([("─ ", "faint"), (row.symbol, "price"), (name, "muted"), (rule, "faint")], ranges, width)
        ]

    def _described(self, outlook: tuple[str, Cell]) -> None:
        self._outlook = outlook
        self.retitle()

    def _fetch_intraday(self, engine: Engine, symbol: str, trading: bool) -> None:
        interval, now = self.view.interval, time.time()
        every = _INTRADAY_EVERY if trading else engine.context.settings.watch.refresh_closed
        wanted = [
            each
            for each in (symbol, *self.view.compared)
            if now - self._fetched.get((each, interval), 0) > every
        ]
        if not wanted or not engine.context.live or not intervals.is_intraday(interval):
            return

        def fetch() -> None:
            for each in wanted:
                self._fetched[each, interval] = now
                with suppress(StocktuiError):  # The status line has the cause.
                    engine.prices.refresh(each, interval)

        self._fetching.run(fetch, lambda _: self.reload())

    def _draw(
        self, engine: Engine, row: SymbolSnapshot, view: ChartView, width: int, height: int, look: Look
    ) -> list[list[Segment]]:
        from stocktui.display import prices

        symbol, quote = row.symbol, row.quote
        timezone = quote.timezone if quote else "UTC"
        bars = engine.prices.stored(symbol, view.interval)
        if bars is None:
            other = " Press ] for a longer range." if intervals.is_intraday(view.interval) else ""
            raise StocktuiError(
                f"No {view.interval} bars of {symbol} are stored{' yet' * engine.context.live}.{other}"
            )
        if quote and quote.state == "open" and not quote.stale and row.near_stored_closes:
            bars = bars.ending_at(quote.price)
        others = [engine.prices.stored(other, view.interval) for other in view.compared if other != symbol]
        if any(others):
            return prices.compared([bars, *filter(None, others)], view, timezone, look).lines(width, height)
        chart = prices.PriceChart(bars, view, timezone)
        if view.interval == "1d":
            chart = replace(
                chart, earnings=engine.earnings_dates.stored(symbol, engine.prices.calendars.of(bars))
            )
            with suppress(StocktuiError):  # The line beneath has the reason.
                chart = replace(chart, forecast=engine.forecasts.latest(symbol))
        self._bars_shown = len(chart.shown)
        return chart.lines(width, height, look)


def _outlook(engine: Engine, symbol: str) -> tuple[str, Cell]:
    from stocktui.display import outlook

    try:
        forecast = engine.forecasts.latest(symbol)
    except StocktuiError as error:
        return symbol, (f" No forecast: {str(error).removeprefix(f'{symbol}: ')}", "muted")
    return symbol, outlook.summary(forecast, engine.forecasts.held(symbol))
