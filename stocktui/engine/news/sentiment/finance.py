"""The finance scorer: a small encoder, fine-tuned on labelled financial headlines."""

import math
import re
import threading
from collections.abc import Sequence
from itertools import groupby

from stocktui.engine.news.relevance import Subject
from stocktui.engine.news.sentiment.result import DRIVERS, NEUTRAL, Sentiment
from stocktui.engine.news.sentiment.stages import Reading, Stages
from stocktui.engine.news.sentiment.tokens import Tokenizer, Word
from stocktui.engine.news.sentiment.weights import VOCABULARY

# Up to this lead of the chance of positive over that of negative, or the reverse, a text is neutral.
MARGIN = 0.5
_LEAST_PULL = 0.8  # Log odds. A word that pulls less is not worth showing,
_LEAST_SHARE = 0.35  # nor one that pulls less than this share of the strongest.
_FULL_PULL = 4.0  # Log odds that show as a weight of about three quarters.
_FILLER = re.compile("a|an|and|as|at|by|for|in|is|its|of|on|s|the|to|with", re.IGNORECASE)


class FinanceScorer:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer(VOCABULARY.read_text("utf-8").splitlines())
        self._stages = Stages()
        self._lock = threading.Lock()

    def score(self, texts: Sequence[str], subject: Subject | None = None) -> list[Sentiment]:
        split = [self._split(text, subject) for text in texts]
        # The network would find a lean even in a text with no word that it knows.
        return [
            judge(reading) if words else Sentiment.of(0.0)
            for words, reading in zip(split, self._read(split), strict=True)
        ]

    def words(self, text: str, subject: Subject | None = None) -> list[tuple[str, float]]:
        """The phrases that pull towards the verdict, so none for a neutral one."""
        words = self._split(text, subject)
        (whole,) = self._read([words])
        side = {"positive": 1, "neutral": 0, "negative": -1}[judge(whole).label]
        if not side or not words:
            return []
        pulls = self._pulls(text, words, whole, side)
        least = max(_LEAST_PULL, _LEAST_SHARE * max(pulls))
        drivers = []
        for drives, run in groupby(zip(words, pulls, strict=True), lambda pair: pair[1] >= least):
            if drives:
                phrase, own = zip(*run, strict=True)
                weight = side * math.tanh(max(own) / _FULL_PULL)
                drivers.append((text[phrase[0].start : phrase[-1].end], round(weight, 3)))
        return sorted(drivers, key=lambda pair: -abs(pair[1]))[:DRIVERS]

    def _pulls(self, text: str, words: list[Word], whole: Reading, side: int) -> list[float]:
        """Each word's pull towards a side, in log odds. Marks, fillers and the subject have none.

        It is what the word adds to all the others, or to those before it if that is more. The first alone
        misses a word whose news another repeats, as in "CEO resigns abruptly".
        """
        places = [
            place
            for place, word in enumerate(words)
            if text[word.start].isalnum()
            and not _FILLER.fullmatch(text, word.start, word.end)
            and word.ids != self._tokenizer.subject
        ]
        without = self._read([words[:place] + words[place + 1 :] for place in places], whole.depth)
        up_to = self._read([words[:end] for end in range(len(words) + 1)], whole.depth)
        pulls = [0.0] * len(words)
        for place, rest in zip(places, without, strict=True):
            added = _lean(whole) - _lean(rest), _lean(up_to[place + 1]) - _lean(up_to[place])
            pulls[place] = max(side * lean for lean in added)
        return pulls

    def _split(self, text: str, subject: Subject | None) -> list[Word]:
        return self._tokenizer.words(text, subject.mentions(text) if subject else ())

    def _read(self, texts: Sequence[Sequence[Word]], depth: int | None = None) -> list[Reading]:
        with self._lock:
            return self._stages.read([self._tokenizer.ids(words) for words in texts], depth)


def judge(reading: Reading) -> Sentiment:
    """The lead of one side's chance over the other's, stretched so that neutral is VADER's band."""
    bad, _, good = reading.chances.tolist()
    lead = good - bad
    if abs(lead) < MARGIN:
        return Sentiment.of(math.trunc(1000 * lead * NEUTRAL / MARGIN) / 1000)
    size = NEUTRAL + (1 - NEUTRAL) * (abs(lead) - MARGIN) / (1 - MARGIN)
    return Sentiment.of(round(math.copysign(size, lead), 3))


def _lean(reading: Reading) -> float:
    return float(reading.logits[2] - reading.logits[0])
