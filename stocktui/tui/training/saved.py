"""The user's saved models."""

from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Group
from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Lines, Prose
from stocktui.engine.forecast.saved_models import ModelCard
from stocktui.engine.forecast.scores import Score
from stocktui.engine.training import form
from stocktui.errors import UsageError
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.widgets.sheet import Sheet, rendered
from stocktui.tui.worker import SerialWorker

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui


class SavedModelsPanel(Vertical):
    app: "Stocktui"

    def __init__(self) -> None:
        super().__init__()
        left = Column.left
        columns = [left("Model", True), left("Used by", True), left("Cut-off"), left("Trained"), left("Bars")]
        self.rows, self.sheet = CursorTable[ModelCard](columns, self._cells, lambda card: card.name), Sheet()
        self.rows.empty = ("No saved models. Press v to go to Train, then s.", "muted")
        self._chosen: dict[str, str] = {}
        self._worker = SerialWorker(self, "models")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.sheet

    def reload(self) -> None:
        engine = self.app.state.engine
        self._worker.run(
            lambda: (engine.training.models.cards(), engine.training.models.chosen()), self._show
        )

    def use(self) -> list[str]:
        """Or stops using it, if it is in use."""
        card, engine = self.rows.current, self.app.state.engine
        if card is None:
            raise UsageError("there are no saved models")
        users = [symbol for symbol, name in self._chosen.items() if name == card.name]
        symbols = users or [symbol.upper() for symbol in card.symbols]
        for symbol in symbols:
            if users:
                engine.training.models.stop_using(symbol)
            else:
                engine.training.models.use(symbol, card.name)
        engine.forecasts.refresh(symbols)
        return [f"{', '.join(symbols[:8])}: now {'the default model' if users else card.name}."]

    def records(self) -> list[dict[str, Any]]:
        return list(self.rows.current.scores) if self.rows.current else []

    def on_rows_moved(self) -> None:
        self.sheet.show(partial(_draw, self.rows.current) if self.rows.current else "")

    def _show(self, read: tuple[list[ModelCard], dict[str, str]]) -> None:
        cards, self._chosen = read
        self.rows.styles.height = min(len(cards), 8) + 2
        self.rows.show(cards)
        self.on_rows_moved()

    def _cells(self, card: ModelCard) -> list[Cell]:
        old = card.is_old(self.app.state.engine.context.now())
        return [
            card.name,
            (" ".join(symbol for symbol, name in self._chosen.items() if name == card.name), "forecast"),
            card.last_bar[:10],
            (f"{card.trained:%Y-%m-%d}{' old' * old}" if card.trained else "", "warn" if old else "muted"),
            (card.interval, "muted"),
        ]


def _draw(card: ModelCard, width: int, height: int, look: Look) -> Lines:
    settings = card.recipe | {"inputs": card.inputs}
    about: list[Cell] = [
        f"Trained on {', '.join(card.symbols[:20])}, from {card.first_bar[:10]} to {card.last_bar[:10]}",
        (
            " ".join(f"{name}={text}" for name, value in settings.items() if (text := form.as_text(value))),
            "muted",
        ),
    ]
    scores = [Score(**row) for row in card.scores[:60]]
    return rendered(Group(Prose(about, look), "", display.error_table(scores, look)), width)
