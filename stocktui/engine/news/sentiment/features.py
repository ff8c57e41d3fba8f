"""A text as named features: the one reading that both the fit and the scorer use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from stocktui.engine.news.relevance import Mention
from stocktui.engine.news.sentiment import clauses
from stocktui.engine.news.sentiment.clauses import Clause
from stocktui.engine.news.sentiment.terms import Term, Vocabulary
from stocktui.engine.news.sentiment.tokens import LINK, Tokens, tokenize
from stocktui.engine.runtime import limits

ASSETS = files("stocktui") / "assets" / "sentiment"
SUBJECT = "_subject"

# The clauses that count, and how much their cues add to the tone of the whole text.
_SAY = {"main": 1.0, "but": 1.5, "as": 0.5}
_PLAINLY = {1: [("profit", "BOON"), ("rises", "RISE")], -1: [("profit", "BOON"), ("falls", "FALL")]}
_FAINT = frozenset({"ill", "boon", "deal", "faint move", "particle"})
_LITTLE_WORDS = frozenset(
    {"the", "and", "for", "with", "from", "after", "its", "that", "this", "are", "has", "but"}
)
_LONG = 25  # Words: a sentence of a report, not a headline.


@dataclass(frozen=True, slots=True)
class Reading:
    tokens: Tokens
    clauses: list[Clause]
    # Each "family:name", with the words that it rests on, from a start up to an end.
    features: dict[str, tuple[int, int]]

    @property
    def follows_a_rule(self) -> bool:
        return any(
            cue.is_rule for clause in self.clauses if clause.role in ("main", "but") for cue in clause.cues
        )

    def tells(self, start: int) -> bool:
        """Whether the phrase from `start` is worth quoting: not a lone mark, number, name or little word."""
        word = self.tokens.words[start]
        is_cue = any(cue.start == start for clause in self.clauses for cue in clause.cues)
        return is_cue or (word.isalpha() and len(word) > 2 and word not in _LITTLE_WORDS)


class Reader:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary((ASSETS / "terms.toml").read_text(encoding="utf-8"))
        lexicon: dict[str, float] = SentimentIntensityAnalyzer().lexicon
        grades = {grade: f"vader:{grade:+}" for grade in range(-4, 5)}
        self._valences = {word: grades[round(valence)] for word, valence in lexicon.items()}

    def read(self, text: str, mentions: Sequence[Mention] = ()) -> Reading:
        """`mentions` are where the text names the subject. The name is hidden, so that it carries no bias."""
        tokens = tokenize(text[: limits.TEXT_LENGTH])
        subject = tokens.within(mentions)
        for place in subject:
            tokens.words[place] = SUBJECT
        terms = self._vocabulary.find(tokens.words)
        parsed = clauses.parse(tokens, terms, subject)
        features = self._wording(tokens.words, terms, parsed) | _meaning(tokens.words, terms, parsed, subject)
        return Reading(tokens, parsed, features)

    def _wording(
        self, words: list[str], terms: list[Term], parsed: list[Clause]
    ) -> dict[str, tuple[int, int]]:
        """Words, their pairs, those pairs with terms as their parts, and VADER's grade of other words."""
        parts = list(words)
        for term in terms:
            parts[term.start : term.end] = [term.part.upper()] * (term.end - term.start)

        features = {"bias:": (0, 0)}
        for clause in parsed:
            if clause.role == "context":
                features |= {
                    f"word:({words[place]})": (place, place + 1) for place in range(clause.start, clause.end)
                }
            if clause.role not in _SAY:
                continue
            last_word = last_part = "^"
            last_start = clause.start
            for word, part, start, end in _paraphrase(words, parts, clause):
                features[f"pair:{last_word} {word}"] = last_start, end
                if part != word or last_part != last_word:
                    features[f"parts:{last_part} {part}"] = last_start, end
                if word != SUBJECT:
                    features["word:" + word] = start, end
                if part == word and word in self._valences:
                    features[self._valences[word]] = start, end
                last_word, last_part, last_start = word, part, start
        return features


def _paraphrase(words: list[str], parts: list[str], clause: Clause) -> Iterator[tuple[str, str, int, int]]:
    """Each word with its part and its span, but a turned cue as the plainest words of the same sign.

    The labelled sets hold too few such as "costs fall" to outweigh what they teach about "fall".
    """
    turned = {cue.start: cue for cue in clause.cues if cue.turned}
    # "But" itself is skipped: the labels would make it mean neutral.
    place = clause.start + (clause.role == "but")
    while place < clause.end:
        if cue := turned.get(place):
            yield from ((word, part, cue.start, cue.end) for word, part in _PLAINLY[cue.sign])
            place = cue.end
        else:
            yield words[place], parts[place], place, place + 1
            place += 1


def _meaning(
    words: list[str], terms: list[Term], parsed: list[Clause], subject: set[int]
) -> dict[str, tuple[int, int]]:
    """The cues, and the tone that they add up to."""
    features, heard = {}, []
    for clause in parsed:
        for cue in clause.cues:
            if clause.role in ("main", "but"):
                features[f"cue:{cue.kind}{cue.sign:+}"] = cue.start, cue.end
                if cue.turned and not cue.is_rule:
                    features[f"cue:loosely turned{cue.sign:+}"] = cue.start, cue.end
            elif clause.role in ("as", "context"):
                features[f"cue:{clause.role}{cue.sign:+}"] = cue.start, cue.end
                features[f"cue:{clause.role} {cue.kind}{cue.sign:+}"] = cue.start, cue.end
            if clause.role in _SAY:
                heard.append((cue.sign * _SAY[clause.role] * (0.5 if cue.kind in _FAINT else 1), cue))

    net = sum(say for say, _ in heard)
    if not net:
        return features | {f"tone:mixed, ends {heard[-1][1].sign:+}" if heard else "tone:none": (0, 0)}
    sign = "+" if net > 0 else "-"
    _, lead = max(heard, key=lambda pair: pair[0] * net)
    shades = {
        "": True,
        f"by {min(int(abs(net)), 2)}": True,
        "asked": "?" in words,
        "in per cent": "%" in words,
        "hedged": any(term.part == "hedge" for term in terms),
        "linked": LINK in words,
        "at length": len(words) > _LONG,
        "before the subject": lead.start < min(subject, default=0),
    }
    return features | {
        f"tone:{sign}{shade}": (lead.start, lead.end) for shade, holds in shades.items() if holds
    }
