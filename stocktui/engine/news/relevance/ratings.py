"""Whether a bank is named only for its opinion of something else."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE
_REST_OF_NAME = re.compile(
    r"(?:,?\ (?:&\ co(?:mpany)?|group|inc|corp|securities|research|capital|markets)\b\.?|\ \([\w:.\ ]+\))*",
    _FLAGS,
)
_RATING = r"""(?: (?:up|down)grad\w+ | price\ targets? | target\ price | pt | rating | coverage | top\ picks?
  | bullish | bearish | (?:over|under|equal[\ -]?)weight | (?:out|under)perform | initiat\w+ | reiterat\w+
  | (?:to|at|a|with|as)\ (?:buy|sell|hold|neutral) )"""
_OWN_AFFAIRS = re.compile(
    r"""\b(?: its|it(?!'s|\ sees|\ is\ time)|own|dividend|buybacks?|jobs|staff|employees|workers|bankers
      |bonus\w*|pay|ceo|cfo|chief|head|guidance|nii|net\ interest|trading|investment\ banking|profitability
      |expenses?|costs|prime\ rate|branch\w*|customers|clients|loans?|q[1-4]|quarter\w*|profit|fees?
      |full-year|wage )\b""",
    _FLAGS,
)
_OWN_AFFAIRS_WORDS = 4  # Words after the verb.

_ANALYSTS = re.compile(
    r"(?:'s)?\ (?:[\w.]+\ ){0,2}?(?:(?:analyst|strategist|economist|top\ pick)s?|survey|conference)\b", _FLAGS
)
_IS_RATED = re.compile(
    r"(?:'s)?\ (?:stock|shares|earnings|q[1-4]|gets|receives|is|a|among|wins|ceo|cfo)\b", _FLAGS
)
_OPINION_VERB = re.compile(
    r""":?\ (?:just\ |still\ |now\ |double[\ -])?(?: (?:up|down)grade[sd](?!\ (?:at|to|by|on|as|after|from)\b)
      |initiates|reiterates|maintains|reaffirms|recommends|likes|loves|prefers|favou?rs|rates|says|sees
      |expects|predicts|warns|forecasts|thinks|flags|touts|sticks\ to|bullish|bearish
      |(?:turns|stays|remains|is|gets)\ (?:more\ |less\ )?(?:bullish|bearish|cautious|positive) )\b""",
    _FLAGS,
)
_REVISION_VERB = re.compile(
    rf"""\ (?:raises|lifts|boosts|hikes|ups|increases|cuts|lowers|trims|slashes|reduces|adjusts|sets|keeps
      |gives|starts|resumes|names|adds|calls|picks|lists|reveals)\b
      (?=.*\b(?:{_RATING}|target|forecasts?|estimates?|stocks|odds)\b)""",
    _FLAGS,
)
_RATING_BEFORE = re.compile(
    rf"""\b(?:{_RATING}|target|estimates|cut|raised|lowered|started|resumed|rated|analysts?)\b
      .*\b(?:at|by|from)\ $""",
    _FLAGS,
)
_RATING_AFTER = re.compile(r"\ (?:(?:up|down)grade|note|call|price\ target\ (?:hike|cut|boost))\b", _FLAGS)
_CITED = re.compile(r"\b(?:says|according\ to|per|warns)\ $", _FLAGS)
_ATTRIBUTION = re.compile(r"\w\W?(?::|\ -+)\ ?$", _FLAGS)


def is_rating(title: str, start: int, end: int) -> bool:
    """Whether the bank's name, from `start` up to `end`, stands only for the source of an opinion."""
    before = title[:start]
    after = _REST_OF_NAME.sub("", title[end:], count=1)
    if verb := _OPINION_VERB.match(after) or _REVISION_VERB.match(after):
        return not _OWN_AFFAIRS.search(" ".join(after[verb.end() :].split()[:_OWN_AFFAIRS_WORDS]))
    if _IS_RATED.match(after):
        return False
    if _ANALYSTS.match(after) or _RATING_BEFORE.search(before):
        return True
    if _RATING_AFTER.match(after):
        return before.lower().endswith((" on ", " after ", " despite ", " following "))
    is_last = not re.match(r"\s*\w", after)
    return is_last and bool(
        _CITED.search(before) or (_ATTRIBUTION.search(before) and not after.startswith(","))
    )
