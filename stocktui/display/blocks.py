"""Titled blocks of items that share a height, and scroll to the item under a cursor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Generic, TypeVar

from stocktui.display.tables import Cell, Span, fit, ruled, spans, width_of, wrap

T = TypeVar("T")


@dataclass(frozen=True)
class ItemLine(Generic[T]):
    """A label, and then items that the cursor can rest on."""

    label: Cell = ""
    items: Sequence[tuple[T, Cell]] = ()

    def has(self, cursor: T | None) -> bool:
        return any(item is cursor for item, _ in self.items)

    def wrapped(self, width: int, most: int | None = None) -> "list[ItemLine[T]]":
        """As many lines as its items need, with the label on the first. The last of `most` takes the rest."""
        lines: list[ItemLine[T]] = []
        left = list(self.items)
        while not lines or left:
            count = len(left) if len(lines) + 1 == most else self._fitting(left, width)
            label = " " * width_of(self.label) if lines else self.label
            lines.append(replace(self, label=label, items=left[:count]))
            left = left[count:]
        return lines

    def drawn(self, width: int, cursor: T | None) -> list[Span]:
        """The items that fit, from far enough along to show the cursor's, and how many others there are."""
        shown, more = self.items, ""
        if self._fitting(shown, width) < len(shown):
            room = width - len(f" +{len(shown)} more")
            while not any(item is cursor for item, _ in shown[: self._fitting(shown, room)]) and self.has(
                cursor
            ):
                shown = shown[1:]
            shown = shown[: self._fitting(shown, room)]
            more = f" +{len(self.items) - len(shown)} more"
        line = [(" ", "text"), *spans(self.label)] if self.label or not shown else []
        for number, (item, cell) in enumerate(shown):
            line += [(" " * bool(number), "text"), ("▸" if item is cursor else " ", "forecast"), *spans(cell)]
        return [*line, (more, "muted")]

    def _fitting(self, items: Sequence[tuple[T, Cell]], width: int) -> int:
        used = width_of(self.label) - (not self.label)
        for count, (_, cell) in enumerate(items):
            used += width_of(cell) + 2
            if used > width:
                return max(count, 1)
        return len(items)


@dataclass(frozen=True)
class Block(Generic[T]):
    """A title with lines beneath it. Its `spare` lines are shown only where nothing else wants the room."""

    title: Cell
    lines: Sequence[ItemLine[T]] = ()
    aside: Cell = ""  # At the other end of the title's rule.
    most: int | None = None  # Lines that it asks for while room is short.
    spare: Sequence[ItemLine[T]] = ()

    def wants(self, width: int) -> tuple[int, int, int]:
        """Its lines while room is short, with every item in view, and with the spare ones too."""
        whole = sum(len(line.wrapped(width)) for line in self.lines)
        return len(self.lines[: self.most]), whole, whole + len(self.spare)

    def within(self, width: int, height: int) -> list[ItemLine[T]]:
        """Its lines, wrapped as far as the height allows. There can be more than fit, unless none does."""
        lines: list[ItemLine[T]] = []
        for place, line in enumerate(self.lines):
            after = len(self.lines) - place - 1
            lines += line.wrapped(width, max(height - len(lines) - after, 1))
        room = height - len(lines)
        return [*lines, *self.spare[: room if room > 1 else 0]] if height else []

    def heading(self, width: int, hidden: int = 0) -> list[Span]:
        more = [(f" {hidden} more ", "warn")] if hidden else []
        aside = [(" ", "text"), *spans(self.aside), (" ", "text")] if width_of(self.aside) else []
        fits = width_of(ruled(self.title, "", 0) + more + aside) <= width
        return ruled(self.title, more + aside if fits else more, width)


def stacked(
    blocks: Sequence[Block[T]], width: int, height: int, cursor: T | None
) -> tuple[list[list[Span]], list[T]]:
    """The blocks one above another, and the items that the cursor can reach in them."""
    heights, room = [0] * len(blocks), height - len(blocks)
    gap = False
    for stage, wanted in enumerate(zip(*(block.wants(width) for block in blocks), strict=True)):
        if stage == 2 and (gap := room >= len(blocks) + 4 * any(block.spare for block in blocks)):
            room -= len(blocks) - 1
        while room > 0 and (short := [at for at, want in enumerate(wanted) if heights[at] < want][:room]):
            room -= len(short)
            for at in short:
                heights[at] += 1
    drawn: list[list[Span]] = []
    items = []
    for block, rows in zip(blocks, heights, strict=True):
        lines = block.within(width, rows)
        top = max(next((at for at, line in enumerate(lines) if line.has(cursor)), 0) - rows + 1, 0)
        hidden = sum(len(line.items) for line in (*lines[:top], *lines[top + rows :]))
        drawn += [*([[]] if gap and drawn else []), block.heading(width, hidden)]
        drawn += [line.drawn(width, cursor) for line in lines[top : top + rows]]
        items += [item for line in lines for item, _ in line.items]
    return [fit(line, width) for line in drawn], items


def in_full(blocks: Sequence[Block[T]], width: int, spellings: Mapping[str, str]) -> list[list[Span]]:
    """The blocks with nothing cut off, as for a printed page, and without their spare lines."""

    def spelled(cell: Cell) -> list[Span]:
        found = spans(cell)
        for sign, words in spellings.items():
            found = [(text.replace(sign, words), tone) for text, tone in found]
        return found

    drawn: list[list[Span]] = []
    for block in blocks:
        drawn += [[], Block[T](spelled(block.title), aside=spelled(block.aside)).heading(width)]
        lines = (
            ItemLine(line.label, [(item, spelled(cell)) for item, cell in line.items]) for line in block.lines
        )
        for line in (part.drawn(width, None) for whole in lines for part in whole.wrapped(width)):
            first, *rest = wrap(line, width)
            drawn += [
                first,
                *([("    ", "text"), *more] for more in wrap([*chain(*rest)], width - 4) if more),
            ]
    return drawn
