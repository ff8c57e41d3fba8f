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
from stocktui.display.tables import Lines, Prose
from stocktui.engine.training.form import FormField
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result
from stocktui.errors import UsageError
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.widgets.sheet import beside, rendered

_FIRST = ("epochs", "window", "inputs", "target", "loss", "units")  # The settings most often changed.


class TrainPanel(TrainingPanel):
    """The form and the results of `train`."""

    intro = (
        "Press s to train.\nThe model is scored on the latest bars, which it never sees, "
        "beside the forecast that the price will not change."
    )

    def __init__(self) -> None:
        super().__init__()
        self.trained: TrainRows[Any] | None = None
        self._recipe: Recipe | None = None

    @property
    def recipe(self) -> Recipe:
        return self._recipe or models.recipe(self.state.session)

    @property
    def outgrown(self) -> bool:
        """Whether a model of prices has just been trained that the price has outgrown."""
        results = () if self.trained is None else self.trained.results
        return self.recipe.target == "price" and any(result.refusal for result in results)

    def choose_recipe(self, name: str) -> None:
        self._recipe = models.recipe(self.state.session, name)

    def fields(self) -> Sequence[FormField]:
        symbols, *others = super().fields()
        names = tuple(models.known_recipes(self.state.session))
        settings = sorted(
            models.recipe_form(self.recipe), key=lambda field: (*_FIRST, field.name).index(field.name)
        )
        return [symbols, FormField("recipe", self.recipe.name, "the model", names, False), *others, *settings]

    def change(self, name: str, text: str) -> None:
        if name == "recipe":
            self.choose_recipe(text)
        elif name in self.recipe.settings:
            self._recipe = models.recipe(
                self.state.session, self.recipe.name, self.recipe.settings | {name: text}
            )
        else:
            super().change(name, text)

    def clear(self) -> None:
        super().clear()
        self.trained = None

    def start(self) -> None:
        recipe = self.recipe
        self.launch(
            partial(TrainingApi(self.state.session).train, recipe=recipe.name, **recipe.settings), self._show
        )

    def use(self) -> Rows[ModelChoice]:
        """Uses each new model for its symbol."""
        if self.trained is None or not self.trained.results:
            raise UsageError("train a model first: press s")
        return training.use_results(self.state.session, self.trained.results)

    def scores(self) -> Rows[Any] | None:
        return self.trained

    def _show(self, trained: TrainRows[Any]) -> None:
        self.trained = trained
        problems = [str(failure) for failure in trained.failures]
        if not trained.results:
            self.sheet.show("\n".join(problems))
            return
        refusals = {result.refusal for result in trained.results}  # These are drawn beside the verdicts.
        notes = [note for note in trained.notes if note not in refusals]
        self.sheet.show(partial(_draw, trained.results, problems + notes))
        self.show_results()


def _draw(results: Sequence[Result], notes: Sequence[str], width: int, height: int, look: Look) -> Lines:
    lines: Lines = []
    for result in results:
        # The verdict, the errors beside the baselines' and the charts fill the first screen.
        verdict = [*display.verdict_lines(result), *([(result.refusal, "warn")] if result.refusal else [])]
        first = [score for score in result.scores if score.horizon == result.scores[0].horizon]
        head = rendered(Group(Prose(verdict, look), display.error_table(first, look)), width)
        rows = min(max(height - len(head) - 1 - (14 if height > 36 else 0), 8), 24)
        lines += head + _charts(result, width, rows, look)
        rest: list[RenderableType] = [Prose(display.detail_lines(result), look), ""]
        if result.scores:
            rest += [display.error_table(result.scores[len(first) :], look)]
            rest += [
                display.direction_table(result.scores, look),
                "",
                display.confusion_table(first[0], look),
                "",
            ]
        lines += rendered(Group(*rest), width)
    return lines + rendered(Prose([(note, "warn") for note in notes], look), width)


def _charts(result: Result, width: int, rows: int, look: Look) -> Lines:
    charts = [display.track_chart(result.track, look, last=max(width // 2, 40))] if result.track else []
    charts.append(display.loss_chart(result.curves, look))
    if width < 100 or not result.track:
        return [line for chart in charts for line in chart.lines(width, rows)]
    widths = [width * 3 // 5, width - width * 3 // 5]
    return beside([chart.lines(each - 1, rows) for chart, each in zip(charts, widths, strict=True)], widths)
