"""A chart, drawn on a worker."""

from collections.abc import Callable

from rich.segment import Segment

from stocktui.display.look import Look
from stocktui.display.tables import wrap
from stocktui.tui.widgets.pane import Pane
from stocktui.tui.worker import SerialWorker

Drawing = Callable[[int, int, Look], list[list[Segment]]]
"""Lines for a width and a height. It runs on a worker, so it may read the store."""


class Picture(Pane):
    """A pane whose lines are drawn on a worker."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._drawing: Drawing | str = ""
        self._worker = SerialWorker(self, "chart")

    def show(self, drawing: Drawing | str) -> None:
        """Words stand in where there is nothing to draw."""
        self._drawing = drawing
        self.redraw()

    def redraw(self) -> None:
        drawing, (width, height), look = self._drawing, self.size, self.look
        if not width or not height:
            return
        if isinstance(drawing, str):
            self._say(drawing)
        else:
            self._worker.run(lambda: drawing(width, height, look), self._drawn, self._say)

    def _drawn(self, lines: list[list[Segment]]) -> None:
        if not isinstance(self._drawing, str):
            self.put(lines)

    def _say(self, words: str) -> None:
        width, height = self.size
        lines = [line for part in words.split("\n") for line in wrap((part, "muted"), min(width - 4, 72))]
        indent = (
            " " * max((width - max(sum(len(text) for text, _ in line) for line in lines)) // 2, 0),
            "text",
        )
        self.put([[]] * ((height - len(lines)) // 2) + [self.line([indent, *line], width) for line in lines])
