"""The widget that the others are made of: lines of toned text, of which only the changed ones are sent."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from stocktui.display.look import Look
from stocktui.display.tables import Cell, fit, segments, wrap
from stocktui.tui.state import StateGetter


class Pane(Widget):
    """A widget that paints whole lines, and repaints only those that changed."""

    state = StateGetter()

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painted: list[list[Segment]] = []
        self._base = 0, Style()

    @property
    def look(self) -> Look:
        return self.state.look

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        raise NotImplementedError

    def redraw(self) -> None:
        if self.is_attached and self.size.area:
            self.put(self.paint(*self.size))

    def put(self, lines: list[list[Segment]]) -> None:
        before, self._painted = self._painted, lines
        changed = [y for y, (old, new) in enumerate(zip_longest(before, lines)) if old != new]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def line(self, cell: Cell, width: int) -> list[Segment]:
        return segments(fit(cell, width), self.look)

    def on_resize(self) -> None:
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.size.width, self.rich_style  # Each takes longer to get than a line does to render.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, style = self._base
        line = self._painted[y] if y < len(self._painted) else []
        return Strip(line).adjust_cell_length(width, style).apply_style(style)


class Text(Pane):
    """Lines that `source` gives for a width. With `wraps`, long ones run on and the height follows."""

    def __init__(
        self, source: Callable[[int], Sequence[Cell]], id: str | None = None, wraps: bool = False
    ) -> None:
        super().__init__(id)
        self._source = source
        self._wraps = wraps

    def redraw(self) -> None:
        if self.is_attached and self.size.width:
            lines = self.paint(*self.size)
            if self._wraps and len(lines) != len(self._painted):
                self.styles.height = len(lines)
            self.put(lines)

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        lines = self._source(width)
        if self._wraps:
            lines = [part for line in lines for part in wrap(line, width)] or [""]
        return [self.line(line, width) for line in lines]
