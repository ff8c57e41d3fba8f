"""The Train screen: one recipe, a comparison of many, the saved models, and backtests."""

from functools import partial
from threading import Event

from textual.app import ComposeResult

from stocktui.api.models import ModelChoice, ModelsApi, users_of
from stocktui.api.rows import Rows
from stocktui.display.tables import Cell, choices
from stocktui.engine.runtime.text import some
from stocktui.engine.training.leaderboard import SORTS
from stocktui.tui import keys, views
from stocktui.tui.backfill import toggle_backfill
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.training.backtest import BacktestPanel
from stocktui.tui.training.compare import ComparePanel
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.training.saved import SavedModelsPanel
from stocktui.tui.training.train import TrainPanel
from stocktui.tui.widgets.pane import Text

_View = TrainPanel | ComparePanel | SavedModelsPanel | BacktestPanel


class TrainScreen(Page):
    BINDINGS = [*keys.TRAIN]
    VIEWS = views.TRAIN
    AUTO_FOCUS = "Form"

    def __init__(self) -> None:
        super().__init__()
        self.single, self.compare, self.saved = TrainPanel(), ComparePanel(), SavedModelsPanel()
        self.backtest = BacktestPanel()
        panels: list[_View] = [self.single, self.compare, self.saved, self.backtest]
        self._views = dict(zip(self.VIEWS, panels, strict=True))
        self._backfill: Event | None = None
        self._tabs = Text(self._title)
        self.compare.display = self.saved.display = self.backtest.display = False

    @property
    def view(self) -> _View:
        return self._views[self.view_name]

    def body(self) -> ComposeResult:
        yield self._tabs
        yield from self._views.values()

    def reload(self, change: Change) -> None:
        if self._backfill is not self.state.backfill:  # One has begun or ended, so the days are counted anew.
            self._backfill = self.state.backfill
            self.single.preparation.forget()
        elif change not in ("all", "symbol"):
            return
        recipe, self.state.recipe_to_train = self.state.recipe_to_train, None
        if recipe is not None:
            self._prepare(recipe)
        if isinstance(self.view, TrainingPanel):
            self.view.form.reload()
        if self.view is self.backtest:
            self.load(change, self.backtest.read_choices, self.backtest.form.reload)
        elif self.view is self.saved:
            self.load(change, ModelsApi(self.session).models, self.saved.show)

    def is_ready_for(self, binding_id: str) -> bool:
        stopping = isinstance(self.view, TrainingPanel) and self.view.stopping
        return super().is_ready_for(binding_id) and not (
            stopping and binding_id in ("train.start", "app.quit")
        )

    def on_training_panel_progressed(self) -> None:
        if not (self.in_view or self.single.running or self.compare.running):
            self.single.preparation.rest(self.session)  # A run has ended since the screen was left.
        self._restate()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        view = self.view
        busy = isinstance(view, TrainingPanel) and view.running
        return {
            "start": isinstance(view, TrainingPanel) and not busy,
            "cancel": busy or view.has_class("-results"),
            "use": view is self.saved or (view is self.single and bool(self.single.trained)),
            "on_returns": view is self.single and self.single.outgrown,
            "backfill": view is self.single and bool(self.single.short_of_news or self.state.backfill),
            "more": view is self.single and not view.has_class("-results"),
            "defaults": view is self.single,
            "order": view is self.compare,
            "delete": view is self.saved,
        }.get(action, True)

    def leave(self) -> None:
        super().leave()
        self.single.preparation.rest(self.session)

    def action_start(self) -> None:
        if isinstance(self.view, TrainingPanel):
            if self.view.names_file:
                self.state.leave_sample(for_good=True)
            self.view.start()

    def action_cancel(self) -> None:
        if isinstance(self.view, TrainingPanel):
            self.view.cancel()

    def action_use(self) -> None:
        if isinstance(self.view, TrainPanel | SavedModelsPanel):
            self.state.edits.run(self.view.use, self._changed)

    def action_on_returns(self) -> None:
        self.single.choose_returns()
        self.single.start()
        self.reload("all")

    def action_backfill(self) -> None:
        toggle_backfill(self, self.single.short_of_news)

    def action_more(self) -> None:
        self.single.all_settings = not self.single.all_settings
        self.single.form.reload()

    def action_defaults(self) -> None:
        self.single.choose_recipe(self.single.recipe.name)
        self.reload("all")

    def action_order(self) -> None:
        self.choose("Sort by", {name: name for name in SORTS}, self.compare.sort_by, at=self.compare.order)

    def action_delete(self) -> None:
        def deleted(users: Rows[ModelChoice]) -> None:
            self._changed(users, *([] if users.failures else [f"Deleted {name}."]))

        def confirm(users: list[str]) -> None:
            delete = partial(ModelsApi(self.session).models_delete, name)
            losing = f" {some(users)} would lose it." if users else ""
            self.confirm(f"Delete {name}?{losing}", lambda: self.state.edits.run(delete, deleted))

        if self.saved.rows.current:
            name = self.saved.rows.current.name
            self.state.edits.run(partial(users_of, self.session, name), confirm)

    def action_export(self) -> None:
        self.export("backtest" if self.view is self.backtest else "scores", self.view.scores())

    def _changed(self, choices: Rows[ModelChoice], *summary: str) -> None:
        users: dict[str, list[str]] = {}
        for row in choices:
            users.setdefault(row.model, []).append(row.symbol)
        told = (
            f"{some(each)} now use{'s' if len(each) == 1 else ''} {model}." for model, each in users.items()
        )
        self.report(choices, *summary, *told)
        self.state.reload("all")

    def _prepare(self, recipe: str) -> None:
        """Sets the form up for the selected symbol, unless a training is running."""
        if self.single.running:
            self.state.tell(f"{self.single.sources_run} is being trained. Esc cancels that.")
        else:
            self.single.follow_selection()
            self.single.remove_class("-results")
            if recipe:
                self.single.choose_recipe(recipe)
        self.show_view("Train")

    def _restate(self) -> None:
        self.hints.redraw()
        self.status.redraw()

    def show_view(self, name: str) -> None:
        self.view_name = name
        view = self.view
        for each in self._views.values():
            each.display = each is view
        if isinstance(view, SavedModelsPanel):
            self.set_focus(view.rows)
        else:
            self.set_focus(view.sheet if view.has_class("-results") else view.form)
        self._tabs.redraw()
        self.reload("all")
        self._restate()

    def _title(self, width: int) -> list[Cell]:
        return [choices(self._views, self.view_name)]
