"""The Forecast screen: the fan and its table, the reasons for its width, and how it has held."""

from dataclasses import dataclass, replace
from functools import partial

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.containers import Horizontal

from stocktui.display import forecast as ranges
from stocktui.display import outlook
from stocktui.display import record as records
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, apart, choices
from stocktui.engine.engine import Engine
from stocktui.engine.forecast.live import LiveScore
from stocktui.engine.forecast.record import Record
from stocktui.engine.forecast.result import DEFAULT, HEADLINE_HORIZONS, LEVEL_NAMES, Forecast
from stocktui.engine.forecast.saved_models import BUILT_IN
from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError
from stocktui.tui import keys
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet, rendered
from stocktui.tui.worker import SerialWorker

_VIEWS = ("fan", "track record", "live record")
_BOTH_FROM = 150  # Columns from which the fan and the record stand side by side.


@dataclass(frozen=True)
class _Judged:
    forecast: Forecast
    record: Record | str  # Or why there is none.
    live: list[LiveScore]


class ForecastScreen(Page):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_BOTH_FROM, "-wide")]
    BINDINGS = [*keys.SYMBOL, *keys.FORECAST]
    AUTO_FOCUS = "#fan"

    def __init__(self) -> None:
        super().__init__()
        self.fan, self.record = Sheet("fan"), Sheet("record")
        self.forecast: Forecast | None = None
        self._judged: _Judged | None = None
        self._view, self._horizon = "fan", 1
        self._prices: dict[str, float] = {}
        self._head = Text(self._heading)
        self._forecasting, self._judging, self._choosing = (
            SerialWorker(self, n) for n in ("forecast", "record", "model")
        )

    @property
    def _quote(self) -> Quote | None:
        row = self.state.by_symbol.get(self.forecast.symbol) if self.forecast else None
        return row.quote if row and row.split_consistent else None

    def body(self) -> ComposeResult:
        yield self._head
        yield Horizontal(self.fan, self.record)

    def reload(self, change: Change) -> None:
        symbol = self.state.symbol
        if symbol is None:
            self._fail("The list is empty. Press 1, then + to add symbols.")
        elif change not in ("quotes", "news"):
            self._forecasting.run(partial(self.engine.forecasts.latest, symbol), self._show, self._fail)
        elif change == "quotes" and self._quote and self._quote.state == "open":
            self._draw()
        if change == "symbol":
            self.app.refresher.wake("bars", after=0.3)

    def action_view(self) -> None:
        views = _VIEWS[1:] if self.has_class("-wide") else _VIEWS
        self._view = views[(views.index(self._view) + 1) % len(views)] if self._view in views else views[-1]
        self._draw()

    def action_longer(self, by: int = 1) -> None:
        place = HEADLINE_HORIZONS.index(self._horizon) + by
        self._horizon = HEADLINE_HORIZONS[min(max(place, 0), len(HEADLINE_HORIZONS) - 1)]
        self._draw()

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_price(self) -> None:
        symbol = self.state.symbol or ""

        def parse(text: str) -> float:
            if text and parse_number(text) <= 0:
                raise StocktuiError("the price must be above 0")
            return parse_number(text) if text else 0

        def show(price: float) -> None:
            self._prices[symbol], self._view = price, "fan"
            self._draw()

        self.ask(f"A stop or a target for {symbol}", parse, example="Leave it empty to clear it", done=show)

    def action_model(self) -> None:
        engine, symbol = self.engine, self.state.symbol or ""

        def use(name: str) -> None:
            if name == engine.context.settings.forecast.model:
                engine.training.models.stop_using(symbol)
            else:
                engine.training.models.use(symbol, name)
            engine.forecasts.refresh([symbol])

        def offer(names: list[str]) -> None:
            def chosen(name: str) -> None:
                self._choosing.run(partial(use, name), lambda _: self.state.reload("all"))

            self.choose(
                f"Forecast {symbol} with",
                {name: name for name in names},
                chosen,
                at=self.forecast and self.forecast.model,
            )

        def usable() -> list[str]:
            cards = engine.training.models.cards()
            return [
                *BUILT_IN,
                *(card.name for card in cards if card.kind == "range" or symbol in card.symbols),
            ]

        if symbol:
            self._choosing.run(usable, offer)

    def action_retrain(self) -> None:
        self.app.train(DEFAULT)

    def action_export(self) -> None:
        forecast = self.forecast
        rows = [
            {"symbol": forecast.symbol, "model": step.model, "as_of": forecast.as_of, "horizon": step.horizon}
            | {"target_date": step.target, "close": forecast.close}
            | dict(zip(LEVEL_NAMES, step.prices, strict=True))
            | {"p_up": step.p_up, "earnings": step.earnings}
            for step in (forecast.steps if forecast else ())
            if forecast
        ]
        self.export("forecast", rows)

    def _show(self, forecast: Forecast) -> None:
        self.forecast = forecast
        if not self._judged or self._judged.forecast != forecast:
            self._judged = None
            self._judging.run(partial(_judge, self.engine, forecast), self._show_record)
        self._draw()

    def _show_record(self, judged: _Judged) -> None:
        if judged.forecast == self.forecast:
            self._judged = judged
            self._draw()

    def _fail(self, cause: str) -> None:
        self.forecast = self._judged = None
        self.fan.show(cause)
        self.record.show("" if self.has_class("-wide") else cause)
        self._head.redraw()

    def _draw(self) -> None:
        forecast, judged = self.forecast, self._judged
        self.set_class(self._view != "fan", "-record")
        self.set_focus(self.fan if self._view == "fan" else self.record)
        self._head.redraw()
        if forecast is None:
            return
        price = self._prices.get(forecast.symbol) or None
        self.fan.show(
            partial(
                _draw_fan,
                self.engine,
                forecast,
                judged.record if judged else None,
                self._horizon,
                price,
                self._quote,
            )
        )
        if judged is None:
            self.record.show("Scoring its past forecasts beside the baselines…")
        elif self._view == "live record":
            self.record.show(partial(_draw_live, judged.live))
        else:
            record = judged.record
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


