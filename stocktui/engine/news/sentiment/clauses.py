"""A text cut into clauses, each with its cues and its standing in the whole."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import pairwise

from stocktui.engine.news.sentiment import cues
from stocktui.engine.news.sentiment.cues import Cue
from stocktui.engine.news.sentiment.terms import DIRECTIONS, QUANTITIES, SIGNS, Term
from stocktui.engine.news.sentiment.tokens import LINK, Tokens

_LINKS = frozenset({"but", "despite", "as", "while"})
_STOPS = frozenset({";", ".", "!", "?", "|", "—", "-", "–", "--", LINK})
# These part two clauses only where each side has something to say: not in "Apple, Intel and AMD fall".
_PAUSES = frozenset({",", "and", ":", "on"})
_PRONOUNS = frozenset(
    {"it", "its", "they", "their", "company", "firm", "which", "says", "sees", "posts", "reports"}
)


@dataclass(slots=True)
class Clause:
    start: int
    end: int
    cues: list[Cue]
    # "main"; "but", which outweighs it; "as", its cause; "despite", which is outweighed; or, where there is
    # a subject, "aside" for news of someone else, and "context" if that is all the news there is.
    role: str


def parse(tokens: Tokens, terms: list[Term], subject: Set[int]) -> list[Clause]:
    """`subject` holds the places of the words that name it, and may be empty."""
    clauses, ours, acts = [], [], False
    edges = [(0, "main"), *_breaks(tokens.words, terms), (len(tokens.words), "")]
    for (start, link), (end, _) in pairwise(edges):
        own = [term for term in terms if start <= term.start < end]
        role = link if link in ("but", "as", "despite") else "main"
        clauses.append(Clause(start, end, cues.read(tokens, own, start, end, subject), role))
        if named := [place for place in subject if start <= place < end]:
            # In "Citi upgrades Apple, downgrades Intel", the second verb is not Apple's.
            acts = not any(term.part in ("upgrade", "downgrade") and term.end <= min(named) for term in own)
        else:
            acts = acts and _carries_on(tokens.words, own, start)
        ours.append(bool(named) or acts)

    if subject:
        has_news = any(clause.cues for clause, is_ours in zip(clauses, ours, strict=True) if is_ours)
        for clause, is_ours in zip(clauses, ours, strict=True):
            if not is_ours:
                clause.role = "aside" if has_news else "context"
        first = next(clause for clause, is_ours in zip(clauses, ours, strict=True) if is_ours)
        if first.role != "despite":
            first.role = "main"
    for clause, following in pairwise(clauses):
        if following.role == "but" and following.cues and clause.role == "main":
            clause.role = "despite"
    if not any(clause.cues and clause.role in ("main", "but", "as") for clause in clauses):
        for clause in clauses:
            if clause.role == "despite" and clause.cues:  # Nothing outweighs it after all.
                clause.role = "as"
    return clauses


def _breaks(words: list[str], terms: list[Term]) -> Iterator[tuple[int, str]]:
    """Where each later clause starts, and what links it to the one before."""
    links = {term.start: term.part for term in terms if term.part in _LINKS}
    links |= {place: "main" for place, word in enumerate(words) if word in _STOPS}
    news = [term.start for term in terms if term.part in SIGNS]
    inside = {place for term in terms for place in range(term.start + 1, term.end)}
    start = 0
    for place, word in enumerate(words):
        link = links.get(place)
        if not link and word in _PAUSES and place not in inside:
            end = min((later for later in links if later > place), default=len(words))
            has_spoken = any(start <= spot < place for spot in news) or links.get(start) == "despite"
            if has_spoken and any(place < spot < end for spot in news):
                link = "as" if word == "on" else "main"
        if link:
            start = place
            yield place, link


def _carries_on(words: list[str], terms: list[Term], start: int) -> bool:
    """Whether a clause has no actor of its own: "but cuts outlook", not "as Intel slumps"."""
    opening = terms[0].end if terms and terms[0].start == start else start + 1
    if words[start] == "on" or _PRONOUNS.intersection(words[opening : opening + 2]):
        return True
    return any(
        term.start == opening and (term.part in SIGNS or term.part in DIRECTIONS or term.part in QUANTITIES)
        for term in terms
    )
