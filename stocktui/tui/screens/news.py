"""The News screen: the archive for a symbol or the list, and its sentiment against the price."""

from datetime import datetime
from functools import partial

from textual.app import ComposeResult

from stocktui.display import headlines as cells
from stocktui.display import sentiment
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Span, apart, choices, wrap
from stocktui.engine.engine import Engine
from stocktui.engine.news.headline import Headline
from stocktui.errors import StocktuiError
from stocktui.tui import keys
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.widgets.headlines import HeadlineRows
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.picture import Picture
from stocktui.tui.worker import SerialWorker

_FILTERS = ("all", "good", "bad", "off-topic too", "social")
_LABELS = {"good": "positive", "bad": "negative"}
_MOST = 1000


class NewsScreen(Page):
    BINDINGS = [*keys.SYMBOL, *keys.NEWS]
    AUTO_FOCUS = "HeadlineRows"

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.picture = HeadlineRows(full=True), Picture("sentiment")
        self._whole_list = False
        self._filter, self._search = "all", ""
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
        self._reading.run(partial(_read, self.engine, symbols, self._filter, self._search), self._show)
        self.picture.show(partial(_draw, self.engine, symbol) if symbol else "")
        self._head.redraw()
        self._foot.redraw()
        if change == "symbol":
            self.app.refresher.wake("news", after=0.3)

    def on_screen_suspend(self) -> None:
        if self.app.current_mode != "news":
            self._marking.run(self.engine.snapshots.mark_news_seen)

    def on_rows_moved(self) -> None:
        self._drivers = []
        self._detail.redraw()
        if headline := self.rows.current:
            self._explaining.run(partial(self.engine.archive.words, headline), self._explained)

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
        self.export("headlines", [vars(headline) for headline in self.rows.items])

    def _show(self, read: tuple[list[Headline], datetime]) -> None:
        headlines, self.rows.seen = read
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
        self.rows.show(headlines)
        self.on_rows_moved()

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
        for state in self.engine.upstream.states():
            if state.name not in ("Yahoo", "Yahoo earnings"):
                line += [
                    (f" × {state.name}: {state.problem} ", "warn")
                    if state.problem
                    else (f" ✓ {state.name} ", "muted")
                ]
        return [line]


def _read(engine: Engine, symbols: list[str], filter: str, search: str) -> tuple[list[Headline], datetime]:
    seen = engine.snapshots.news_seen()
    if filter == "social":
        posts = [
            post
            for symbol in symbols
            for post in engine.snapshots.posts(symbol)
            if search.casefold() in post.title.casefold()
        ]
        return sorted(posts, key=lambda post: post.published, reverse=True), seen
    found = engine.archive.latest(symbols, _MOST, filter != "off-topic too", search) if symbols else []
    return [headline for headline in found if headline.label == _LABELS.get(filter, headline.label)], seen


def _draw(engine: Engine, symbol: str, width: int, height: int, look: Look) -> Lines:
    history = engine.histories.stored(symbol, exogenous=("sentiment",), last=max(width // 2 - 5, 20))
    if history is None:
        raise StocktuiError(f"No bars of {symbol} are stored yet.")
    return sentiment.against_price(history, width, height, look)
