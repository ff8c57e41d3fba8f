"""A page of tables, text and charts that can be longer than the screen."""

from rich.console import Console, RenderableType

from stocktui.display.tables import Lines
from stocktui.tui import keys
from stocktui.tui.widgets.picture import Picture


def rendered(renderable: RenderableType, width: int) -> Lines:
    console = Console(width=max(width, 1), force_terminal=True, markup=False, highlight=False, emoji=False)
    return console.render_lines(renderable, console.options.update(no_wrap=True), pad=False)


class Sheet(Picture, can_focus=True):
    """A Picture that scrolls."""

    BINDINGS = [*keys.SCROLL]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._whole: Lines = []
        self._top = 0

    def put(self, lines: Lines) -> None:
        self._whole = lines
        self._scroll(0)

    def _scroll(self, by: int) -> None:
        width, height = self.size
        self._top = max(min(self._top + by, len(self._whole) - height), 0)
        shown = self._whole[self._top : self._top + height]
        if shown and self._top + height < len(self._whole):
            shown[-1] = self.line(("↓ more", "muted"), width)
        super().put(shown)

    def action_down(self) -> None:
        self._scroll(2)

    def action_up(self) -> None:
        self._scroll(-2)

    def action_page_down(self) -> None:
        self._scroll(self.size.height - 1)

    def action_page_up(self) -> None:
        self._scroll(1 - self.size.height)

    def action_first(self) -> None:
        self._scroll(-len(self._whole))

    def action_last(self) -> None:
        self._scroll(len(self._whole))

    def on_mouse_scroll_down(self) -> None:
        self.action_down()

    def on_mouse_scroll_up(self) -> None:
        self.action_up()
