"""The selected symbol's headlines, under its mood."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from stocktui.api import news
from stocktui.display import headlines as cells
from stocktui.display.tables import Cell, ruled
from stocktui.engine.news.headline import Social
from stocktui.tui.state import StateGetter
from stocktui.tui.widgets.headlines import HeadlineRows
from stocktui.tui.widgets.pane import Text
from stocktui.tui.worker import SerialWorker

_MOST = 60


class Briefing(Vertical):
    """The Watch screen's panel of headlines."""

    state = StateGetter()

    def __init__(self) -> None:
        super().__init__(id="news")
        self.rows = HeadlineRows()
        self._head = Text(self._heading)
        self._social: Social | None = None
        self.symbol = ""  # Whose headlines are shown.
        self._worker = SerialWorker(self, "headlines")

    def compose(self) -> ComposeResult:
        yield self._head
        yield self.rows

    def reload(self) -> None:
        self._worker.run(
            partial(news.latest_news, self.state.session, self.state.symbol or "", _MOST), self._show
        )

    def _show(self, read: news.LatestNews) -> None:
        symbol, headlines, self._social = read
        if symbol != self.symbol or not self.rows.is_focused:
            self.rows.items, self.rows.cursor = (), 0
        self.symbol = symbol
        row = self.state.by_symbol.get(symbol)
        waiting = row and row.mood and row.mood.score is None
        self.rows.empty = ("Scoring…" if waiting else f"No news of {symbol}." if symbol else "", "muted")
        self.rows.show(headlines)
        self._head.redraw()

    def _heading(self, width: int) -> list[Cell]:
        state = self.state
        row = state.by_symbol.get(self.symbol)
        title = (
            [(f"{row.symbol} headlines  ", "text"), cells.mood_in_words(row.mood)] if row else "No headlines"
        )
        social = [(" ", "text"), *cells.social(self._social, state.session.now())] if self._social else []
        return [ruled(title, social, width)]
