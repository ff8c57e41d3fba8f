"""What training and comparing share: a form, a run that can be cancelled, and a sheet of results."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from stocktui.api import arguments
from stocktui.display import training as display
from stocktui.display.tables import Cell
from stocktui.engine.training.form import FormField
from stocktui.engine.training.results import Progress
from stocktui.errors import Cancelled, UsageError
from stocktui.tui.state import StateGetter
from stocktui.tui.training.form import Form
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet
from stocktui.tui.worker import SerialWorker

T = TypeVar("T")
_SOURCES = {
    "symbols": "symbols or price files, separated by commas",
    "from": "the first day, as 2015-01-01; empty for all",
    "until": "the last day; empty for the latest",
    "headlines": "a CSV file of headlines; empty for the archive",
}
_YEARS = 8  # Of history by default: enough to learn from, and quick.


class TrainingPanel(Vertical):
    """A form beside the progress, and then the results, of the run that it sets up."""

    class Progressed(Message):
        """A run has started, moved on or ended."""

    state = StateGetter()
    intro = ""

    def __init__(self) -> None:
        super().__init__()
        self.form, self.sheet = Form(self.fields, self.change), Sheet()
        self.progress: Progress | None = None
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

    def fields(self) -> Sequence[FormField]:
        return [FormField(name, self._text(name), help, (), False) for name, help in _SOURCES.items()]

    def change(self, name: str, text: str) -> None:
        before, self._texts = self._texts, self._texts | {name: text}
        try:
            self.sources()
        except UsageError:
            self._texts = before
            raise

    def sources(self) -> tuple[list[str], dict[str, Any]]:
        """The symbols and files in the form, and its keywords for `train` or `compare`."""
        names = filter(None, map(str.strip, self._text("symbols").split(",")))
        words = [word for name in names for word in ([name] if "/" in name else name.split())]
        start, end = arguments.days(self._text("from") or None, self._text("until") or None, "from until")
        headlines = arguments.optional_file(self.state.session, self._text("headlines") or None)
        if not words:
            raise UsageError("name at least one symbol or file")
        if headlines and not headlines.is_file():
            raise UsageError(f"{headlines}: no such file")
        return words, {"start": start, "end": end, "headlines": headlines}

    def follow_selection(self) -> None:
        self._texts.pop("symbols", None)

    def launch(self, use_case: Callable[..., T], done: Callable[[T], None]) -> None:
        """Runs `train` or `compare` on the form's sources."""
        if self.running:
            return
        self._stop.clear()
        self.progress = Progress("loading", self._text("symbols"))

        def run() -> T | None:
            sources, options = self.sources()
            try:
                return use_case(*sources, **options, progress=self._report, cancelled=self._stop.is_set)
            except Cancelled:
                return None

        def ended(result: T | None, words: str = "Cancelled. Nothing was saved.") -> None:
            self._ticker.pause()
            self.progress = None
            if result is None:
                self.set_class(False, "-results")
                self.sheet.show(words)
            else:
                done(result)
            self._show_progress()
            if not self.screen.is_active:
                self.state.tell("Training has ended. Press 5 to see it.")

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

    def on_cursor_table_moved(self) -> None:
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
        self.state.activity = f"training {progress.share:.0%}" if progress else ""
        self._foot.redraw()
        self.post_message(self.Progressed())

    def _footing(self, width: int) -> list[Cell]:
        if progress := self.progress:
            filled = round(16 * progress.share)
            bar = [(" " + "━" * filled, "forecast"), ("─" * (16 - filled) + " ", "faint")]
            return [[*bar, (display.progress_line(progress), "text")]]
        field = self.form.current
        return [
            (f" {field.name}: {field.help}. Enter edits it.", "muted")
            if field and self.form.has_focus
            else ""
        ]

    def _text(self, name: str) -> str:
        state = self.state
        defaults = {
            "symbols": state.symbol or "",
            "from": f"{state.session.now().year - _YEARS}-01-01",
        }
        return self._texts.get(name, defaults.get(name, ""))
