"""The Forecast screen: the fan and its table, the reasons for its width, and how it has held."""

from functools import partial
from typing import Any

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.containers import Horizontal

from stocktui.api import forecasts, models
from stocktui.api.evaluation import TrackRecord, live_rows, record_rows, track_record
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import forecast as ranges
from stocktui.display import outlook
from stocktui.display import record as records
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, apart, choices
from stocktui.engine.forecast.record import Record
from stocktui.engine.forecast.result import DEFAULT, HEADLINE_HORIZONS, Forecast
from stocktui.engine.forecast.score_rows import LiveScore
from stocktui.engine.market.quote import Quote
from stocktui.tui import keys
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet, rendered
from stocktui.tui.worker import SerialWorker

_VIEWS = ("fan", "track record", "live record")
_BOTH_FROM = 150  # Columns from which the fan and the record stand side by side.


class ForecastScreen(Page):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_BOTH_FROM, "-wide")]
    BINDINGS = [*keys.FORECAST]
    AUTO_FOCUS = "#fan"

    def __init__(self) -> None:
        super().__init__()
        self.fan, self.record = Sheet("fan"), Sheet("record")
        self.forecast: Forecast | None = None
        self._track: TrackRecord | None = None
        self._view, self._horizon = "fan", 1
        self._prices: dict[str, float | None] = {}
        self._head = Text(self._heading)
        self._forecasting, self._scoring, self._choosing = (
            SerialWorker(self, n) for n in ("forecast", "record", "model")
        )

    @property
    def _quote(self) -> Quote | None:
        row = self.state.by_symbol.get(self.forecast.symbol) if self.forecast else None
        return row.quote if row and row.split_consistent else None

    @property
    def _price(self) -> float | None:
        return self._prices.get(self.forecast.symbol) if self.forecast else None

    def body(self) -> ComposeResult:
        yield self._head
        yield Horizontal(self.fan, self.record)

    def reload(self, change: Change) -> None:
        symbol = self.state.symbol
        if symbol is None:
            self._fail("The list is empty. Press 1, then + to add symbols.")
        elif change not in ("quotes", "news"):
            self._forecasting.run(
                partial(forecasts.latest_forecast, self.session, symbol), self._show, self._fail
            )
        elif change == "quotes" and self._quote and self._quote.state == "open":
            self._draw()
        if change == "symbol":
            self.state.refresher.wake("bars", after=0.3)

    def action_view(self) -> None:
        views = _VIEWS[1:] if self.has_class("-wide") else _VIEWS
        self._view = views[(views.index(self._view) + 1) % len(views)] if self._view in views else views[-1]
        self._draw()

    def action_longer(self, by: int = 1) -> None:
        place = HEADLINE_HORIZONS.index(self._horizon) + by
        self._horizon = HEADLINE_HORIZONS[min(max(place, 0), len(HEADLINE_HORIZONS) - 1)]
        if self.forecast:
            self._show(self.forecast)

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_price(self) -> None:
        symbol = self.state.symbol or ""

        def show(price: float | None) -> None:
            self._prices[symbol], self._view = price, "fan"
            self._draw()

        if symbol:
            read = partial(forecasts.typed_price, self.session, symbol)
            example = "A price, or 5% below the price now, or +5% above it. Leave it empty to clear it."
            self.ask(f"A stop or a target for {symbol}", read, example=example, done=show)

    def action_model(self) -> None:
        session, symbol = self.session, self.state.symbol or ""

        def use(name: str) -> None:
            choice = {symbol: None if name == session.settings.forecast.model else name}
            self._choosing.run(
                partial(models.choose_models, session, choice), lambda _: self.state.reload("all")
            )

        def offer(found: tuple[list[str], str]) -> None:
            names, chosen = found
            options: dict[str, Cell] = {name: name for name in names}
            remark, shown = "chosen", self.forecast
            if shown and shown.symbol == symbol and shown.model != chosen:
                remark = f"chosen, but {shown.model} stands in"
            options[chosen] = [(chosen, "text"), (f"  ✓ {remark}", "forecast")]
            self.choose(f"Forecast {symbol} with", options, use, at=chosen)

        if symbol:
            self.state.edits.run(
                lambda: (models.models_for(session, symbol), models.model_of(session, symbol)), offer
            )

    def action_retrain(self) -> None:
        self.state.open_training(DEFAULT)

    def action_export(self) -> None:
        session, symbol, view, horizon = self.session, self.state.symbol or "", self._view, self._horizon

        def read() -> Rows[Any]:
            if view == "live record":
                return live_rows(session, symbol)
            forecast = forecasts.latest_forecast(session, symbol)
            if view == "fan":
                return forecasts.forecast_rows([forecast], self._prices.get(symbol))
            return record_rows(session, forecast, horizon)

        self.export("forecast" if view == "fan" else view.replace(" ", "-"), read if symbol else None)

    def _show(self, forecast: Forecast) -> None:
        self.forecast = forecast
        if not self._is_current(self._track):
            self._track = None
            self._scoring.run(partial(track_record, self.session, forecast, self._horizon), self._show_record)
        self._draw()

    def _is_current(self, track: TrackRecord | None) -> bool:
        """Whether it is the record of the range in view, which at some horizons a stand-in may have made."""
        return (
            track is not None
            and track.forecast == self.forecast
            and track.model == track.forecast.model_at(self._horizon)
        )

    def _show_record(self, track: TrackRecord) -> None:
        if self._is_current(track):
            self._track = track
            self._draw()

    def _fail(self, cause: str) -> None:
        self.forecast = self._track = None
        self.fan.show(cause)
        self.record.show("" if self.has_class("-wide") else cause)
        self._head.redraw()

    def _draw(self) -> None:
        forecast, track = self.forecast, self._track
        self.set_class(self._view != "fan", "-record")
        self.set_focus(self.fan if self._view == "fan" else self.record)
        self._head.redraw()
        if forecast is None:
            return
        record = track.record if track else None
        self.fan.show(
            partial(_draw_fan, self.session, forecast, record, self._horizon, self._price, self._quote)
        )
        if track is None:
            self.record.show("Scoring its past forecasts beside the baselines…")
        elif self._view == "live record":
            self.record.show(partial(_draw_live, track.live))
        else:
            record = track.record
            self.record.show(
                record if isinstance(record, str) else partial(_draw_record, record, self._horizon)
            )

    def _heading(self, width: int) -> list[Cell]:
        left = (
            [(" ", "text"), *ranges.heading(self.forecast, self._quote)]
            if self.forecast
            else f" {self.state.symbol or ''}"
        )
        if width >= _BOTH_FROM:
            return [apart(left, choices(_VIEWS[1:], self._view.replace("fan", _VIEWS[1])), width)]
        return [apart(left, choices((name.split()[0] for name in _VIEWS), self._view.split()[0]), width)]


