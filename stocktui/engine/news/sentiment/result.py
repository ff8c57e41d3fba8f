"""What a scorer gives, and what can be asked of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from stocktui.engine.news.headline import SentimentLabel
from stocktui.engine.news.relevance import Subject

NEUTRAL = 0.05  # A score nearer to 0 than this is neutral.
DRIVERS = 5  # The most words that are shown for a score.


@dataclass(frozen=True, slots=True)
class Sentiment:
    label: SentimentLabel
    score: float  # From -1 to 1.

    @classmethod
    def of(cls, score: float) -> Self:
        return cls("positive" if score >= NEUTRAL else "negative" if score <= -NEUTRAL else "neutral", score)


class Scorer(Protocol):
    """Safe to share between threads."""

    def score(self, texts: Sequence[str], subject: Subject | None = None) -> list[Sentiment]:
        """How good each text is for `subject`, or else for whatever it is about."""

    def words(self, text: str, subject: Subject | None = None) -> list[tuple[str, float]]:
        """The few words or phrases that drove the score, strongest first, as they stand in the text."""
