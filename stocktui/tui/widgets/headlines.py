"""A list of headlines whose links can be opened."""

import os
from collections.abc import Container

from rich.segment import Segment

from stocktui.api.news import NewsRow
from stocktui.display import headlines as cells
from stocktui.display.tables import Cell, Column, wrap
from stocktui.tui import keys
from stocktui.tui.widgets.pane import Pane
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


class HeadlineRows(CursorTable[NewsRow]):
    """Headlines with their ages and their sentiment."""

    BINDINGS = [*keys.HEADLINES]

    def __init__(self, full: bool = False) -> None:
        """The `full` form has titles over its columns, each story's symbol and its score."""
        self._full = full
        self.least_elastic = 48 if full else 12
        self.unread: Container[NewsRow] = ()
        left = Column.left
        columns = [
            left(""),
            Column("Age"),
            left("Symbol"),
            Column("Score"),
            left("Publisher"),
            left("Headline", True),
        ]
        brief = [left(""), Column(""), left("", True)]
        super().__init__(
            columns if full else brief,
            self._headline_cells,
            lambda row: (row.symbol, row.published, row.title),
        )
        self.set_columns(columns if full else brief, [4, 3] if full else [1])

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        # In a tall, narrow panel a title runs on, with its publisher beneath.
        self.span = 3 if not self._full and height > 15 else 1
        return super().paint(width, height)

    def _headline_cells(self, headline: NewsRow) -> list[Cell]:
        age = cells.age(headline, self.state.session.now())
        title = (headline.title, "text" if headline.relevant else "muted")
        if self.span > 1:
            first, *rest = wrap(headline.title, max(self.size.width - 11, 1))
            second = " ".join(text.strip() for line in rest for text, _ in line)
            publisher = (headline.publisher or "", "muted")
            return [
                cells.mark(headline.label),
                age,
                first,
                "",
                "",
                second or publisher,
                "",
                "",
                publisher if second else "",
            ]
        if not self._full:
            return [cells.mark(headline.label), age, title]
        score = cells.score(headline.score, headline.label) if headline.relevant else ("off-topic", "muted")
        return [
            ("•" if headline in self.unread else "", "warn"),
            age,
            headline.symbol,
            score,
            ((headline.publisher or "")[:12], "muted"),
            title,
        ]

    def action_open(self) -> None:
        self.action_open_link()

    def action_open_link(self) -> None:
        open_link(self, self.current.url if self.current else None)


def open_link(pane: Pane, url: str | None) -> None:
    """Opens a story in a browser or, where there is none, copies its link."""
    if not url:
        pane.state.tell("This story has no link.")
    elif pane.app.is_web:
        pane.app.open_url(url)
    elif _has_browser():
        SerialWorker(pane, "browser").run(lambda: _browse(url))
    else:
        pane.app.copy_to_clipboard(url)
        pane.state.tell(f"Copied through the terminal: {url[:200]}")


def _has_browser() -> bool:
    """Over SSH, or with no desktop, a browser would open on the wrong machine or take over the terminal."""
    remote = "SSH_CONNECTION" in os.environ or "SSH_TTY" in os.environ
    return not remote and (
        os.uname().sysname == "Darwin" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    )


def _browse(url: str) -> None:
    import subprocess
    import sys

    # In a process of its own, so that what a browser prints does not land on the app.
    quiet = subprocess.DEVNULL
    subprocess.Popen([sys.executable, "-Im", "webbrowser", url], stdin=quiet, stdout=quiet, stderr=quiet)
