"""The Forecast screen: the selected symbol's forecast, in one of several views."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from stocktui.api import forecasts, models
from stocktui.api.evaluation import TrackRecord, track_record
from stocktui.display import forecast as ranges
from stocktui.display.tables import Cell, apart, choices, stepped, width_of
from stocktui.engine.forecast.result import DEFAULT, HEADLINE_HORIZONS, Forecast
from stocktui.tui import keys, views
from stocktui.tui.forecast.fan import FanView
from stocktui.tui.forecast.options import OptionsView
from stocktui.tui.forecast.plan import PlanView
from stocktui.tui.forecast.records import LiveRecordView, TrackRecordView
from stocktui.tui.forecast.reports import ReportsView
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.worker import SerialWorker

_BOTH_FROM = 154  # Columns from which the fan and another view stand side by side.


class ForecastScreen(SymbolPage):
    BINDINGS = [*keys.FORECAST]
    VIEWS = views.FORECAST
    AUTO_FOCUS = "#fan"

    def __init__(self) -> None:
        super().__init__()
        self.fan = FanView()
        others = (TrackRecordView(), LiveRecordView(), PlanView(), ReportsView(), OptionsView())
        self.views = {view.tab: view for view in (self.fan, *others)}
        self.subject: ForecastSubject | None = None
        self._horizon = 1
        self._head = Text(self._heading)
        self._scoring, self._choosing = SerialWorker(self, "record"), SerialWorker(self, "model")
        self._scored: tuple[Forecast, str] | None = None  # What the track record was last asked for.

    @property
    def view(self) -> ForecastView:
        return self.views[self.view_name]

    @property
    def _shown(self) -> list[ForecastView]:
        if self.app.size.width < _BOTH_FROM or not self.view.beside_fan:
            return [self.view]
        return [self.fan, self.views[TrackRecordView.tab] if self.view is self.fan else self.view]

    def body(self) -> ComposeResult:
        yield self._head
        yield Horizontal(*self.views.values())

    def reload(self, change: Change) -> None:
        self._arrange()
        if (symbol := self.state.symbol) is None:
            self._fail("The list is empty. Press 1, then + to add symbols.")
        elif change != "news":
            self.load(
                change, partial(forecasts.latest_forecasts, self.session, symbol), self._take, self._fail
            )
        if change == "symbol":
            self.state.refresher.wake("bars", after=0.3)

    def on_resize(self) -> None:
        self._draw()

    def show_view(self, name: str) -> None:
        self.view_name = name
        self._draw()

    def action_view(self, by: int = 1) -> None:
        if by > 0:  # On a wide screen the track record is in view already, beside the fan.
            self.view_name = self._shown[-1].tab
        super().action_view(by)

    def action_show(self, tab: str) -> None:
        self.show_view(tab)

    def action_longer(self, by: int = 1) -> None:
        if self.view.step(by):
            return
        self._horizon = stepped(HEADLINE_HORIZONS, self._horizon, by)
        if self.subject:
            self._take((self.subject.forecast, self.subject.at_close))

    def action_shorter(self) -> None:
        self.action_longer(-1)

    def action_plan(self) -> None:
        self.show_view(PlanView.tab)
        if isinstance(self.view, PlanView):
            self.view.ask()

    def action_price(self) -> None:
        symbol = self.state.symbol or ""

        def show(level: float | None) -> None:
            self.state.levels.prices[symbol] = level
            self.show_view(self.fan.tab)

        if symbol:
            read = partial(forecasts.typed_price, self.session, symbol)
            example = "A price, or 5% below the price now, or +5% above it. Leave it empty to clear it."
            self.ask(f"The chance of a price for {symbol}", read, example=example, done=show)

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
            remark, shown = "chosen", self.subject and self.subject.forecast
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
        self.export(self.view.export_name, self.view.exported(self.subject) if self.subject else None)

    def _take(self, latest: tuple[Forecast, Forecast]) -> None:
        forecast, at_close = latest
        row, track = self.state.by_symbol.get(forecast.symbol), self.subject and self.subject.track
        # At some horizons a stand-in may have made the range, and the record is of the one in view.
        wanted = (at_close, at_close.model_at(self._horizon))
        if wanted != self._scored:
            self._scored, track = wanted, None
            self._scoring.run(partial(track_record, self.session, at_close, self._horizon), self._take_record)
        self.subject = ForecastSubject(forecast, at_close, row.quote if row else None, self._horizon, track)
        self._draw()

    def _take_record(self, track: TrackRecord) -> None:
        if self.subject and (track.forecast, track.model) == self._scored:
            self.subject = self.subject._replace(track=track)
            self._draw()

    def _fail(self, cause: str) -> None:
        self.subject = self._scored = None
        for view in self.views.values():
            view.fail(cause)
        self._head.redraw()

    def _arrange(self) -> None:
        shown = self._shown
        for view in self.views.values():
            view.display = view in shown
        if self.focused not in shown or self.view is not self.fan:
            self.set_focus(self.view)

    def _draw(self) -> None:
        self._arrange()
        self._head.redraw()
        if self.subject:
            for view in self._shown:
                view.present(self.subject)

    def _heading(self, width: int) -> list[Cell]:
        tabs = choices(self.VIEWS, self.view.tab)
        if self.subject is None:
            return [apart(f" {self.state.symbol or ''}", tabs, width)]
        forecast = self.subject.forecast
        left = [(" ", "text"), *ranges.heading(forecast, self.subject.quote)]
        return [
            apart(
                left,
                tabs if width_of(left + tabs) < width else choices([self.view.tab], self.view.tab),
                width,
            )
        ]
