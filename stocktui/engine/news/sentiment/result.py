"""What a scorer gives, and what can be asked of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from stocktui.engine.news.relevance import Subject

Label = Literal["negative", "neutral", "positive"]
LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
DRIVERS = 5  # The most words that are shown for a score.


@dataclass(frozen=True, slots=True)
class Sentiment:
    label: Label
    score: float  # From -1 to 1. Below 0 if negative, above 0 if positive, near 0 if neutral.


class Scorer(Protocol):
    """Safe to share between threads."""

    @property
    def version(self) -> str:
        """Changes whenever the same text might score differently."""

    def score(self, texts: Sequence[str], subject: Subject | None = None) -> list[Sentiment]:
        """How good each text is for `subject`, or else for whatever it is about."""

    def words(self, text: str, subject: Subject | None = None) -> list[tuple[str, float]]:
        """The few words or phrases that drove the score, strongest first, as they stand in the text."""
