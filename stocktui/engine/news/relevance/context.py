"""Whether a word such as Target, Visa or Gap is a name, judged by the words around it."""

import re

_WORD = re.compile(r"(?<= )[A-Za-z]{4,}")
_FLAGS = re.IGNORECASE | re.VERBOSE
_COMPANY_AFTER = re.compile(
    r"""'s\b | ,?\ (?:inc|corp|corporation|plc|ltd|group|holdings)\b | \ \((?:\w+:\ ?)?(?-i:[A-Z.]{1,6})\)
      | \ (?:stock|shares|shareholders|earnings|ceo|cfo|q[1-4]|quarterly|\w+[\ -]quarter)\b""",
    _FLAGS,
)
_NOUN_BEFORE = re.compile(r"(?:\b(?:a|an|the|its|their|his|her|your|our|this|price)\ |[\d%]\ )$", _FLAGS)
# What a name follows when it opens a clause, and when it is an object.
_CLAUSE_START_BEFORE = re.compile(
    r"""(?: ^\W* | [-,:;.?!|(&"']\ ?
      | \b(?:and|or|as|but|after|while|why|how|vs|says|if|when|that|what|retailer|maker|rival)[ ]
      | (?:^|[:?.]\ |\b(?:why|how|where)\ )(?:is|will|can|could|should|does|did|has)\ )$""",
    _FLAGS,
)
_PREPOSITION_OR_VERB_BEFORE = re.compile(
    r"""\b(?:at|in|of|on|for|with|from|by|against|than|like|about|over|buy|buys|buying|sell|sells|selling
      |sues?|joins?|(?:up|down)grades?|beats|acquires?|boycotts?)\ $""",
    _FLAGS,
)
# What follows a name when it ends a phrase, and when it does something.
_PHRASE_END_AFTER = re.compile(
    r"\W*$ | [,:;?!)] | \ (?:-|&|and|or|vs|after|as|amid|over|ahead|before|in|on|for|with|at)(?!\w)", _FLAGS
)
_VERB_AFTER = re.compile(
    r"""\ (?: [a-z]+(?:[^su\W]s|ed|ing|ly) | is|to|will|can|could|may|might|must|just|still|now|a|an|the|up
      |down|set|beat|cut|hit|won|lost|fell|rose|sank|said|store|profit|revenue|outlook|dividend|boss|chief
      |price\ target )\b""",
    _FLAGS,
)
_TICKER_AFTER = re.compile(r": ?[A-Z.]+\)|:[A-Z]+\b")
_LEFT_CONTEXT = 16  # Characters, which is all that the patterns need.


def is_title_case(title: str) -> bool:
    """Whether most words have a capital, which then marks no name: "Fed Misses Its Target"."""
    words = _WORD.findall(title)
    return sum(word[0].isupper() for word in words) >= 0.75 * len(words)


def in_brackets(title: str, place: int) -> bool:
    return title.rfind("(", 0, place) > title.rfind(")", 0, place)


def is_exchange(title: str, end: int) -> bool:
    """Whether the name that ends at `end` labels a ticker, as in "(NASDAQ: AAPL)"."""
    return bool(_TICKER_AFTER.match(title, end))


def is_name(title: str, start: int, end: int) -> bool:
    """Whether the capitalised word from `start` up to `end` is a name."""
    left = max(start - _LEFT_CONTEXT, 0)
    is_noun = _NOUN_BEFORE.search(title, left, start)
    if _COMPANY_AFTER.match(title, end):
        return not (is_noun and is_noun[0].lower() == "price ")
    starts_clause = _CLAUSE_START_BEFORE.search(title, left, start)
    if not starts_clause and not is_title_case(title):
        # A capital inside a sentence marks a name, though perhaps a longer one: "Harrison Ford".
        before = title[:start].split()
        in_longer_name = (len(before) > 1 and before[-1].istitle()) or title[end + 1 : end + 3].istitle()
        if not in_longer_name:
            return True
    if is_noun:
        return False
    if title.endswith(", ", 0, start):
        return True  # One of a list: "Amazon, Visa Reach Deal".
    ends_phrase, has_verb = _PHRASE_END_AFTER.match(title, end), _VERB_AFTER.match(title, end)
    return bool(
        (starts_clause or _PREPOSITION_OR_VERB_BEFORE.search(title, left, start))
        and (ends_phrase or has_verb)
    )
