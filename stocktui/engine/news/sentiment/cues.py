"""What the terms of one clause say together: "loss narrows" is good, "fails to beat" is bad."""

from collections.abc import Container
from typing import NamedTuple

from stocktui.engine.news.sentiment import figures, moves
from stocktui.engine.news.sentiment.terms import DIRECTIONS, QUANTITIES, SIGNS, VERDICTS, Term
from stocktui.engine.news.sentiment.tokens import NUMBER, Tokens

_REACH = 4  # Words over which a negation or a verb acts.
_PLAIN = 5  # Words in a cue that can hardly be misread.
_LEVELS = frozenset({"high", "highs", "low", "lows", "record", "milestone", "peak", "target", NUMBER})


class Cue(NamedTuple):
    kind: str  # A lone term's part, or "move", "faint move", "particle", "denial" or "figures".
    sign: int
    start: int
    end: int
    turned: bool = False  # Whether its words, counted one by one, would mislead.

    @property
    def is_rule(self) -> bool:
        """Turned, and so plainly that the fit has no say in it."""
        return self.turned and self.kind == "move" and self.end - self.start <= _PLAIN


def read(tokens: Tokens, terms: list[Term], start: int, end: int, subject: Container[int]) -> list[Cue]:
    """The cues of the clause from `start` up to `end`. `subject` holds the places of the subject's name."""
    words = tokens.words
    terms = moves.with_nouns(words, terms)
    cues: list[Cue] = []
    for place, term in enumerate(terms):
        cue = None
        if term.part in DIRECTIONS:
            cue = _move(words, term, moves.quantity(words, terms, place), cues)
        elif term.part in VERDICTS:
            cue = _rivalry(words, term, subject) or _verdict(words, term, moves.quantity(words, terms, place))
        elif term.part == "versus" and (change := figures.compare(tokens, terms, term, start, end)):
            sign, first, stop = change
            cue = Cue("figures", *change) if cues else _turned(sign, min(first, terms[0].start), stop)
        elif term.part == "short" and cues:
            last = cues.pop()
            cue = _turned(-last.sign, last.start, term.end)
        if cue:
            cues.append(cue)

    spent = {place for cue in cues for place in range(cue.start, cue.end)}
    # The old figure, as in "from a net loss", is no news.
    spent |= {term.end + gap for term in terms if term.part == "versus" for gap in range(3)}
    cues += [_alone(term) for term in terms if term.part in ("boon", "ill") and term.start not in spent]
    cues.sort(key=lambda cue: cue.start)
    for term in terms:
        if term.part == "not":
            _negate(cues, term)
    return cues


def _alone(term: Term) -> Cue:
    return Cue(term.part, SIGNS[term.part], term.start, term.end)


def _turned(sign: int, start: int, end: int) -> Cue:
    return Cue("move", sign, start, end, turned=True)


def _cover(one: Term, other: Term) -> tuple[int, int]:
    return min(one.start, other.start), max(one.end, other.end)


def _move(words: list[str], direction: Term, quantity: Term | None, earlier: list[Cue]) -> Cue | None:
    if earlier and earlier[-1].turned and words[earlier[-1].end : direction.start][:1] in (["to"], ["at"]):
        return earlier.pop()._replace(end=direction.end)  # "unemployment falls to a record low"
    if not quantity and words[direction.start] in ("up", "down") and NUMBER not in words[direction.end :][:2]:
        # Perhaps only "woke up".
        return Cue("particle", SIGNS[direction.part], direction.start, direction.end)
    if not quantity:
        return _alone(direction) if direction.part in SIGNS else None
    sign = DIRECTIONS[direction.part] * QUANTITIES[quantity.part]
    if direction.part == "more" or (direction.part == "less" and quantity.part in ("measure", "cost")):
        return Cue("faint move", sign, *_cover(direction, quantity))
    misleads = QUANTITIES[quantity.part] < 0 or (quantity.part == "boon" and sign < 0)
    return Cue("move", sign, *_cover(direction, quantity), turned=misleads)


def _verdict(words: list[str], verdict: Term, quantity: Term | None) -> Cue | None:
    word, following = words[verdict.start], words[verdict.end : verdict.end + _REACH + 1]
    if word.startswith("hit") and following[:1] != ["by"] and (levels := _LEVELS.intersection(following)):
        return Cue("rise", 1, verdict.start, verdict.end) if levels == {"record"} else None  # No harm done.
    if quantity:
        is_next = quantity.start == verdict.end
        # "wins lawsuit", "wins contract", "losses improve", "better-than-expected loss"
        if (verdict.part == "win" and quantity.part != "cost" and quantity.start >= verdict.end) or (
            quantity.part == "ill" and (word.startswith("improv") or (verdict.part == "beat" and is_next))
        ):
            return Cue("move", 1, *_cover(verdict, quantity), turned=True)
        if verdict.part == "strong" and is_next and QUANTITIES[quantity.part] < 0:
            return None  # "strong headwinds"
    return _alone(verdict)


def _rivalry(words: list[str], verdict: Term, subject: Container[int]) -> Cue | None:
    """Who beats the subject, or loses to it, has the opposite news."""
    sign = VERDICTS[verdict.part]
    if verdict.part in ("beat", "miss") and verdict.end in subject:
        return _turned(-sign, verdict.start, verdict.end + 1)
    if verdict.part in ("win", "lose"):
        links = ("against", "over", "from") if sign > 0 else ("to",)
        for place in range(verdict.end, min(verdict.end + _REACH + 1, len(words))):
            if words[place] in links and place + 1 in subject:
                is_customer = words[place] == "from" and words[place - 1] != "share"
                return None if is_customer else _turned(-sign, verdict.start, place + 2)
    return None


def _negate(cues: list[Cue], negation: Term) -> None:
    """Turns the first cue that holds `negation` or closely follows it."""
    for place, cue in enumerate(cues):
        if cue.end > negation.end and cue.start - negation.end < _REACH:
            turned = _turned(-cue.sign, min(cue.start, negation.start), cue.end)
            cues[place] = turned._replace(kind="denial") if cue.sign < 0 else turned
            return
