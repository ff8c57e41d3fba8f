"""The News screen: the archive for a symbol or the list, and its sentiment against the price."""

import threading
from functools import partial
from typing import get_args

from textual.app import ComposeResult

from stocktui.api import news
from stocktui.api.charts import sentiment_chart
from stocktui.api.news import NewsFilter, NewsPage, NewsRow, NewsVisit
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import headlines as cells
from stocktui.display import numbers, sentiment
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Span, apart, choices, wrap
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.news.progress import NewsProgress
from stocktui.tui import keys
from stocktui.tui.backfill import toggle_backfill
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.headlines import HeadlineRows
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.worker import SerialWorker

_FILTERS: tuple[NewsFilter, ...] = get_args(NewsFilter)
_MOST = 1000  # Rows on the screen. An export has every match.


class NewsScreen(SymbolPage):
    BINDINGS = [*keys.NEWS]
    AUTO_FOCUS = "HeadlineRows"

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.picture = HeadlineRows(full=True), Picture("sentiment")
        self._whole_list = False
        self._filter: NewsFilter = "all"
        self._search = ""
        self._count = ""  # Of the stories that a filter or a search leaves.
        self._visit: NewsVisit
        self._scope: object = None
        self._drivers: list[tuple[str, float]] = []
        self._head, self._detail, self._foot = (
            Text(self._heading),
            Text(self._details, "detail"),
            Text(self._sources),
        )
        self._explaining = SerialWorker(self, "words")
        self._scoring = SerialWorker(self, "scores")
        self._explained_story: object = None
        self.rows.moved = self._look_closer

    @property
    def _symbols(self) -> list[str]:
        return [row.symbol for row in self.state.rows if self._whole_list or row is self.state.row]

    @property
    def symbol(self) -> str | None:
        return self.rows.current.symbol if self.rows.current else self.state.symbol

    def body(self) -> ComposeResult:
        yield from (self._head, self.rows, self._detail, self.picture, self._foot)

    def enter(self) -> None:
        self._visit = NewsVisit(self.session)

    def reload(self, change: Change) -> None:
        row = self.state.row
        if change == "quotes" and not (row and row.trading):
            return
        self._draw_chart()
        if change in ("quotes", "bars", "intraday"):
            return
        if self._visit.session is not self.session:
            self.enter()
        self.load(
            change, partial(self._visit.page, self._symbols, self._filter, self._search, _MOST), self._show
        )
        self._head.redraw()
        self._foot.redraw()
        if change == "symbol":
            self.state.refresher.wake("news", "scoring", after=0.3)

    def _draw_chart(self) -> None:
        """Among the whole list's headlines, it is of the selected one's symbol."""
        row = (self._whole_list and self.state.by_symbol.get(self.symbol or "")) or self.state.row
        self.picture.show(partial(_draw, self.session, row) if row else "")

    def _look_closer(self) -> None:
        """Asks for the scores that the rows in view lack, and for the words that drove the selected one's."""
        if unscored := [row for row in self.rows.in_view if row.relevant and row.score is None]:
            self._scoring.run(partial(self._visit.score, unscored), lambda _: self.state.reload("news"))
        headline = self.rows.current
        if headline != self._explained_story:
            self._explained_story, self._drivers = headline, []
            if self._whole_list:
                self._draw_chart()
            if headline:
                self._explaining.run(partial(news.driving_words, self.session, headline), self._explained)
        self._detail.redraw()

    def action_whole_list(self) -> None:
        self._whole_list = not self._whole_list
        self.reload("all")

    def action_filter(self) -> None:
        self._filter = _FILTERS[(_FILTERS.index(self._filter) + 1) % len(_FILTERS)]
        self.reload("all")

    def action_search(self) -> None:
        def typed(text: str) -> None:
            self._search = text
            self.reload("all")

        self.ask(
            "Search titles and publishers for", str, self._search, example="Words, in any order", typed=typed
        )

    def action_reset(self) -> None:
        self._filter, self._search = "all", ""
        self.reload("all")

    def action_backfill(self) -> None:
        toggle_backfill(self, self._symbols)

    def action_export(self) -> None:
        app, stop = self.app, threading.Event()
        matches = partial(news.archived, self.session, self._symbols, self._filter, self._search)

        def report(progress: NewsProgress) -> None:
            app.call_later(self.state.show_task, "export", str(progress))

        def read() -> Rows[NewsRow]:
            try:
                return matches(report, stop.is_set)
            finally:
                app.call_later(self.state.show_task, "export", "")

        self.export("headlines", read if self.rows.items else None, cancel=stop.set)

    def _show(self, page: NewsPage) -> None:
        scope = (self._whole_list or self.state.symbol, self._filter, self._search)
        if scope != self._scope:
            self._scope, self.rows.items, self.rows.cursor = scope, (), 0
        narrowed = self._search or self._filter != "all"
        self.rows.empty = (
            "Nothing matches so far. The rest is being scored."
            if page.partial
            else "Nothing matches. Esc shows all."
            if narrowed
            else "No news. Press w for the whole list, b for past headlines, or r to ask again.",
            "muted",
        )
        self.rows.unread = page.unread
        self.rows.show(page.rows)
        self._count = f"newest {_MOST:,}" if page.more else f"{len(page.rows):,} found" if narrowed else ""
        self._count += " so far" if page.partial else ""
        self._head.redraw()
        self._look_closer()

    def _explained(self, drivers: list[tuple[str, float]]) -> None:
        self._drivers = drivers
        self._detail.redraw()

    def _heading(self, width: int) -> list[Cell]:
        row = self.state.row
        line: list[Span] = [
            (f" {self.state.watchlist.name if self._whole_list or not row else row.symbol} ", "price")
        ]
        if self._search:
            line.append((f"/{self._search} ", "forecast"))
        elif row and not self._whole_list and self._filter == "all":
            line += [cells.mood_in_words(row.mood), (" ", "text")]
        line.append((self._count, "muted"))
        return [apart(line, choices(_FILTERS, self._filter), width)]

    def _details(self, width: int) -> list[Cell]:
        headline = self.rows.current
        if headline is None:
            return []
        when = numbers.moment(headline.published, self.session.now(), headline.timed)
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


def _draw(session: Session, row: SymbolSnapshot, width: int, height: int, look: Look) -> Lines:
    return sentiment.against_price(
        sentiment_chart(session, row, max(width // 2 - 5, 20)), width, height, look
    )
