"""Backtesting a rule or a saved model, and its results."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from stocktui.api import arguments, backtests, lists
from stocktui.api.backtests import BacktestRows, BacktestsApi
from stocktui.api.models import ModelsApi
from stocktui.display import backtest as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose, Span
from stocktui.engine.analysis.backtest import SURVIVORS, USUAL_COST
from stocktui.engine.forecast.result import DEFAULT
from stocktui.engine.training.form import FormField
from stocktui.tui.training.panel import TrainingPanel
from stocktui.tui.widgets.sheet import rendered

_NONE = "none"  # Among the choices of a list or a model.
_SHOWN_TRADES = 200
_FIELDS = {
    "list": ("", "a list to test, in place of the symbols"),
    "rule": ("close > sma(200)", "hold while this is true"),
    "exit": ("", "if given, hold from the rule until this is true"),
    "model": ("", "in place of the rule, hold while this model calls a rise"),
    "cost": (str(USUAL_COST), "per cent of each purchase and sale"),
}


class BacktestPanel(TrainingPanel[BacktestRows[Any]]):
    """The form and the results of `backtest`."""

    def __init__(self) -> None:
        super().__init__()
        self.form.expressions = ("rule", "exit")
        self._own = {name: default for name, (default, _) in _FIELDS.items()}
        self._choices: dict[str, tuple[str, ...]] = {}

    def read_choices(self) -> None:
        """Reads the names of the lists and the models, and drops a choice that has gone. For a worker."""
        session = self.state.session
        self._choices = {
            "list": (_NONE, *(each.name for part in lists.lists_to_open(session) for each in part)),
            "model": (_NONE, *(row.name for row in ModelsApi(session).models()), DEFAULT),
        }
        self._own |= {name: "" for name, choices in self._choices.items() if self._own[name] not in choices}

    def fields(self) -> Sequence[FormField]:
        symbols, start, end = (field for field in super().fields() if field.name != "headlines")
        own = {
            name: FormField(name, self._own[name], help, self._choices.get(name, ()), False)
            for name, (_, help) in _FIELDS.items()
        }
        unused = [
            *(["symbols"] if self._own["list"] else []),
            *(["rule", "exit"] if self._own["model"] else []),
        ]
        fields = [symbols, own["list"], own["rule"], own["exit"], own["model"], start, end, own["cost"]]
        return [field for field in fields if field.name not in unused]

    def change(self, name: str, text: str) -> None:
        if name not in _FIELDS:
            super().change(name, text)
        elif name == "cost":
            self._own[name] = f"{backtests.typed_cost(text):g}"
        elif name == "rule" or (name == "exit" and text):
            self._own[name] = backtests.checked_rule(text).text
        else:
            self._own[name] = "" if text == _NONE else text

    @property
    def names_file(self) -> bool:
        return not self._own["list"] and any(map(arguments.is_file, self.symbols.split(",")))

    def intro(self) -> list[Span]:
        return [
            ("Would a rule, or a saved model's calls, have made money?", "text"),
            (" ", "text"),
            ("Press s to test it.", "text"),
            ("A close's signal fills at the next open, after costs, with dividends where known.", "muted"),
        ]

    def start(self) -> None:
        own, (start, end) = self._own, arguments.days(self._text("from") or None, self._text("until") or None)
        sources = [] if own["list"] else self.sources()[0]
        signals = (
            {"model": own["model"]} if own["model"] else {"rule": own["rule"], "exit": own["exit"] or None}
        )
        options: dict[str, Any] = {
            "list": own["list"] or None,
            "start": start,
            "end": end,
            "cost": float(own["cost"]),
            **signals,
        }
        self.results, self._has_run = None, True
        self._stop.clear()
        self.sheet.show("Testing…")
        api = BacktestsApi(self.state.session)
        leaving = f"until {own['exit']}" if own["exit"] else ""
        title = f"The calls of {own['model']}" if own["model"] else f"{own['rule']} {leaving}".strip()
        self._worker.run(partial(api.backtest, *sources, **options), partial(self._show, title), self._failed)
        self.post_message(self.Progressed())

    def _show(self, title: str, tested: BacktestRows[Any]) -> None:
        if self._stop.is_set() or not tested:
            self._failed(
                "\n".join(map(str, tested.failures[:5]))
                or ("Cancelled." if tested else "That list is empty.")
            )
            return
        self.results = tested
        self.show_results(partial(_draw, title, tested))
        self.post_message(self.Progressed())

    def _failed(self, cause: str) -> None:
        self.sheet.show(cause)
        self.post_message(self.Progressed())


def _draw(title: str, tested: BacktestRows[Any], width: int, height: int, look: Look) -> Lines:
    told = [*map(str, tested.failures[:5]), *(note for note in tested.notes if note != SURVIVORS)]
    notes = rendered(Prose([*((note, "text") for note in told), (SURVIVORS, "muted")], look), width)
    named = rendered(Prose([(title, "forecast")], look), width)
    if len(tested) > 1:
        return [*named, *notes, [], *rendered(display.summary_table(tested, look), width)]
    (row,), (test,) = tested, tested.tests
    head = named + rendered(Prose(display.headline(row), look), width)
    # The figures, the charts and the notes fill the first screen, and a tall one has trades too.
    rows = min(max(height - len(head) - len(notes) - 1, 10), 24)
    trades = display.trades_table(test.trades()[::-1][:_SHOWN_TRADES], look)
    return [*head, *rendered(display.charts(test, look, rows), width), *notes, [], *rendered(trades, width)]
