"""Training a grid of recipes, and its leaderboard."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, get_args

from rich.console import Group

from stocktui.display import numbers
from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose
from stocktui.engine.training import form
from stocktui.engine.training.form import Field
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.leaderboard import MEASURES, Comparison
from stocktui.engine.training.recipes import Input
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.widgets.sheet import rendered

_AXES = {
    "recipes": ("sentiment-lstm", "the models"),
    "losses": ("", "any of mse, mae, mape, dmae, pinball; empty for each recipe's own"),
    "windows": ("10,30,60", "bars that a model looks back"),
    "inputs": ("", f"sets such as close,close+sentiment, of {', '.join(get_args(Input))}"),
    "seeds": ("0,1", "several show how much is luck"),
    "epochs": ("20", "for every recipe; empty for each one's own"),
}


class ComparePanel(TrainingPanel):
    intro = "Press s to fit every combination.\nFinished fits are kept, so a second run does only the rest."

    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.order = "mape"
        self._axes = {name: default for name, (default, _) in _AXES.items()}

    def fields(self) -> Sequence[Field]:
        symbols, *others = super().fields()
        recipes = tuple(self.app.state.engine.training.recipes())
        axes = [
            Field(name, self._axes[name], help, recipes if name == "recipes" else (), True)
            for name, (_, help) in _AXES.items()
        ]
        return [symbols, *axes, *others]

    def change(self, name: str, text: str) -> None:
        if name in _AXES:
            self._grid(self._axes | {name: text}).cells()
            self._axes[name] = text
        else:
            super().change(name, text)

    def start(self) -> None:
        lab = self.app.state.engine.training
        self.remove_class("-results")
        self.launch(
            lambda **callbacks: lab.compare(self.sources(), self._grid(self._axes), **callbacks),
            self._compared,
        )

    def sort_by(self, order: str) -> None:
        self.order = order
        if self.comparison:
            self._compared(self.comparison)

    def records(self) -> list[dict[str, Any]]:
        return [
            asdict(score) | {name: getattr(entry.recipe, name) for name in ("loss", "window", "seed")}
            for entry in (self.comparison.entries if self.comparison else ())
            for score in entry.scores
        ]

    def _grid(self, axes: dict[str, str]) -> Grid:
        lab = self.app.state.engine.training
        values = {name: text.replace(",", " ").split() for name, text in axes.items()}
        epochs = {"epochs": axes["epochs"]} if values["epochs"] else {}
        recipes = [form.edited(lab.recipe(name), epochs) for name in values["recipes"] or [lab.recipe().name]]
        inputs = [each.split("+") for each in values["inputs"]]
        return Grid(recipes, values["losses"], values["windows"], inputs, values["seeds"])

    def _compared(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.sheet.show(partial(_draw, comparison, self.order, list(dict.fromkeys(self.notes))))
        self.show_results()


def _draw(
    comparison: Comparison, order: str, notes: Sequence[str], width: int, height: int, look: Look
) -> Lines:
    standings = comparison.leaderboard(order)
    head = f"{numbers.count(len(comparison.entries), 'fit')}, by {order}"
    head += f"; {comparison.reused} from an earlier run" * bool(comparison.reused)
    head += "; cancelled, and s does the rest" * comparison.cancelled
    wanted = [order, "mape", "accuracy", *(("rmse", "pinball", "coverage80") if width > 110 else ())]
    measures = [name for name in dict.fromkeys(wanted) if name in MEASURES][: 5 if width > 110 else 2]
    problems = [*(f"{failure.subject}: {failure.message}" for failure in comparison.failures), *notes]
    table = display.leaderboard_table(standings, look, measures)
    lines = rendered(
        Group(Prose([head], look), table, Prose([(each, "warn") for each in problems], look), ""), width
    )
    chart = display.window_chart(standings, look) if standings else None
    return lines + (chart.lines(width, min(max(height - len(lines), 9), 24)) if chart else [])
