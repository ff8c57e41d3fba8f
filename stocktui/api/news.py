"""Headlines with their sentiment, and scoring any text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from stocktui.api import arguments
from stocktui.api.backfill import TERMS, backfill_days, backfill_news
from stocktui.api.rows import Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.config import ScorerName
from stocktui.engine.market.symbols import parse as parse_symbol
from stocktui.engine.news import store, verdicts
from stocktui.engine.news.headline import Headline, Post, SentimentLabel, Social
from stocktui.engine.news.progress import NewsProgress, OnProgress, no_progress
from stocktui.engine.refresh.catch_up import catch_up, poll_news
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.runtime.text import folded
from stocktui.errors import StocktuiError

NewsFilter = Literal["all", "good", "bad", "off-topic too", "social"]
_LABELS: dict[str, SentimentLabel] = {"good": "positive", "bad": "negative"}
_NEWEST = 50


class NewsRow(msgspec.Struct, frozen=True):
    """A headline, scored from -1 to 1 for one symbol. `timed` is false if only its day is known.

    `label` and `score` are None only on a screen, while the headline waits to be scored.
    """

    symbol: str
    published: datetime
    title: str
    publisher: str | None
    url: str | None
    label: SentimentLabel | None
    score: float | None
    relevant: bool
    first_seen: datetime
    timed: bool


class SentimentRow(msgspec.Struct, frozen=True):
    """A text, scored from -1 to 1."""

    text: str
    label: SentimentLabel
    score: float


class SentimentRows(Rows[SentimentRow]):
    """The rows of `sentiment`. `words` gives those that drove a text's score, with their weights."""

    words: Callable[[str], list[tuple[str, float]]]


class LatestNews(NamedTuple):
    """One symbol's latest relevant headlines, and its posts."""

    symbol: str
    headlines: list[NewsRow]
    social: Social | None


class NewsPage(NamedTuple):
    """The newest stories of a search."""

    rows: list[NewsRow]
    unread: set[NewsRow]
    more: bool  # Older ones match too.
    partial: bool = False  # The filter goes by scores, and some headlines have none yet.


class NewsApi(Api):
    @read_only
    def news(
        self,
        *symbols: str,
        list: str | None = None,
        backfill: str | None = None,
        progress: OnProgress = no_progress,
        cancelled: Stop = never,
    ) -> Rows[NewsRow]:
        """The newest 50 headlines of each symbol. Run from cron, it builds the archive.

        Parameters
        ----------
        symbols
            With none, and no list, those of every watchlist.
        backfill
            First fetch past headlines from Google News, as far back as a period such as 90d, 6m or 2y. Run
            again, it resumes. Google's terms allow only personal, non-commercial use in a feed reader.
        progress
            Is told how far fetching or scoring has come.
        cancelled
            Is asked often. True ends a backfill, and keeps what it has fetched.
        """
        engine, messages = self._engine, self._session.messages()
        if not symbols and list is None:
            symbols = tuple({symbol: 0 for each in engine.lists.all() for symbol in each.symbols})
        wanted = arguments.symbols(self._session, symbols, list, messages)
        if backfill is not None:
            with arguments.naming("backfill"):
                backfill_days(self._session, backfill)
            messages.note(TERMS)
            for filled in backfill_news(self._session, wanted, backfill, progress, cancelled, messages):
                messages.note(str(filled))
            wanted = [symbol for symbol in wanted if not engine.quotes.unknown(symbol)]
        # A quote has the company's name, by which its stories are known.
        known = engine.quotes.stored(wanted)
        catch_up(engine, [symbol for symbol in wanted if symbol not in known], messages.note, bars=False)
        answered = poll_news(engine, wanted, messages.note)

        def newest(symbol: str) -> Iterator[NewsRow]:
            found = engine.archive.latest(symbol, _NEWEST)
            engine.archive.score_mood(symbol, progress)
            if not found and engine.quotes.unknown(symbol):
                raise StocktuiError(engine.quotes.why_missing(symbol))
            if not found and not answered.get(symbol):
                failed = "no feed answered, and " if self._session.live and symbol in answered else ""
                raise StocktuiError(f"{failed}no headlines are stored")
            return (row_from(NewsRow, each) for each in found)

        return Rows(NewsRow, messages.gather(wanted, newest), messages)

    @read_only
    def sentiment(
        self,
        *texts: str,
        scorer: ScorerName | None = None,
        symbol: str | None = None,
        progress: OnProgress = no_progress,
    ) -> SentimentRows:
        """Score text from -1 to 1.

        Parameters
        ----------
        texts
            What to score. Given none, the command takes each line of stdin as one.
        scorer
            By default, the one in the settings.
        symbol
            Score each text for this company, and not as a whole.
        progress
            Is told how far the scoring has come.
        """
        archive, name = self._engine.archive, scorer or self._session.settings.news.scorer
        arguments.check_choice(name, ScorerName, "scorer")
        about = None if symbol is None else archive.subject(parse_symbol(symbol))
        scored = []
        for part in archive.scoring.batches(len(texts), name):
            found = archive.scoring.score(texts[part], about, name)
            scored += [
                SentimentRow(text, of.label, of.score) for text, of in zip(texts[part], found, strict=True)
            ]
            progress(NewsProgress("scoring", part.stop, len(texts), "texts"))
        rows = SentimentRows(SentimentRow, scored, self._session.messages())
        rows.words = lambda text: archive.scoring.words(text, about, name)
        return rows


