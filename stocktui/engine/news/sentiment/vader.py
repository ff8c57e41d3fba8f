"""Plain VADER (Hutto and Gilbert 2014), which knows nothing of finance or of subjects."""

import string
from collections.abc import Sequence

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from stocktui.engine.news.relevance import Subject
from stocktui.engine.news.sentiment.result import DRIVERS, Sentiment
from stocktui.engine.runtime import limits


class VaderScorer:
    def __init__(self) -> None:
        self._analyzer = SentimentIntensityAnalyzer()

    def score(self, texts: Sequence[str], subject: Subject | None = None) -> list[Sentiment]:
        return [Sentiment.of(self._compound(text)) for text in texts]

    def words(self, text: str, subject: Subject | None = None) -> list[tuple[str, float]]:
        """Each word weighs what it would score alone."""
        words = (word.strip(string.punctuation) for word in text[: limits.TEXT_LENGTH].split())
        weights = [(word, self._compound(word)) for word in dict.fromkeys(words)]
        return sorted((pair for pair in weights if pair[1]), key=lambda pair: -abs(pair[1]))[:DRIVERS]

    def _compound(self, text: str) -> float:
        return float(self._analyzer.polarity_scores(text[: limits.TEXT_LENGTH])["compound"])
