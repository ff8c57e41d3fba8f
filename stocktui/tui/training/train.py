"""Training one recipe, and its results."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from rich.console import Group, RenderableType

from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose
from stocktui.engine.training import form
from stocktui.engine.training.form import Field
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result, TrainingRun
from stocktui.errors import UsageError
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.widgets.sheet import beside, rendered

_FIRST = ("epochs", "window", "inputs", "target", "loss", "units")  # The settings most often changed.


class TrainPanel(TrainingPanel):
    intro = (
        "Press s to train.\nThe model is scored on the latest bars, which it never sees, "
        "beside the forecast that the price will not change."
    )

    def __init__(self) -> None:
        super().__init__()
        self.training: TrainingRun | None = None
        self._recipe: Recipe | None = None

    @property
    def recipe(self) -> Recipe:
        return self._recipe or self.app.state.engine.training.recipe()

    @property
    def blind(self) -> bool:
        """Whether a model of prices has just been trained that the price has outgrown."""
        results = self.training.results if self.training else ()
        return self.recipe.target == "price" and any(result.refusal for result in results)

    def choose_recipe(self, name: str) -> None:
        self._recipe = self.app.state.engine.training.recipe(name)

    def fields(self) -> Sequence[Field]:
        symbols, *others = super().fields()
        names = tuple(self.app.state.engine.training.recipes())
        settings = sorted(form.fields(self.recipe), key=lambda field: (*_FIRST, field.name).index(field.name))
        return [symbols, Field("recipe", self.recipe.name, "the model", names, False), *others, *settings]

    def change(self, name: str, text: str) -> None:
        if name == "recipe":
            self.choose_recipe(text)
        elif name in self.recipe.settings:
            self._recipe = form.edited(self.recipe, {name: text})
        else:
            super().change(name, text)

    def start(self) -> None:
        lab, recipe = self.app.state.engine.training, self.recipe
        self.training = None
        self.remove_class("-results")
        self.launch(lambda **callbacks: lab.train(self.sources(), recipe, **callbacks), self._trained)

    def use(self) -> list[str]:
        """What to tell the user."""
        if not self.training or not self.training.results:
            raise UsageError("train a model first: press s")
        told = []
        for result in self.training.results:
            self.app.state.engine.training.models.use(result.symbol.upper(), result.model)
            standing_in = " It cannot forecast from this price, so the default stands in." * bool(
                result.refusal
            )
            told.append(f"{result.symbol} now uses {result.model}.{standing_in}")
        self.app.state.engine.forecasts.refresh([result.symbol.upper() for result in self.training.results])
        return told

    def records(self) -> list[dict[str, Any]]:
        return [
            asdict(score)
            for result in (self.training.results if self.training else ())
            for score in result.scores
        ]

    def _trained(self, training: TrainingRun) -> None:
        self.training = training
        problems = [
            failure.message
            if failure.message.startswith(failure.subject)
            else f"{failure.subject}: {failure.message}"
            for failure in training.failures
        ]
        if not training.results:
            self.sheet.show("\n".join(problems))
            return
        self.sheet.show(
            partial(
                _draw,
                training.results,
                list(dict.fromkeys(filter(None, [training.tally, *problems, *self.notes]))),
            )
        )
        self.show_results()


def _draw(results: Sequence[Result], notes: Sequence[str], width: int, height: int, look: Look) -> Lines:
    lines: Lines = []
    for result in results:
        # The verdict, the errors beside the baselines' and the charts fill the first screen.
        verdict = [*display.verdict_lines(result), *[(result.refusal or "", "warn")] * bool(result.refusal)]
        first = [score for score in result.scores if score.horizon == result.scores[0].horizon]
        head = rendered(Group(Prose(verdict, look), display.error_table(first, look)), width)
        rows = min(max(height - len(head) - 1 - 14 * (height > 36), 8), 24)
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
