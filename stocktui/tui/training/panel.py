"""What training and comparing share: a form, a run that can be cancelled, and a sheet of results."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from stocktui.api import arguments
from stocktui.api.rows import Rows
from stocktui.display import training as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, Span
from stocktui.engine.training.form import FormField
from stocktui.engine.training.results import Progress
from stocktui.errors import Cancelled, UsageError
from stocktui.tui.state import StateGetter
from stocktui.tui.training.form import Form
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.sheet import Sheet, rendered
from stocktui.tui.worker import SerialWorker

T = TypeVar("T", bound=Rows[Any])
_SOURCES = {
    "symbols": "symbols or price files, separated by commas",
    "from": "the first day, as 2015-01-01; empty for all",
    "until": "the last day; empty for the latest",
    "headlines": "a CSV file of headlines; empty for the archive",
}
_YEARS = 8  # Of history by default: enough to learn from, and quick.


class TrainingPanel(Vertical, Generic[T]):
    """A form beside the progress, and then the results, of the run that it sets up."""

    class Progressed(Message):
        """A run has started, moved on or ended."""

    state = StateGetter()

    def __init__(self) -> None:
        super().__init__()
        self.form, self.sheet = Form(self.fields, self.change, self.prepare), Sheet()
        self.progress: Progress | None = None
        self.results: T | None = None
        self.sources_run = ""  # The symbols or files of the last run, while its results are there.
        self._has_run = False  # The sheet shows a run, or how it ended.
        self._texts: dict[str, str] = {}
        self._foot = Text(self._footing)
        self.form.moved = self._foot.redraw
        self._worker = SerialWorker(self, "training")
        self._stop = threading.Event()
        self._shown: Progress | None = None

    @property
    def running(self) -> bool:
        return self._worker.busy

    @property
    def stopping(self) -> bool:
        return self.running and self._stop.is_set()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.form, self.sheet)
        yield self._foot

    def on_mount(self) -> None:
        self._ticker = self.set_interval(0.1, self._show_progress, pause=True)
        self.show_intro()

    def intro(self) -> list[Span]:
        """What the sheet says before a run."""
        raise NotImplementedError

    def show_intro(self) -> None:
        if not self._has_run:
            self.sheet.show(lambda width, _, look: rendered(Prose(self.intro(), look), width))

    def prepare(self) -> None:
        """Called when the form has changed, to get ready for its run."""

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
        names = filter(None, map(str.strip, self.symbols.split(",")))
        words = [word for name in names for word in ([name] if "/" in name else name.split())]
        start, end = arguments.days(self._text("from") or None, self._text("until") or None, "from until")
        headlines = arguments.optional_file(self.state.session, self._text("headlines") or None)
        if not words:
            raise UsageError("name at least one symbol or file")
        if headlines and not headlines.is_file():
            raise UsageError(f"{headlines}: no such file")
        return words, {"start": start, "end": end, "headlines": headlines}

    def follow_selection(self) -> None:
        """Sets the form to the selected symbol, and drops any results that are of another."""
        self._texts.pop("symbols", None)
        if self.sources_run != (self.state.symbol or ""):
            self.clear()
            self.show_intro()

    def clear(self) -> None:
        """Drops the last run's results, and brings the form back."""
        self.results, self.sources_run, self._has_run = None, "", False
        self.show_form()

    def show_form(self) -> None:
        self.remove_class("-results")
        if self.display:
            self.screen.set_focus(self.form)

    @property
    def symbols(self) -> str:
        """The symbols and files in the form, as typed."""
        return self._text("symbols")

    @property
    def names_file(self) -> bool:
        """Whether the form has a file of the user's among its sources."""
        sources, options = self.sources()
        return options["headlines"] is not None or any(map(arguments.is_file, sources))

    def launch(self, use_case: Callable[..., T], done: Callable[[T], None]) -> None:
        """Runs `train` or `compare` on the form's sources."""
        if self.running:
            return
        sources, options = self.sources()
        symbols = self.symbols
        self.clear()
        self._stop.clear()
        self.sources_run, self._has_run = symbols, True
        self.progress = Progress("loading", symbols)

        def run() -> T | str:
            try:
                return use_case(*sources, **options, progress=self._report, cancelled=self._stop.is_set)
            except Cancelled as cancel:
                return f"Cancelled. {str(cancel) or 'Nothing was saved'}."

        def ended(result: T | str) -> None:
            self._ticker.pause()
            self.progress = None
            if isinstance(result, str):
                self.sources_run = ""
                self.sheet.show(result)
            else:
                self.results = result
                done(result)
            self._show_progress()
            if self.app.current_mode != "train":
                self.state.tell("Training has ended. Press 5 to see it.")

        self._worker.run(run, ended, ended)
        self._ticker.resume()
        self._show_progress()

    def cancel(self) -> None:
        """Stops a run or else, on a narrow screen, brings the form back."""
        self._stop.set()
        if not self.running:
            self.show_form()

    def scores(self) -> T | None:
        """The rows to export."""
        return self.results

    def show_results(self, draw: Callable[[int, int, Look], Lines]) -> None:
        self.sheet.show(draw)
        self.add_class("-results")
        self.sheet.action_first()
        if self.display:
            self.screen.set_focus(self.sheet)

    def draw_progress(self, progress: Progress) -> None:
        curves = progress.curves
        if curves.train:
            self.sheet.show(lambda width, height, look: display.loss_chart(curves, look).lines(width, height))
        elif progress.done == 0:
            self.sheet.show(f"{display.progress_line(progress)}…")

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
            "symbols": self.sources_run or state.symbol or "",
            "from": f"{state.session.now().year - _YEARS}-01-01",
        }
        return self._texts.get(name, defaults.get(name, ""))
