"""Aligned columns. Many times quicker than Rich's tables, and a cell is never read as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.style import Style

from stocktui.display.look import Look

Span = tuple[str, str]
"""Text, and its tone."""
Cell = str | Span | list[Span]
Lines = list[list[Segment]]
T = TypeVar("T")
GAP = 2


@dataclass(frozen=True)
class Column:
    title: str
    right: bool = True
    elastic: bool = False  # It gives way, or takes up the slack, when the width is fixed.

    @classmethod
    def left(cls, title: str, elastic: bool = False) -> "Column":
        return cls(title, False, elastic)


def spans(cell: Cell) -> list[Span]:
    return [(cell, "text")] if isinstance(cell, str) else [cell] if isinstance(cell, tuple) else cell


def width_of(cell: Cell) -> int:
    return cell_len(cell) if isinstance(cell, str) else sum(cell_len(text) for text, _ in spans(cell))


def fit(cell: Cell, width: int, right: bool = False) -> list[Span]:
    """Padded to `width`, or cut to it with an ellipsis."""
    slack = width - width_of(cell)
    if slack >= 0:
        pad = (" " * slack, "text")
        return [pad, *spans(cell)] if right else [*spans(cell), pad]
    kept, room = [], width - 1
    for text, tone in spans(cell):
        kept.append((set_cell_size(text, max(min(cell_len(text), room), 0)), tone))
        room -= cell_len(text)
    return [*kept, ("…"[:width], "muted")]


def wrap(cell: Cell, width: int) -> list[list[Span]]:
    """Broken between words. A word longer than a line, such as a path, is broken where it must be."""
    lines: list[list[Span]] = [[]]
    room = width
    for text, tone in spans(cell):
        for word in re.findall(rf"\S{{1,{max(width, 1)}}} *| +", text):
            if cell_len(word.rstrip()) > room and lines[-1]:
                lines.append([])
                room = width
            lines[-1].append((word if cell_len(word) <= room else word.rstrip(), tone))
            room -= cell_len(word)
    return lines


def apart(left: Cell, right: Cell, width: int) -> list[Span]:
    """One at each end of a line. Where there is no room for both, `right` goes."""
    room = width - width_of(right)
    return [*fit(left, room), *spans(right)] if width_of(left) < room else fit(left, width)


def dotted(parts: Iterable[Cell]) -> list[Span]:
    """The parts in one line, with dots between them."""
    return [span for part in parts for span in ((" · ", "faint"), *spans(part))][1:]


def fitting(parts: Sequence[Cell], width: int) -> list[Span]:
    """As many of the first parts as fit whole, with dots between them."""
    count = len(parts)
    while count > 1 and width_of(dotted(parts[:count])) > width:
        count -= 1
    return dotted(parts[:count])


def ruled(title: Cell, aside: Cell, width: int) -> list[Span]:
    """A rule across the width, with a title near its start and `aside`, if that fits, at its end."""
    start = [("─ ", "faint"), *spans(title), (" ", "text")]
    end = spans(aside) if width_of(start) + width_of(aside) <= width else []
    return [*start, ("─" * (width - width_of(start + end)), "faint"), *end]


def track(low: float, high: float, at: float, length: int, tone: str) -> list[Span]:
    """A line with a dot where a value lies between two ends. Beyond one, the dot rests on it."""
    place = min(max(int((at - low) / (high - low or 1) * length), 0), length - 1)
    return [("─" * place, "faint"), ("●", tone), ("─" * (length - 1 - place), "faint")]


def spaced(parts: Iterable[RenderableType]) -> Group:
    """The parts one below another, with a blank line between them."""
    return Group(*[each for part in parts for each in ("", part)][1:])


def beside(parts: Sequence[Lines], widths: Sequence[int]) -> Lines:
    return [
        [
            segment
            for line, width in zip(row, widths, strict=True)
            for segment in Segment.adjust_line_length(line, width)
        ]
        for row in zip_longest(*parts, fillvalue=[])
    ]


def choices(names: Iterable[str], chosen: str) -> list[Span]:
    return [(f"[{name}]", "forecast") if name == chosen else (f" {name} ", "muted") for name in names]


def stepped(options: Sequence[T], chosen: T, by: int) -> T:
    """The option so many places on from the chosen one, stopping at either end."""
    return options[min(max(options.index(chosen) + by, 0), len(options) - 1)]


def row_spans(cells: Sequence[Cell], columns: Sequence[Column], widths: Sequence[int]) -> list[Span]:
    line: list[Span] = []
    for cell, column, width in zip(cells, columns, widths, strict=False):
        line += [(" " * GAP, "text"), *fit(cell, width, column.right)]
    return line[1:]


def segments(line: Sequence[Span], look: Look, base: Style | None = None) -> list[Segment]:
    return [
        Segment(look.spell(text), base + look.style(tone) if base else look.style(tone))
        for text, tone in line
        if text
    ]


@dataclass(frozen=True)
class Prose:
    """Lines of text, wrapped to the width."""

    lines: Sequence[Cell]
    look: Look = field(default_factory=Look)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for cell in self.lines:
            for line in wrap(cell, options.max_width):
                yield from segments(line, self.look)
                yield Segment.line()


@dataclass(frozen=True)
class Table:
    """Strings in `columns` are titles of right-aligned ones."""

    columns: Sequence[Column | str]
    rows: Sequence[Sequence[Cell]]
    look: Look = field(default_factory=Look)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        if not self.rows:
            return
        columns = [Column(column) if isinstance(column, str) else column for column in self.columns]
        rows: list[Sequence[Cell]] = [[(column.title, "muted") for column in columns], *self.rows]
        widths = [max(map(width_of, cells)) for cells in zip(*rows, strict=True)]
        for index, column in enumerate(columns):
            excess = sum(widths) + GAP * (len(widths) - 1) - options.max_width
            if column.elastic and excess > 0 and console.is_terminal:
                widths[index] = max(widths[index] - excess, min(widths[index], 8))
        while (
            options.no_wrap and len(widths) > 1 and sum(widths) + GAP * (len(widths) - 1) > options.max_width
        ):
            # Where lines would be cropped, whole figures go: a cut one would read as another number.
            last = max(
                (index for index, column in enumerate(columns) if column.right), default=len(widths) - 1
            )
            del columns[last], widths[last]
            rows = [[*cells[:last], *cells[last + 1 :]] for cells in rows]
        for cells in rows:
            line = row_spans(cells, columns, widths)
            yield from segments(line[: -1 if line[-1][0].isspace() else None], self.look)
            yield Segment.line()
