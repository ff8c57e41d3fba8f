"""The finance scorer: a logistic regression on the features of a text."""

import json
import math
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any, Self

from stocktui.engine.news.relevance import Subject
from stocktui.engine.news.sentiment.features import ASSETS, Reader, Reading
from stocktui.engine.news.sentiment.result import DRIVERS, NEUTRAL, Sentiment

WEIGHTS = ASSETS / "weights.json"
# Up to this lead of the chance of positive over that of negative, or the reverse, a text is neutral.
MARGIN = 0.35
_LEAST_PULL = 0.6  # Log odds. A word that pulls less is not worth showing.


@dataclass(frozen=True)
class Weights:
    """What each feature adds to the log odds of a label against neutral."""

    negative: dict[str, float]
    positive: dict[str, float]

    @classmethod
    def of(cls, columns: dict[str, Any]) -> Self:
        features = columns["features"]
        return cls(*(dict(zip(features, columns[label], strict=True)) for label in ("negative", "positive")))

    def judge(self, features: Collection[str]) -> Sentiment:
        bad, good = _odds(self.negative, features), _odds(self.positive, features)
        lead = (good - bad) / (1 + good + bad)
        # Stretched so that neutral is the same band of scores as VADER's.
        if abs(lead) < MARGIN:
            return Sentiment.of(math.trunc(1000 * lead * NEUTRAL / MARGIN) / 1000)
        size = NEUTRAL + (1 - NEUTRAL) * (abs(lead) - MARGIN) / (1 - MARGIN)
        return Sentiment.of(round(math.copysign(size, lead), 3))

    def pull(self, feature: str) -> float:
        return self.positive.get(feature, 0.0) - self.negative.get(feature, 0.0)


def _odds(weights: dict[str, float], features: Iterable[str]) -> float:
    return math.exp(sum(map(weights.get, features, repeat(0.0))))


class FinanceScorer:
    def __init__(self) -> None:
        data = WEIGHTS.read_bytes()
        self.version = f"finance-{zlib.crc32(data):08x}"
        # Weights have two decimals, so a few hundred floats serve for them all.
        self._weights = Weights.of(json.loads(data, parse_float=cache(float)))
        self._reader = Reader()

    def score(self, texts: Sequence[str], subject: Subject | None = None) -> list[Sentiment]:
        return [self._weights.judge(self._read(text, subject).features) for text in texts]

    def words(self, text: str, subject: Subject | None = None) -> list[tuple[str, float]]:
        """A cue's words are one phrase. Its pull, from -1 to 1, is that of the features that rest on it."""
        reading = self._read(text, subject)
        phrases = [(place, place + 1) for place in range(len(reading.tokens.words))]
        cues = [cue for clause in reading.clauses for cue in clause.cues]
        for cue in cues:
            start, end = phrases[cue.start][0], phrases[cue.end - 1][1]
            phrases[start:end] = [(start, end)] * (end - start)

        pulls = dict.fromkeys(phrases, 0.0)
        for feature, (start, end) in reading.features.items():
            for phrase in phrases[start:end]:
                pulls[phrase] += self._weights.pull(feature) / (end - start)
        drivers = [
            (reading.tokens.quote(*phrase), round(math.tanh(pull / 4), 3))
            for phrase, pull in sorted(pulls.items(), key=lambda pair: -abs(pair[1]))
            if abs(pull) >= _LEAST_PULL and reading.tells(phrase[0])
        ]
        return drivers[:DRIVERS]

    def _read(self, text: str, subject: Subject | None) -> Reading:
        return self._reader.read(text, subject.mentions(text) if subject else ())
