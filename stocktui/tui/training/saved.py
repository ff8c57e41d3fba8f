"""The user's saved models."""

from functools import partial

import msgspec
from rich.console import Group
from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.api import models
from stocktui.api.models import ModelChoice, ModelRow, ModelsApi
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Lines, Prose
from stocktui.engine.forecast.score_rows import Score
from stocktui.errors import UsageError
from stocktui.tui.state import StateGetter
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.widgets.sheet import Sheet, rendered


class SavedModelsPanel(Vertical):
    """A list of the saved models, above the settings and scores of the one under the cursor."""

    state = StateGetter()

    def __init__(self) -> None:
        super().__init__()
        left = Column.left
        columns = [left("Model", True), left("Used by", True), left("Cut-off"), left("Trained"), left("Bars")]
        self.rows, self.sheet = CursorTable[ModelRow](columns, _cells, lambda row: row.name), Sheet()
        self.rows.empty = ("No saved models. Press v twice to go to Train, then s.", "muted")
        self.rows.moved = self._describe

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.sheet

    def use(self) -> Rows[ModelChoice]:
        """Uses the model under the cursor for its symbols, or stops using it if it is in use."""
        row, api = self.rows.current, ModelsApi(self.state.session)
        if row is None:
            raise UsageError("there are no saved models")
        return api.models_unuse(*row.used_by.split()) if row.used_by else api.models_use(row.name)

    def scores(self) -> Rows[Score] | None:
        return models.model_scores(self.state.session, self.rows.current.name) if self.rows.current else None

    def _describe(self) -> None:
        row = self.rows.current
        self.sheet.show(partial(_draw, self.state.session, row.name) if row else "")

    def show(self, rows: Rows[ModelRow]) -> None:
        self.rows.styles.height = min(len(rows), 8) + 2
        self.rows.show(rows)
        self._describe()


def _cells(row: ModelRow) -> list[Cell]:
    trained = (f"{row.trained} old", "warn") if row.old else (str(row.trained or ""), "muted")
    return [row.name, (row.used_by, "forecast"), row.cutoff[:10], trained, (row.interval, "muted")]


def _draw(session: Session, name: str, width: int, height: int, look: Look) -> Lines:
    model = models.model_details(session, name)
    symbols = ", ".join(model.symbols.split()[:20])
    fields = msgspec.structs.asdict(model)
    about: list[Cell] = [
        f"Trained on {symbols}, from {model.first_bar[:10]} to {model.cutoff[:10]}",
        (" ".join(f"{setting}={fields[setting]}" for setting in models.SETTINGS if fields[setting]), "muted"),
    ]
    scores = models.model_scores(session, name)[:60]
    return rendered(Group(Prose(about, look), "", display.error_table(scores, look)), width)
