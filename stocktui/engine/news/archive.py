"""Headlines kept for good: one copy of each story, judged for relevance and scored when first wanted."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from stocktui.config import ScorerName
from stocktui.engine.market import store as market_store
from stocktui.engine.news import sentiment, store, verdicts
from stocktui.engine.news.copies import story_key
from stocktui.engine.news.headline import FeedItem, Headline, SentimentLabel
from stocktui.engine.news.progress import NewsProgress, OnProgress, no_progress
from stocktui.engine.news.relevance import Subject, subject
from stocktui.engine.news.scoring import Scoring
from stocktui.engine.news.verdicts import Pending, Verdict
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.runtime.text import folded
from stocktui.version import __version__

_SAME_STORY = 2 * 86_400  # Seconds within which two like titles are one story.
_LONG_WEEKEND = 7 * 86_400  # What came over one belongs to the first bar after it.
_WORTH_WAITING = 50  # Headlines, which take a fraction of a second.
_FIRST_PAGE = 100  # Of a search, which may want only a few.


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
    """Stores headlines, and their scores once they have been wanted."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = context.db
        self.scoring = Scoring(context)

    @property
    def scorer(self) -> ScorerName:
        return self._context.settings.news.scorer

    def names(self, symbol: str) -> tuple[str | None, tuple[str, ...]]:
        """The company's name, and the user's own for it."""
        quote = market_store.quote(self._db, symbol)
        return quote.name if quote else None, self._context.settings.news.aliases.get(symbol, ())

    def subject(self, symbol: str) -> Subject:
        return subject(symbol, *self.names(symbol))

    def version(self, symbol: str, scorer: ScorerName | None = None) -> int:
        """A number that changes with whatever a symbol's scores depend on."""
        weights = sentiment.version(scorer or self.scorer)
        return zlib.crc32(f"{__version__} {weights} {self.names(symbol)}".encode())

    def add(self, symbol: str, items: Sequence[FeedItem], imported: bool = False) -> int:
        """Keeps the new stories, unscored, and says how many there were."""
        # One with no date of its own would otherwise be new again every few days.
        items = [item for item in items if item.dated or not store.has_title(self._db, symbol, item.title)]
        if not items:
            return 0
        db, times = self._db, [item.published for item in items]
        with db.write():
            fresh = distinct(
                items, store.between(db, symbol, min(times) - _SAME_STORY, max(times) + _SAME_STORY)
            )
            store.add(db, symbol, fresh, self._context.now(), imported)
        return len(fresh)

    def score_since(
        self, symbol: str, since: int, progress: OnProgress = no_progress, cancelled: Stop = never
    ) -> None:
        """Judges every headline from a time on that is still pending, newest first."""
        pending = verdicts.pending(self._db, symbol, self.version(symbol), since)
        self.judge(symbol, pending, progress=progress, cancelled=cancelled)

    def score_mood(self, symbol: str, progress: OnProgress = no_progress) -> None:
        """Scores the headlines that the mood and alerts rest on."""
        self.score_since(symbol, int(self._context.now().timestamp()) - store.MOOD_SECONDS, progress)

    def judge(
        self,
        symbol: str,
        headlines: Sequence[Pending],
        off_topic_too: bool = False,
        progress: OnProgress = no_progress,
        cancelled: Stop = never,
    ) -> list[Verdict]:
        """Tells which headlines are relevant, scores those, and keeps the verdicts a batch at a time."""
        scorer, about = self.scorer, self.subject(symbol) if headlines else None
        version, found = self.version(symbol, scorer), []
        for part in self.scoring.batches(len(headlines), scorer, cancelled):
            batch = {
                each: bool(each.imported or (about and about.is_in(each.title))) for each in headlines[part]
            }
            wanted = [each for each, relevant in batch.items() if relevant or off_topic_too]
            scores = self.scoring.score([each.title for each in wanted], about, scorer)
            scored = {each: (of.label, of.score) for each, of in zip(wanted, scores, strict=True)}
            own = [
                Verdict(each.id, relevant, *scored.get(each, (None, None)))
                for each, relevant in batch.items()
            ]
            with suppress(StoreError):  # A full disk need not hide the headlines.
                verdicts.keep(self._db, version, own)
            found += own
            progress(NewsProgress(f"scoring {symbol}", part.stop, len(headlines), "headlines"))
        return found

    def adopt(self, symbol: str, scores: Mapping[str, float]) -> None:
        """Takes scores by title, worked out beforehand, for the pending headlines that have one."""
        version, about, own = self.version(symbol), self.subject(symbol), []
        for id, title, imported in verdicts.pending(self._db, symbol, version):
            if title in scores:
                label = sentiment.Sentiment.of(scores[title]).label
                own.append(Verdict(id, imported or about.is_in(title), label, scores[title]))
        verdicts.keep(self._db, version, own)

    def latest(self, symbol: str, limit: int) -> list[Headline]:
        """A symbol's newest headlines, relevant or not, all with their scores."""
        return self.scored(list(islice(self.search([symbol], relevant_only=False), limit)))

    def search(
        self,
        symbols: Sequence[str],
        text: str = "",
        relevant_only: bool = True,
        label: SentimentLabel | None = None,
    ) -> Iterator[Headline]:
        """The headlines whose title or publisher has every word of the text, newest first.

        It waits for no score: a headline may come unscored, and `label` finds only those that have one.
        """
        words, page = folded(text).split(), _FIRST_PAGE // max(len(symbols), 1) + 10
        found = heapq.merge(
            *(
                store.candidates(self._db, each, words, self.version(each), relevant_only, label, page)
                for each in symbols
            ),
            key=lambda each: (-each.headline.published.timestamp(), each.headline.id),
        )
        subjects: dict[str, Subject] = {}
        for headline, judged, imported in found:
            if not judged:
                about = subjects.get(headline.symbol) or self.subject(headline.symbol)
                subjects[headline.symbol] = about
                relevant = imported or about.is_in(headline.title)
                headline = replace(headline, relevant=relevant, label=None, score=None)
            if headline.relevant or not relevant_only:
                yield headline

    def scored(
        self, headlines: Sequence[Headline], progress: OnProgress = no_progress, cancelled: Stop = never
    ) -> list[Headline]:
        """Headlines that `search` found, each with its score."""
        waiting: defaultdict[str, list[Pending]] = defaultdict(list)
        for each in headlines:
            if each.score is None:
                waiting[each.symbol].append(Pending(each.id, each.title, each.relevant))
        new = {
            verdict.id: {"label": verdict.label, "score": verdict.score}
            for symbol, own in waiting.items()
            for verdict in self.judge(symbol, own, True, progress, cancelled)
        }
        return [replace(each, **new.get(each.id, {})) for each in headlines]

    def scores(
        self,
        symbol: str,
        since: int,
        *,
        scorer: ScorerName | None = None,
        progress: OnProgress = no_progress,
        cancelled: Stop = never,
    ) -> tuple[list[int], list[float]]:
        """For each relevant headline since then, when it was surely out, and its score.

        It waits until all have one. `scorer` takes the place of the one in the settings.
        """
        since, scorer = since - _LONG_WEEKEND, scorer or self.scorer
        if scorer != self.scorer:
            items = self._relevant(symbol, since)
            return [item.known for item in items], self._apart(symbol, items, scorer, progress, cancelled)
        version = self.version(symbol)
        rows = verdicts.scores(self._db, symbol, version, since)
        pending = [row.pending for row in rows if row.score is None]
        new = {each.id: each.score for each in self.judge(symbol, pending, False, progress, cancelled)}
        found = [(row.known, new.get(row.pending.id, row.score)) for row in rows]
        kept = [(known, score) for known, score in found if score is not None]
        return [known for known, _ in kept], [score for _, score in kept]

    def scores_so_far(self, symbol: str, since: int) -> tuple[list[int], list[float]]:
        """The same as `scores`, at once, with NaN for each headline that is still pending."""
        rows = verdicts.scores(self._db, symbol, self.version(symbol), since - _LONG_WEEKEND)
        return [row.known for row in rows], [float("nan") if row.score is None else row.score for row in rows]

    def scores_promptly(
        self, symbol: str, since: int, scorer: ScorerName | None = None
    ) -> tuple[list[int], list[float]]:
        """`scores`, or while a job is scoring the archive, `scores_so_far` after scoring the newest few."""
        if not self._context.scores_in_background or scorer not in (None, self.scorer):
            return self.scores(symbol, since, scorer=scorer)
        self.judge(symbol, verdicts.pending(self._db, symbol, self.version(symbol), limit=_WORTH_WAITING))
        return self.scores_so_far(symbol, since)

    def scores_of(
        self,
        symbol: str,
        items: Iterable[FeedItem],
        *,
        scorer: ScorerName | None = None,
        progress: OnProgress = no_progress,
        cancelled: Stop = never,
    ) -> tuple[list[int], list[float]]:
        """The same as `scores`, for headlines that are not to be kept."""
        stories = distinct(items)
        scores = self._apart(symbol, stories, scorer or self.scorer, progress, cancelled)
        return [item.known for item in stories], scores

    def _relevant(self, symbol: str, since: int) -> list[FeedItem]:
        about, rows = self.subject(symbol), verdicts.scores(self._db, symbol, self.version(symbol), since)
        return [
            FeedItem(row.known, True, row.pending.title)
            for row in rows
            if row.score is not None or row.pending.imported or about.is_in(row.pending.title)
        ]

    def _apart(
        self,
        symbol: str,
        items: Sequence[FeedItem],
        scorer: ScorerName,
        progress: OnProgress,
        cancelled: Stop,
    ) -> list[float]:
        """Scores that are not the archive's own. The encoder's are cached, since a file can take minutes."""
        about, version, cached = self.subject(symbol), self.version(symbol, scorer), scorer != "vader"
        scores = verdicts.cached(self._db, symbol, version, {item.title for item in items}) if cached else {}
        titles = list(dict.fromkeys(item.title for item in items if item.title not in scores))
        for part in self.scoring.batches(len(titles), scorer, cancelled):
            found = self.scoring.score(titles[part], about, scorer)
            new = {title: each.score for title, each in zip(titles[part], found, strict=True)}
            if cached:
                with suppress(StoreError):
                    verdicts.cache(self._db, symbol, version, new)
            scores |= new
            progress(NewsProgress(f"scoring {symbol}", part.stop, len(titles), "headlines"))
        return [scores[item.title] for item in items]
