"""What training and comparing share: a form, a run that can be cancelled, and a sheet of results."""

import threading
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from stocktui.display import training as display
from stocktui.display.tables import Cell
from stocktui.engine.training.form import Field
from stocktui.engine.training.results import Progress
from stocktui.engine.training.sources import Sources
from stocktui.errors import Cancelled, UsageError
from stocktui.tui.training.form import Form
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet
from stocktui.tui.worker import SerialWorker

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui

_SOURCES = {
    "symbols": "symbols or price files, separated by commas",
    "from": "the first day, as 2015-01-01; empty for all",
    "until": "the last day; empty for the latest",
    "headlines": "a CSV file of headlines; empty for the archive",
}
_YEARS = 8  # Of history by default: enough to learn from, and quick.


class TrainingPanel(Vertical):
    app: "Stocktui"
    intro = ""

    def __init__(self) -> None:
        super().__init__()
        self.form, self.sheet = Form(self.fields, self.change), Sheet()
        self.progress: Progress | None = None
        self.notes: list[str] = []
        self._texts: dict[str, str] = {}
        self._foot = Text(self._footing)
        self._worker = SerialWorker(self, "training")
        self._stop = threading.Event()
        self._shown: Progress | None = None

    @property
    def running(self) -> bool:
        return self._worker.busy

    def compose(self) -> ComposeResult:
        yield Horizontal(self.form, self.sheet)
        yield self._foot

    def on_mount(self) -> None:
        self._ticker = self.set_interval(0.25, self._show_progress, pause=True)
        self.sheet.show(self.intro)

    def fields(self) -> Sequence[Field]:
        return [Field(name, self._text(name), help, (), False) for name, help in _SOURCES.items()]

    def change(self, name: str, text: str) -> None:
        before, self._texts = self._texts, self._texts | {name: text}
        try:
            self.sources()
        except UsageError:
            self._texts = before
            raise

    def sources(self) -> Sources:
        names = tuple(filter(None, map(str.strip, self._text("symbols").split(","))))
        names = tuple(word for name in names for word in ([name] if "/" in name else name.split()))
        headlines = Path(self._text("headlines")).expanduser() if self._text("headlines") else None
        if headlines and not headlines.is_file():
            raise UsageError(f"{headlines}: no such file")
        return Sources(
            tuple(str(Path(n).expanduser()) for n in names), self._day("from"), self._day("until"), headlines
        )

    def follow_selection(self) -> None:
        self._texts.pop("symbols", None)

    def launch(self, work: Callable[..., Any], done: Callable[[Any], None]) -> None:
        """`work` takes the engine's `progress`, `cancelled` and `note`."""
        if self.running:
            return
        self._stop.clear()
        self.notes, self.progress = [], Progress("loading", self._text("symbols"))

        def run() -> Any:
            try:
                return work(progress=self._report, cancelled=self._stop.is_set, note=self.notes.append)
            except Cancelled:
                return None

        def ended(result: Any, words: str = "Cancelled. Nothing was saved.") -> None:
            self._ticker.pause()
            self.progress = None
            if result is None:
                self.set_class(False, "-results")
                self.sheet.show(words)
            else:
                done(result)
            self._show_progress()
            if not self.screen.is_active:
                self.app.tell("Training has ended. Press 5 to see it.")

        self._worker.run(run, ended, lambda cause: ended(None, cause))
        self._ticker.resume()
        self._show_progress()

    def cancel(self) -> None:
        """Stops a run or else, on a narrow screen, brings the form back."""
        self._stop.set()
        if not self.running:
            self.remove_class("-results")
            self.form.focus()

    def show_results(self) -> None:
        self.add_class("-results")
        self.sheet.action_first()
        if self.display:
            self.sheet.focus()

    def draw_progress(self, progress: Progress) -> None:
        curves = progress.curves
        if curves.train:
            self.sheet.show(lambda width, height, look: display.loss_chart(curves, look).lines(width, height))
        elif progress.done == 0:
            self.sheet.show(f"{display.progress_line(progress)}…")

    def on_rows_moved(self) -> None:
        self._foot.redraw()

    def on_descendant_focus(self) -> None:
        self._foot.redraw()

    def _report(self, progress: Progress) -> None:
        self.progress = progress

    def _show_progress(self) -> None:
        progress = self.progress
        if progress and progress is not self._shown:
            self.draw_progress(progress)
        self._shown = progress
        self.app.state.activity = f"training {_share(progress):.0%}" if progress else ""
        self._foot.redraw()
        self.screen.restate()  # type: ignore[attr-defined]

    def _footing(self, width: int) -> list[Cell]:
        if progress := self.progress:
            filled = round(16 * _share(progress))
            bar = [(" " + "━" * filled, "forecast"), ("─" * (16 - filled) + " ", "faint")]
            return [[*bar, (display.progress_line(progress), "text")]]
        field = self.form.current
        return [
            (f" {field.name}: {field.help}. Enter edits it.", "muted")
            if field and self.form.has_focus
            else ""
        ]

    def _text(self, name: str) -> str:
        state = self.app.state
        defaults = {
            "symbols": state.symbol or "",
            "from": f"{state.engine.context.now().year - _YEARS}-01-01",
        }
        return self._texts.get(name, defaults.get(name, ""))

    def _day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self._text(name)) if self._text(name) else None
        except ValueError:
            raise UsageError(f"'{self._text(name)}' is not a day: write it like 2015-01-01") from None


def _share(progress: Progress) -> float:
    if progress.total > 1:
        return progress.done / progress.total
    return 1.0 if progress.stage in ("scoring", "done") else progress.epoch / max(progress.epochs, 1)
