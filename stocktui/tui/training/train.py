"""Training one recipe, and its results."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rich.console import Group, RenderableType

from stocktui.api import models, training
from stocktui.api.models import ModelChoice
from stocktui.api.rows import Rows
from stocktui.api.training import TrainingApi, TrainRows
from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose, Span, beside
from stocktui.engine.runtime.text import printable
from stocktui.engine.training import form
from stocktui.engine.training.form import FormField
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result
from stocktui.errors import UsageError
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.training.preparation import FilledForm, Preparation
from stocktui.tui.widgets.sheet import rendered

_MAIN = ("symbols", "recipe", "from", "inputs", "window", "epochs")  # The settings most often changed.
_BLANK = (" ", "text")
_HOW_SCORED = (
    "The model is scored on the latest bars, which it never sees, beside no change and the shipped model."
)
_PUBLISHED_HELP = "take the recipe as its paper has it, mostly of raw price levels"


class TrainPanel(TrainingPanel[TrainRows[Any]]):
    """The form and the results of `train`."""

    def __init__(self) -> None:
        super().__init__()
        self.all_settings = False
        self._recipe: Recipe | None = None
        self._as_published = False
        self.preparation = Preparation(self, self._prepared)
        self._from_archive = False  # The form names no file.

    @property
    def recipe(self) -> Recipe:
        return self._recipe or models.recipe(self.state.session)

    @property
    def outgrown(self) -> bool:
        """Whether a model of prices has just been trained that the price has outgrown."""
        return self.recipe.target == "price" and any(result.refusal for result in self.trained)

    @property
    def trained(self) -> Sequence[Result]:
        return () if self.results is None else self.results.results

    @property
    def short_of_news(self) -> list[str]:
        """The symbols in the form that have too few stored headlines to learn from."""
        news = self.preparation.news or ()
        return [each.symbol for each in news if each.state == "too few" and self._from_archive]

    def choose_recipe(self, name: str) -> None:
        self._recipe = models.recipe(self.state.session, name, self._as_published)

    def choose_returns(self) -> None:
        """Turns a recipe of price levels into one of returns."""
        if self._as_published:
            self.change("as_published", "false")
        self.change("target", "return")

    def fields(self) -> Sequence[FormField]:
        names, published = tuple(models.known_recipes(self.state.session)), str(self._as_published).lower()
        fields = [
            *super().fields(),
            FormField("recipe", self.recipe.name, "the model", names, False),
            FormField("as_published", published, _PUBLISHED_HELP, ("false", "true"), False),
            *form.fields(self.recipe),
        ]
        fields.sort(key=lambda field: (*_MAIN, field.name).index(field.name))
        return fields if self.all_settings else [field for field in fields if field.name in _MAIN]

    def change(self, name: str, text: str) -> None:
        if name == "as_published":
            self._as_published = text == "true"
            self.choose_recipe(self.recipe.name)
        elif name == "recipe":
            self.choose_recipe(text)
        elif name in self.recipe.settings:
            self._recipe = self.recipe.changed({name: text})
        else:
            super().change(name, text)

    def prepare(self) -> None:
        if self.running:
            return
        try:
            filled = FilledForm(self.state.session, *self.sources(), self.recipe)
        except UsageError:
            return  # Starting says why.
        if self.sources_run not in ("", self.symbols):
            self.clear()
        if filled != self.preparation.form:
            self._from_archive = filled.session.live and not self.names_file
            self.preparation.begin(filled)

    def intro(self) -> list[Span]:
        lines = [(f"{self.recipe.about}.", "text"), _BLANK]
        if "sentiment" in self.recipe.inputs and self.preparation.form:
            lines += self.preparation.lines()
            if self.state.backfill:
                lines.append(("Past headlines are being fetched. Press b to stop.", "text"))
            elif self.short_of_news:
                lines.append(("Press b to fetch past headlines.", "text"))
            lines.append(_BLANK)
        return [*lines, ("Press s to train.", "text"), (_HOW_SCORED, "muted")]

    def start(self) -> None:
        recipe = self.recipe
        if self.preparation.news is None:  # The training takes over from here.
            self.preparation.forget()
        self.launch(
            partial(TrainingApi(self.state.session).train, recipe=recipe.name, **recipe.settings), self._show
        )

    def use(self) -> Rows[ModelChoice]:
        """Uses each new model for its symbol."""
        return training.use_results(self.state.session, self.trained)

    def _prepared(self) -> None:
        self.show_intro()
        self.post_message(self.Progressed())

    def _show(self, trained: TrainRows[Any]) -> None:
        if not trained.results:
            self.sheet.show("\n".join(map(str, trained.failures)))
            return
        self.show_results(partial(_draw, trained))
        if self.app.current_mode == "train":
            self.prepare()


def _draw(trained: TrainRows[Any], width: int, height: int, look: Look) -> Lines:
    results, told = trained.results, set[str]()
    lines = rendered(Prose([(str(failure), "warn") for failure in trained.failures], look), width)
    for result in results:
        # The verdict, the errors beside the baselines' and the charts fill the first screen.
        warnings = [(printable(each), "warn") for each in result.warnings if each not in told]
        told.update(result.warnings)
        verdict = [*display.verdict_lines(result), *warnings]
        horizons = sorted({score.horizon for score in result.scores})
        head = rendered(Group(Prose(verdict, look), *display.error_tables(result, look, horizons[:1])), width)
        rows = min(max(height - len(head) - 1 - (14 if height > 36 else 0), 8), 24)
        lines += head + _charts(result, width, rows, look)
        rest: list[RenderableType] = [Prose(display.detail_lines(result), look), ""]
        if result.scores:
            rest += display.error_tables(result, look, horizons[1:])
            rest += [
                display.direction_table(result.scores, look),
                "",
                display.confusion_table(result.scores[0], look),
                "",
            ]
        lines += rendered(Group(*rest), width)
    money = [(f"{printable(each.symbol)}: " if len(results) > 1 else "") + each.backtest for each in results]
    notes = [(note, "warn") for note in trained.notes if note not in told]
    return lines + rendered(Prose([*notes, *money], look), width)


def _charts(result: Result, width: int, rows: int, look: Look) -> Lines:
    charts = [display.track_chart(result.track, look, last=max(width // 2, 40))] if result.track else []
    charts.append(display.loss_chart(result.curves, look))
    if width < 100 or not result.track:
        return [line for chart in charts for line in chart.lines(width, rows)]
    widths = [width * 3 // 5, width - width * 3 // 5]
    return beside([chart.lines(each - 1, rows) for chart, each in zip(charts, widths, strict=True)], widths)