def _judge(engine: Engine, forecast: Forecast) -> _Judged:
    history = engine.forecasts.history(forecast.symbol)
    live = engine.forecasts.live_record(history)
    try:
        return _Judged(forecast, engine.forecasts.record(history, forecast.model), live)
    except StocktuiError as error:
        return _Judged(forecast, f"No track record yet. {error}", live)


def _draw_fan(
    engine: Engine,
    forecast: Forecast,
    record: Record | str | None,
    horizon: int,
    price: float | None,
    quote: Quote | None,
    width: int,
    height: int,
    look: Look,
) -> Lines:
    history = engine.forecasts.history(forecast.symbol)
    drivers = engine.forecasts.drivers(history, forecast, horizon)
    horizons = (1, 2, 3, 5, 10, 15, 20) if height > 30 else (1, 5, 10, 20)
    steps = tuple(step for step in forecast.steps if step.horizon in horizons)
    words: list[Cell] = [ranges.since_line(forecast, quote), ranges.direction_line(forecast)]
    words.append(ranges.earnings_line(forecast))
    words += ranges.driver_lines(drivers)[: 8 if height > 30 else 3] if drivers else []
    words += [
        outlook.held_in_words(engine.forecasts.held(forecast.symbol)),
        *((note, "warn") for note in forecast.notes),
    ]
    if isinstance(record, Record) and (record.drift or record.old):
        words.append((f"{records.remarks(record)[-1][0][0]}. Press t to retrain.", "warn"))
    table = ranges.table(replace(forecast, steps=steps), price, look, quote)
    below = rendered(Group(table, Prose([line for line in words if line], look)), width)
    chart = ranges.chart(history.bars, forecast, look, past=max(width // 2, 40), price=price)
    return chart.lines(width, max(height - len(below), 7)) + below


def _draw_record(record: Record, horizon: int, width: int, height: int, look: Look) -> Lines:
    past = record.past.get(horizon) or next(iter(record.past.values()))
    scores = [score for score in record.scores if height > 40 or score.horizon == past.horizon]
    gap = [""] * (height > 30)
    parts: list[RenderableType] = [
        records.held_table(record, look),
        *gap,
        records.score_table(scores, look),
        *gap,
    ]
    below = rendered(Group(*parts, Prose(records.remarks(record), look)), width)
    return (
        records.chart(past, look, last=max(width - 8, 20)).lines(width, max(height - len(below), 7)) + below
    )


def _draw_live(live: list[LiveScore], width: int, height: int, look: Look) -> Lines:
    about = "Each forecast is kept as it was issued, never rewritten, and scored when its day comes."
    rest = (
        records.live_table(live, look) if live else Prose(["None has been issued for this symbol yet."], look)
    )
    return rendered(Group(Prose([(about, "muted")], look), "", rest), width)
