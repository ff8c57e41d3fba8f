"""Training a grid of recipes, and its leaderboard."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

from rich.console import Group

from stocktui.api import arguments, models
from stocktui.api.comparison import CompareRows, ComparisonApi, grid
from stocktui.display import numbers
from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose, Span
from stocktui.engine.training.form import FormField
from stocktui.engine.training.leaderboard import MEASURES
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


class ComparePanel(TrainingPanel[CompareRows]):
    """The form and the leaderboard of `compare`."""

    def __init__(self) -> None:
        super().__init__()
        self.order = "mape"
        self._axes = {name: default for name, (default, _) in _AXES.items()}

    def fields(self) -> Sequence[FormField]:
        symbols, *others = super().fields()
        recipes = tuple(models.known_recipes(self.state.session))
        axes = [
            FormField(name, self._axes[name], help, recipes if name == "recipes" else (), True)
            for name, (_, help) in _AXES.items()
        ]
        return [symbols, *axes, *others]

    def change(self, name: str, text: str) -> None:
        if name in _AXES:
            grid(self.state.session, **_arguments(self._axes | {name: text}))
            self._axes[name] = text
        else:
            super().change(name, text)

    def intro(self) -> list[Span]:
        kept = "Finished fits are kept, so a second run does only the rest."
        return [("Press s to fit every combination.", "text"), (kept, "muted")]

    def start(self) -> None:
        self.launch(
            partial(ComparisonApi(self.state.session).compare, **_arguments(self._axes), span="headlines"),
            self._show,
        )

    def sort_by(self, order: str) -> None:
        self.order = order
        if self.results is not None:
            self._show(self.results)

    def _show(self, compared: CompareRows) -> None:
        self.show_results(partial(_draw, compared, self.order))


def _arguments(axes: dict[str, str]) -> dict[str, Any]:
    """The form's texts as the keywords of `compare`."""
    inputs = [each.split("+") for each in arguments.words(axes["inputs"])]
    return axes | {"inputs": inputs, "epochs": axes["epochs"].strip() or None}


def _draw(compared: CompareRows, order: str, width: int, height: int, look: Look) -> Lines:
    comparison = compared.comparison
    standings = comparison.leaderboard(order)
    head = f"{numbers.count(len(comparison.entries), 'fit')}, by {order}"
    head += "; cancelled, and s does the rest" if comparison.cancelled else ""
    wanted = [order, "mape", "accuracy", *(("rmse", "pinball", "coverage80") if width > 110 else ())]
    measures = [name for name in dict.fromkeys(wanted) if name in MEASURES][: 5 if width > 110 else 2]
    problems = [*map(str, compared.failures), *compared.notes]
    table = display.leaderboard_table(standings, look, measures)
    lines = rendered(
        Group(Prose([head], look), table, Prose([(each, "warn") for each in problems], look), ""), width
    )
    chart = display.window_chart(standings, look) if standings else None
    return lines + (chart.lines(width, min(max(height - len(lines), 9), 24)) if chart else [])
