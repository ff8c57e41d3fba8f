"""The News screen: the archive for a symbol or the list, and its sentiment against the price."""

from datetime import datetime
from functools import partial
from typing import get_args

from textual.app import ComposeResult

from stocktui.api import news
from stocktui.api.charts import sentiment_chart
from stocktui.api.news import NewsFilter, NewsRow
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import headlines as cells
from stocktui.display import sentiment
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Span, apart, choices, wrap
from stocktui.tui import keys
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.widgets.headlines import HeadlineRows
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.worker import SerialWorker

_FILTERS: tuple[NewsFilter, ...] = get_args(NewsFilter)
_MOST = 1000


class NewsScreen(Page):
    BINDINGS = [*keys.NEWS]
    AUTO_FOCUS = "HeadlineRows"

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.picture = HeadlineRows(full=True), Picture("sentiment")
        self._whole_list = False
        self._filter: NewsFilter = "all"
        self._search = ""
        self._found: Rows[NewsRow] | None = None
        self._scope: object = None
        self._drivers: list[tuple[str, float]] = []
        self._head, self._detail, self._foot = (
            Text(self._heading),
            Text(self._details, "detail"),
            Text(self._sources),
        )
        self._reading, self._explaining, self._marking = (
            SerialWorker(self, name) for name in ("news", "words", "seen")
        )

    def body(self) -> ComposeResult:
        yield from (self._head, self.rows, self._detail, self.picture, self._foot)

    def reload(self, change: Change) -> None:
        if change == "quotes":
            return
        symbol = self.state.symbol
        symbols = [row.symbol for row in self.state.rows] if self._whole_list else [symbol] if symbol else []
        session, read = (
            self.session,
            partial(news.archived, self.session, symbols, self._filter, self._search, _MOST),
        )
        self._reading.run(lambda: (read(), news.last_read(session)), self._show)
        self.picture.show(partial(_draw, session, symbol) if symbol else "")
        self._head.redraw()
        self._foot.redraw()
        if change == "symbol":
            self.state.refresher.wake("news", after=0.3)

    def on_screen_suspend(self) -> None:
        if self.app.current_mode != "news":
            self._marking.run(partial(news.mark_read, self.session))

    def on_cursor_table_moved(self) -> None:
        self._drivers = []
        self._detail.redraw()
        if headline := self.rows.current:
            self._explaining.run(partial(news.driving_words, self.session, headline), self._explained)

    def action_whole_list(self) -> None:
        self._whole_list = not self._whole_list
        self.reload("news")

    def action_filter(self) -> None:
        self._filter = _FILTERS[(_FILTERS.index(self._filter) + 1) % len(_FILTERS)]
        self.reload("news")

    def action_search(self) -> None:
        def typed(text: str) -> None:
            self._search = text
            self.reload("news")

        self.ask("Search titles and publishers for", str, self._search, typed=typed)

    def action_reset(self) -> None:
        self._filter, self._search = "all", ""
        self.reload("news")

    def action_export(self) -> None:
        self.export("headlines", self._found)

    def _show(self, read: tuple[Rows[NewsRow], datetime]) -> None:
        self._found, self.rows.seen = read
        scope = (self._whole_list or self.state.symbol, self._filter, self._search)
        if scope != self._scope:
            self._scope, self.rows.items, self.rows.cursor = scope, (), 0
        narrowed = self._search or self._filter != "all"
        self.rows.empty = (
            "Nothing matches. Esc shows all."
            if narrowed
            else "No news. Press w for the whole list, or r to ask again.",
            "muted",
        )
        self.rows.show(self._found)
        self.on_cursor_table_moved()

    def _explained(self, drivers: list[tuple[str, float]]) -> None:
        self._drivers = drivers
        self._detail.redraw()

    def _heading(self, width: int) -> list[Cell]:
        row = self.state.row
        line: list[Span] = [
            (f" {self.state.watchlist.name if self._whole_list or not row else row.symbol} ", "price")
        ]
        line += [cells.mood_in_words(row.mood)] if row and not self._whole_list else []
        line += [(f"  /{self._search}", "forecast")] if self._search else []
        return [apart(line, choices(_FILTERS, self._filter), width)]

    def _details(self, width: int) -> list[Cell]:
        headline = self.rows.current
        if headline is None:
            return []
        when = (
            f"{headline.published.astimezone():%a %b %d %H:%M}"
            if headline.timed
            else f"{headline.published:%b %d}"
        )
        byline = [(f"{headline.publisher or ''} {when}  ".lstrip(), "muted"), *cells.words(self._drivers)]
        return [
            ("─" * width, "faint"),
            *([(" ", "text"), *line] for line in (*wrap(headline.title, width - 1)[:2], byline)),
        ]

    def _sources(self, width: int) -> list[Cell]:
        line: list[Span] = []
        for each in self.session.services():
            if each.topic == "news":
                line.append(
                    (f" × {each.name}: {each.problem} ", "warn")
                    if each.problem
                    else (f" ✓ {each.name} ", "muted")
                )
        return [line]


def _draw(session: Session, symbol: str, width: int, height: int, look: Look) -> Lines:
    return sentiment.against_price(
        sentiment_chart(session, symbol, max(width // 2 - 5, 20)), width, height, look
    )
