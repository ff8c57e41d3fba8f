"""Headlines kept for good: one copy of each story, scored for relevance and sentiment when first wanted."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from stocktui.engine.market import store as market_store
from stocktui.engine.news import store
from stocktui.engine.news.copies import story_key
from stocktui.engine.news.headline import FeedItem, Headline, SentimentLabel
from stocktui.engine.news.relevance import Subject, subject
from stocktui.engine.news.sentiment import Scorer, scorer
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.text import folded
from stocktui.errors import Cancelled
from stocktui.version import __version__

_SAME_STORY = 2 * 86_400  # Seconds within which two like titles are one story.
_NEWEST = 400  # Of a symbol's headlines, those that are scored for a list of the latest.
_BATCH = 5_000
_FIRST_BATCH = 100  # Of a search, which may want only a few.


def distinct(items: Iterable[FeedItem], known: Iterable[FeedItem] = ()) -> list[FeedItem]:
    """The items that repeat no known story, each as the copy that was surely out first."""
    seen: defaultdict[str, list[int]] = defaultdict(list)
    for item in known:
        seen[story_key(item.title)].append(item.published)
    fresh = []
    for item in sorted(items, key=lambda item: item.known):
        times = seen[story_key(item.title) or item.title]
        if all(abs(item.published - time) > _SAME_STORY for time in reversed(times)):
            times.append(item.published)
            fresh.append(item)
    return fresh


class Archive:
    """Stores headlines and posts, and scores them when they are first wanted."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def scorer(self) -> Scorer:
        return scorer(self._context.settings.news.scorer)

    def names(self, symbol: str) -> tuple[str | None, tuple[str, ...]]:
        """The company's name, and the user's own for it."""
        quote = market_store.quotes(self._context.db, [symbol]).get(symbol)
        return quote.name if quote else None, self._context.settings.news.aliases.get(symbol, ())

    def subject(self, symbol: str) -> Subject:
        return subject(symbol, *self.names(symbol))

    def add(self, symbol: str, items: Sequence[FeedItem], imported: bool = False) -> int:
        """Keeps the new stories and says how many there were."""
        # One with no date of its own would otherwise be new again every few days.
        items = [
            item for item in items if item.dated or not store.has_title(self._context.db, symbol, item.title)
        ]
        if not items:
            return 0
        db, times = self._context.db, [item.published for item in items]
        with db.write():
            fresh = distinct(
                items, store.between(db, symbol, min(times) - _SAME_STORY, max(times) + _SAME_STORY)
            )
            store.add(db, symbol, fresh, self._context.now(), imported)
        return len(fresh)

    def score_pending(self, symbol: str, since: int = 0, newest: int = _NEWEST) -> int:
        """Scores what the present scorer has not. `newest` can be -1 for all."""
        waiting = store.unscored(self._context.db, symbol, self._version(symbol), since, newest)
        for start in range(0, len(waiting), _BATCH):
            self._score(symbol, waiting[start : start + _BATCH])
        return len(waiting)

    def latest(self, symbols: Sequence[str], limit: int, relevant_only: bool = True) -> list[Headline]:
        return list(islice(self.search(symbols, relevant_only=relevant_only), limit))

    def search(
        self,
        symbols: Sequence[str],
        text: str = "",
        relevant_only: bool = True,
        label: SentimentLabel | None = None,
    ) -> Iterator[Headline]:
        """The headlines whose title or publisher has every word of the text, newest first.

        Only those that have the words are scored, and only as far as the result is read.
        """
        db, words, page = self._context.db, folded(text).split(), _FIRST_BATCH // max(len(symbols), 1) + 10
        found = heapq.merge(
            *(
                store.candidates(db, each, words, self._version(each), relevant_only, label, page)
                for each in symbols
            ),
            key=lambda each: (-each.headline.published.timestamp(), each.headline.id),
        )
        size = _FIRST_BATCH
        while batch := list(islice(found, size)):
            for headline in self._scored(batch):
                if (headline.relevant or not relevant_only) and label in (None, headline.label):
                    yield headline
            size = min(size * 3 // 2, _BATCH)

    def scores(self, symbol: str, since: int) -> tuple[list[int], list[float]]:
        """For each relevant headline since then, when it was surely out, and its score."""
        since -= 7 * 86_400  # What came over a long weekend belongs to the first bar.
        self.score_pending(symbol, since, newest=-1)
        rows = store.scores(self._context.db, symbol, since)
        known = [FeedItem(published, bool(timed), "").known for published, timed, _ in rows]
        return known, [score for *_, score in rows]

    def scores_of(self, symbol: str, items: Iterable[FeedItem]) -> tuple[list[int], list[float]]:
        """The same as `scores`, for headlines that are not to be kept."""
        stories = distinct(items)
        sentiments = self.scorer.score([item.title for item in stories], self.subject(symbol))
        return [item.known for item in stories], [sentiment.score for sentiment in sentiments]

    def _version(self, symbol: str) -> int:
        """A number that changes with whatever a symbol's scores depend on."""
        return zlib.crc32(f"{__version__} {self.scorer.version} {self.names(symbol)}".encode())

    def _scored(self, batch: Sequence[store.Candidate]) -> Iterator[Headline]:
        waiting: defaultdict[str, list[tuple[int, str, bool]]] = defaultdict(list)
        for headline, scored, imported in batch:
            if not scored:
                waiting[headline.symbol].append((headline.id, headline.title, imported))
        verdicts = {
            id: {"relevant": relevant, "label": label, "score": score}
            for symbol, own in waiting.items()
            for relevant, label, score, id in self._score(symbol, own)
        }
        return (replace(each.headline, **verdicts.get(each.headline.id, {})) for each in batch)

    def _score(
        self, symbol: str, batch: Sequence[tuple[int, str, bool]]
    ) -> list[tuple[bool, str, float, int]]:
        """Scores headlines that are given as `store.unscored` gives them, and keeps the verdicts."""
        if self._context.closing.is_set():
            raise Cancelled
        about = self.subject(symbol)
        sentiments = self.scorer.score([title for _, title, _ in batch], about)
        verdicts: list[tuple[bool, str, float, int]] = [
            (bool(imported) or about.is_in(title), sentiment.label, sentiment.score, id)
            for (id, title, imported), sentiment in zip(batch, sentiments, strict=True)
        ]
        with suppress(StoreError):  # A full disk need not hide the headlines.
            store.keep_scores(self._context.db, self._version(symbol), verdicts)
        return verdicts
