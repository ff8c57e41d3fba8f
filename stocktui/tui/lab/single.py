"""Training one recipe, and its results."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from rich.console import Group

from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Prose
from stocktui.engine.training import form
from stocktui.engine.training.form import Field
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Result, Training
from stocktui.errors import UsageError
from stocktui.tui.lab.bench import Bench
from stocktui.tui.widgets.sheet import Lines, beside, rendered

_FIRST = ("epochs", "window", "inputs", "target", "loss", "units")  # The settings most often changed.


class Single(Bench):
    intro = (
        "Press s to train.\nThe model is scored on the latest bars, which it never sees, "
        "beside the forecast that the price will not change."
    )

    def __init__(self) -> None:
        super().__init__()
        self.training: Training | None = None
        self._recipe: Recipe | None = None

    @property
    def recipe(self) -> Recipe:
        return self._recipe or self.app.desk.engine.lab.recipe()

    def choose_recipe(self, name: str) -> None:
        self._recipe = self.app.desk.engine.lab.recipe(name)

    def fields(self) -> Sequence[Field]:
        symbols, *others = super().fields()
        names = tuple(self.app.desk.engine.lab.recipes())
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
        lab, recipe = self.app.desk.engine.lab, self.recipe
        self.training = None
        self.remove_class("-results")
        self.launch(lambda **callbacks: lab.train(self.sources(), recipe, **callbacks), self._trained)

    def use(self) -> list[str]:
        """What to tell the user."""
        if not self.training or not self.training.results:
            raise UsageError("train a model first: press s")
        told = []
        for result in self.training.results:
            self.app.desk.engine.lab.models.use(result.symbol.upper(), result.model)
            told.append(
                f"{result.symbol} now uses {result.model}."
                + (f" But {result.refusal}" if result.refusal else "")
            )
        self.app.desk.engine.forecasts.refresh([result.symbol.upper() for result in self.training.results])
        return told

    def records(self) -> list[dict[str, Any]]:
        return [
            asdict(score)
            for result in (self.training.results if self.training else ())
            for score in result.scores
        ]

    def _trained(self, training: Training) -> None:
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
        self.sheet.show(partial(_draw, training.results, list(dict.fromkeys([*problems, *self.notes]))))
        self.show_results()


def _draw(results: Sequence[Result], notes: Sequence[str], width: int, height: int, look: Look) -> Lines:
    lines: Lines = []
    for result in results:
        head = rendered(display.summary(result, look), width)
        first = [score for score in result.scores if score.horizon == result.scores[0].horizon]
        errors = rendered(display.error_table(result.scores, look), width) if result.scores else []
        # The verdict, the charts and the errors at the shortest horizon fill the first screen.
        rows = min(max(height - len(head) - len(first) - 2 - 10 * (height > 36), 8), 24)
        charts, widths = [display.loss_chart(result.curves, look)], [width]
        if result.track:
            charts, widths = (
                [display.track_chart(result.track, look), *charts],
                [width * 3 // 5, width - width * 3 // 5],
            )
        lines += head + beside(
            [chart.lines(w - 1, rows) for chart, w in zip(charts, widths, strict=True)], widths
        )
        lines += errors
        if result.scores:
            tables = (
                display.direction_table(result.scores, look),
                display.confusion_table(result.scores[0], look),
            )
            lines += rendered(Group("", tables[0], "", tables[1], ""), width)
    return lines + rendered(Prose([(note, "warn") for note in notes], look), width)
