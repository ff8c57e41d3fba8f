"""A table with a cursor. Only the rows in view are formatted, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual import events

from stocktui.display.tables import GAP, Cell, Column, fit, row_spans, segments, width_of, wrap
from stocktui.tui import keys
from stocktui.tui.widgets.pane import Pane

T = TypeVar("T")


class CursorTable(Pane, Generic[T], can_focus=True):
    """A table of items, without the columns that are blank.

    Columns that do not fit go from the end, or in the order of `expendable`.
    """

    BINDINGS = [*keys.LIST]
    span = 1  # Lines to a row. With more, `cells` gives one line's after another.
    least_elastic = 12  # Other columns are dropped before an elastic one gets narrower.

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[T], Sequence[Cell]],
        key: Callable[[T], Hashable] = lambda item: item,
        id: str | None = None,
    ) -> None:
        super().__init__(id)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.empty: Cell = ""  # Shown in place of no rows.
        self.opened: Callable[[], Any] = lambda: None  # On Enter.
        self.moved: Callable[[], Any] = lambda: None  # When the user has put the cursor on another row.
        self._cells, self._key = cells, key
        self._top = 0
        self._renewed = False  # The items have changed since the last paint.
        self.set_columns(columns)

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def is_focused(self) -> bool:
        """Unlike `has_focus`, this is true as soon as a key has given it the focus."""
        return self.screen.focused is self

    @property
    def in_view(self) -> Sequence[T]:
        return self.items[self._top : self._top + self._room()]

    def set_columns(self, columns: Sequence[Column], expendable: Sequence[int] | None = None) -> None:
        self._columns = columns
        self._expendable = expendable or range(len(columns) - 1, 0, -1)
        self._widths = [0] * len(columns)

    def show(self, items: Sequence[T], at: Hashable = None) -> None:
        """The cursor goes to the row with the key `at`, or else stays on its row."""
        if at is None and self.current is not None:
            at = self._key(self.current)
        self.items, self._renewed = items, True
        found = next((index for index, item in enumerate(items) if self._key(item) == at), self.cursor)
        self.cursor = max(min(found, len(items) - 1), 0)
        self.redraw()

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        if not self.items:
            return [self.line([(" ", "text"), *line], width) for line in wrap(self.empty, width - 2)]
        room = self._room()
        self._top = max(min(self._top, self.cursor, len(self.items) - room), self.cursor - room + 1, 0)
        count = len(self._columns)
        rows = [
            cells[first : first + count]
            for cells in map(self._cells, self.items[self._top : self._top + room])
            for first in range(0, count * self.span, count)
        ]
        scrolls = len(self.items) > room
        width -= scrolls
        self._measure(rows, width - 1)
        shown, widths = self._layout(self._widths, width - 1)
        columns = [self._columns[index] for index in shown]

        def line(cells: Sequence[Cell], pointer: str = " ", behind: Style | None = None) -> list[Segment]:
            spans = row_spans([cells[index] for index in shown], columns, widths)
            return segments(fit([(pointer, "forecast"), *spans], width), self.look, behind)

        head = [line([(column.title, "muted") for column in self._columns])] if self._headed() else []
        first = (self.cursor - self._top) * self.span
        lit = Style(bgcolor=self.look.style("text", "cursor").bgcolor, bold=not self.look.tints)
        body = [
            line(
                cells,
                "▸" if row == first else " ",
                lit if self.has_focus and 0 <= row - first < self.span else None,
            )
            for row, cells in enumerate(rows)
        ]
        thumb = round(self._top / max(len(self.items) - room, 1) * (len(body) - 1))
        for row in range(len(body) if scrolls else 0):
            body[row] += segments([("┃", "muted") if row == thumb else ("│", "faint")], self.look)
        return head + body

    def _measure(self, rows: Sequence[Sequence[Cell]], width: int) -> None:
        """Widths grow and stay, so that columns hold still, unless a cell that has gone costs a column."""
        filled = [max(map(width_of, cells)) for cells in zip(*rows, strict=True)]
        needed = [
            size and max(size, width_of(column.title))
            for size, column in zip(filled, self._columns, strict=True)
        ]
        grown = list(map(max, self._widths, needed))
        costly = self._renewed and self._layout(grown, width)[0] != self._layout(needed, width)[0]
        self._widths, self._renewed = needed if costly else grown, False

    def _layout(self, widths: Sequence[int], width: int) -> tuple[list[int], list[int]]:
        least = [
            min(full, self.least_elastic) if column.elastic else full
            for full, column in zip(widths, self._columns, strict=True)
        ]
        shown = [index for index, full in enumerate(widths) if full or not self._columns[index].title]

        def slack() -> int:
            return width + GAP - sum(least[index] + GAP for index in shown)

        dropped = []
        for index in self._expendable:
            if slack() < 0 and index in shown:
                shown.remove(index)
                dropped.append(index)
        for index in reversed(dropped):  # A narrow one may fit where a wide one did not.
            if least[index] + GAP <= slack():
                shown = sorted([*shown, index])
        for index in shown:
            least[index] += max(min(widths[index] - least[index], slack()), 0)
        return shown, [least[index] for index in shown]

    def _headed(self) -> bool:
        return any(column.title for column in self._columns)

    def _room(self) -> int:
        return max((self.size.height - self._headed()) // self.span, 1)

    def move(self, index: int) -> None:
        index = max(min(index, len(self.items) - 1), 0)
        if index != self.cursor:
            self.cursor = index
            self.redraw()
            self.moved()

    def action_down(self) -> None:
        self.move(self.cursor + 1)

    def action_up(self) -> None:
        self.move(self.cursor - 1)

    def action_page_down(self) -> None:
        self.move(self.cursor + self._room())

    def action_page_up(self) -> None:
        self.move(self.cursor - self._room())

    def action_first(self) -> None:
        self.move(0)

    def action_last(self) -> None:
        self.move(len(self.items))

    def action_open(self) -> None:
        if self.items:
            self.opened()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        row = (event.y - self.gutter.top - self._headed()) // self.span
        if 0 <= row < len(self.items) - self._top:
            self.move(self._top + row)
            if event.chain == 2:
                self.action_open()

    def on_mouse_scroll_down(self) -> None:
        self.action_down()

    def on_mouse_scroll_up(self) -> None:
        self.action_up()
