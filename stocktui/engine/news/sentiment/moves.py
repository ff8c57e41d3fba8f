"""Which quantity a word such as "rises" or "cuts" acts on."""

from collections.abc import Iterable

from stocktui.engine.news.sentiment.terms import DIRECTIONS, QUANTITIES, SIGNS, VERDICTS, Term

_AHEAD, _BEHIND = 4, 10  # How many words may lie between the two.
# A quantity beyond one of these is not the thing that moves: "falls on costs".
_PREPOSITIONS = frozenset({
    "on", "to", "for", "with", "at", "by", "from", "over", "into", "ahead", "before", "since", "about", ",",
    ":",
})  # fmt: skip
# Words after which a quantity is still the actor: "losses at the unit narrow".
_CONTINUATIONS = frozenset({
    "at", "for", "in", "of", "from", "per", "is", "are", "was", "were", "has", "have", "will", "to", "hit",
    "hits", "continue", "continues", "continued", "seen", "expected", "unexpectedly", "also", "come",
    "came", "comes",
})  # fmt: skip
_PAUSES = frozenset({",", ":"})
# Moves that can themselves be moved: "pares gains", "the slide deepens".
_NOUNS = frozenset({
    "gain", "gains", "rally", "rise", "surge", "climb", "decline", "declines", "fall", "drop", "slide",
    "slump",
})  # fmt: skip


def with_nouns(words: list[str], terms: list[Term]) -> list[Term]:
    """`terms`, with each move that another acts on made a quantity."""
    terms = list(terms)
    for place, term in enumerate(terms):
        if term.part not in ("rise", "fall") or words[term.start] not in _NOUNS:
            continue
        before, after = terms[max(place - 1, 0)], terms[min(place + 1, len(terms) - 1)]
        between = words[before.end : term.start]
        is_object = (
            before.part in ("cut", "less", "more") and len(between) <= 2 and _PREPOSITIONS.isdisjoint(between)
        )
        is_actor = (
            after.part in DIRECTIONS and after.start == term.end and words[after.start].endswith(("s", "ed"))
        )
        if is_object or is_actor:
            of_burden = before.end == term.start and QUANTITIES.get(before.part) == -1
            terms[place] = term._replace(part="boon" if (term.part == "rise") != of_burden else "ill")
    return terms


def quantity(words: list[str], terms: list[Term], place: int) -> Term | None:
    """The quantity that the term at `place` acts on, if any."""
    term = terms[place]
    ahead = _nearest(terms[place + 1 :], past={"idle", "strong", "weak"})
    if ahead and (
        ahead.start - term.end > _AHEAD or _PREPOSITIONS.intersection(words[term.end : ahead.start])
    ):
        ahead = None

    earlier = terms[:place]
    if earlier and earlier[-1].part in DIRECTIONS and earlier[-1].end == term.start:
        earlier.pop()  # "costs jump higher"
    behind = _nearest(reversed(earlier), past={other.part for other in earlier} - {*DIRECTIONS, *VERDICTS})
    if behind and not _reaches_back(term, behind, words):
        behind = None
    return (behind or ahead) if term.part in ("rise", "fall") else (ahead or behind)


def _reaches_back(term: Term, quantity: Term, words: list[str]) -> bool:
    """A burden is more often the cause than the thing that moves: "supply concerns keep oil down"."""
    between = words[quantity.end : term.start]
    if term.part not in DIRECTIONS or term.part not in SIGNS:
        return len(between) <= 1
    if QUANTITIES[quantity.part] < 0 and len(between) > 1:
        return len(between) <= _BEHIND and between[0] in _CONTINUATIONS and _PAUSES.isdisjoint(between)
    return len(between) <= _BEHIND and _PAUSES.isdisjoint(between[-1:])


def _nearest(terms: Iterable[Term], past: set[str]) -> Term | None:
    """The first run of quantities, as one term. In "growth fears", the bad one decides."""
    run = None
    for term in terms:
        if term.part not in QUANTITIES:
            if run or term.part not in past:
                break
        elif not run:
            run = term
        elif term.start == run.end or term.end == run.start:
            part = min(run.part, term.part, key=("ill", "cost", "boon", "measure").index)
            run = Term(part, min(run.start, term.start), max(run.end, term.end))
        else:
            break
    return run