def _draw_fan(
    session: Session,
    forecast: Forecast,
    record: Record | str | None,
    horizon: int,
    price: float | None,
    quote: Quote | None,
    width: int,
    height: int,
    look: Look,
) -> Lines:
    horizons = (1, 2, 3, 5, 10, 15, 20) if height > 30 else (1, 5, 10, 20)
    report = forecasts.latest_report(session, forecast, horizons, horizon, price, quote)
    drivers = report.drivers
    words: list[Cell] = [ranges.since_line(forecast, quote), ranges.direction_line(forecast, report.rows[0])]
    words.append(ranges.earnings_line(forecast))
    words += ranges.driver_lines(drivers)[: 8 if height > 30 else 3] if drivers else []
    words += [
        outlook.held_in_words(forecasts.recent_hit_rate(session, forecast)),
        *((note, "warn") for note in forecast.notes),
    ]
    if isinstance(record, Record) and (record.drift or record.old):
        words.append((f"{records.remarks(record, ())[-1][0][0]}. Press t to retrain.", "warn"))
    table = ranges.table(report, look)
    below = rendered(Group(table, Prose([line for line in words if line], look)), width)
    chart = ranges.chart(report.bars, forecast, look, past=max(width // 2, 40), price=price)
    return chart.lines(width, max(height - len(below), 7)) + below


def _draw_record(record: Record, horizon: int, width: int, height: int, look: Look) -> Lines:
    past = record.by_horizon.get(horizon) or next(iter(record.by_horizon.values()))
    scores = [score for score in record.scores if height > 40 or score.horizon == past.horizon]
    gap = [""] if height > 30 else []
    parts: list[RenderableType] = [
        records.held_table(record, look),
        *gap,
        records.score_table(scores, look),
        *gap,
    ]
    below = rendered(Group(*parts, Prose(records.remarks(record, [past.horizon]), look)), width)
    return (
        records.chart(past, look, last=max(width - 8, 20)).lines(width, max(height - len(below), 7)) + below
    )


def _draw_live(live: list[LiveScore], width: int, height: int, look: Look) -> Lines:
    about = "Each forecast is kept as it was issued, never rewritten, and scored when its day comes."
    rest = (
        records.live_table(live, look) if live else Prose(["None has been issued for this symbol yet."], look)
    )
    return rendered(Group(Prose([(about, "muted")], look), "", rest), width)