class NewsVisit:
    """One look at the news. A story that it shows is unread while it lasts, and read after that."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._before: dict[str, int] | None = None  # The read marks when the visit began.
        self._kept: dict[str, int] = {}
        self._shown: dict[NewsRow, Headline] = {}

    def page(self, symbols: Sequence[str], filter: NewsFilter, text: str, limit: int) -> NewsPage:
        """It waits for no score."""
        if filter == "social":
            return NewsPage(list(archived(self.session, symbols, filter, text)), set(), False)
        db = self.session.engine.context.db
        marks = self._before = self._before or store.read_marks(db)
        last_id = store.last_id(db)
        archive = self.session.engine.archive
        partial = filter in _LABELS and any(
            verdicts.newest_pending(db, symbol, archive.version(symbol)) is not None for symbol in symbols
        )
        matches = archive.search(symbols, text, filter != "off-topic too", _LABELS.get(filter))
        found = list(islice(matches, limit + 1))
        rows = self._shown = {row_from(NewsRow, each): each for each in found[:limit]}
        # A filter or a search may hide a new story, which then stays unread.
        shown = () if text or filter in _LABELS else symbols
        read = {"": marks[""]} | dict.fromkeys(shown, last_id)
        if changed := dict(read.items() - self._kept.items()):
            with suppress(StoreError):  # A full disk need not hide the news.
                store.keep_read_marks(db, changed)
                self._kept |= changed
        unread = {row for row, each in rows.items() if each.id > marks.get(each.symbol, marks[""])}
        return NewsPage(list(rows), unread, len(found) > limit, partial)

    def score(self, rows: Sequence[NewsRow]) -> None:
        """Scores some rows of the last page, ahead of the rest."""
        shown = self._shown
        self.session.engine.archive.scored([shown[row] for row in rows if row in shown])


def archived(
    session: Session,
    symbols: Sequence[str],
    filter: NewsFilter,
    text: str,
    progress: OnProgress = no_progress,
    cancelled: Stop = never,
) -> Rows[NewsRow]:
    """Every stored headline or post of some symbols that has the words of the text, scored, newest first."""
    if filter != "social":
        archive, label = session.engine.archive, _LABELS.get(filter)
        found = archive.scored(
            list(archive.search(symbols, text, filter != "off-topic too")), progress, cancelled
        )
        return Rows(NewsRow, [row_from(NewsRow, each) for each in found if label in (None, each.label)])
    words = folded(text).split()
    posts = ((each, post) for each in symbols if (own := social(session, each)) for post in own.posts)
    rows = [_post_row(symbol, post) for symbol, post in posts if store.has_words(post.text, words)]
    return Rows(NewsRow, sorted(rows, key=lambda row: row.published, reverse=True))


def latest_news(session: Session, symbol: str, limit: int) -> LatestNews:
    """What has been stored already, so that no scorer need be loaded."""
    found = store.latest(session.engine.context.db, symbol, limit)
    return LatestNews(symbol, [row_from(NewsRow, each) for each in found], social(session, symbol))


def social(session: Session, symbol: str) -> Social | None:
    """A symbol's stored posts, unless StockTwits is switched off."""
    return store.social(session.engine.context.db, symbol) if session.settings.news.stocktwits else None


def fetch_social(session: Session, symbol: str) -> Social | None:
    """A symbol's posts, after asking for new ones."""
    session.engine.poller.poll_social(symbol, session.messages().note)
    return social(session, symbol)


def driving_words(session: Session, row: NewsRow) -> list[tuple[str, float]]:
    """The words that drove a headline's score, with their weights, strongest first."""
    archive = session.engine.archive
    return archive.scoring.words(row.title, archive.subject(row.symbol), archive.scorer)


def _post_row(symbol: str, post: Post) -> NewsRow:
    origin = "own tag" if post.tagged else "untagged"
    return NewsRow(symbol, post.time, post.text, origin, None, post.label, post.score, True, post.time, True)
