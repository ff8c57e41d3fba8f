"""Whether two amounts show a change for the better: "loss of 5m vs 8m", "to 12 from 10", "from 10 to 12"."""

from stocktui.engine.news.sentiment.terms import QUANTITIES, Term
from stocktui.engine.news.sentiment.tokens import NUMBER, Tokens

_REACH = 5  # Words between a link such as "vs" or "to" and its amount.
_UNITS = {
    **dict.fromkeys(("cent", "cents"), 0.01),
    **dict.fromkeys(("%", "percent", "pct"), 1.0),
    **dict.fromkeys(("k", "thousand"), 1e3),
    **dict.fromkeys(("m", "mn", "mln", "million"), 1e6),
    **dict.fromkeys(("b", "bn", "bln", "billion"), 1e9),
}


def compare(
    tokens: Tokens, terms: list[Term], versus: Term, start: int, end: int
) -> tuple[int, int, int] | None:
    """The sign and the span of the change around `versus`, in the clause from `start` up to `end`."""
    words, link = tokens.words, tokens.words[versus.start]
    if link == "consensus":  # "EPS 74 cents vs 70 cents a year ago; consensus 86 cents"
        start = 0
    amounts = [place for place in range(start, end) if words[place] == NUMBER and not _is_year(tokens, place)]
    before = [place for place in amounts if place < versus.start]
    after = [place for place in amounts if place >= versus.end]
    if not after or after[0] - versus.end > _REACH:
        return None
    old = after[0]
    if link == "from" and len(after) > 1 and "to" in words[old : after[1]][:_REACH]:
        new = after[1]
    elif before and (
        link != "from"
        or "to" in words[start : before[-1]][-_REACH:]
        or _unit(words, before[-1]) == _unit(words, old)
    ):
        new = before[0 if link == "consensus" else -1]
    else:
        return None

    new_unit, old_unit = _unit(words, new), _unit(words, old)
    if (new_unit == 1) != (old_unit == 1):
        return None  # "up 5% from 10 million"
    # A bare amount shares the other's unit ("from 10 to 12 million"), but never cents ("$1 vs 40 cents").
    shared = max(new_unit, old_unit, 1)
    new_worth = _worth(tokens, terms, new) * (new_unit or shared)
    old_worth = _worth(tokens, terms, old) * (old_unit or shared)
    change = new_worth - old_worth
    return (1 if change > 0 else -1, min(new, versus.start), max(new, old) + 1) if change else None


def _is_year(tokens: Tokens, place: int) -> bool:
    digits = tokens.quote(place, place + 1)
    return len(digits) == 4 and digits.isdigit() and digits.startswith(("19", "20"))


def _unit(words: list[str], place: int) -> float:
    """0 if none is stated."""
    return _UNITS.get(words[place + 1], 0) if place + 1 < len(words) else 0


def _worth(tokens: Tokens, terms: list[Term], place: int) -> float:
    """The number at `place`, below 0 if it is an amount of something bad."""
    digits = tokens.quote(place, place + 1)
    whole, _, decimals = digits.lstrip("-−$€£¥").replace(",", "").partition(".")
    size = float(f"{whole}.{decimals.replace('.', '')}")
    signs = [QUANTITIES[term.part] for term in terms if term.end <= place and term.part in QUANTITIES]
    return -size if digits[0] in "-−" or signs[-1:] == [-1] else size
