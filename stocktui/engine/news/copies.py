"""One story, however several feeds word it."""

import html
import re
import unicodedata

from stocktui.engine.runtime import limits

_PUBLISHER = r"""(?:the\ )?(?:
    afp | ap | associated\ press | axios | barron['’]?s | bbc | benzinga | bloomberg | business\ ?wire | cnbc
  | cnn | coindesk | cointelegraph | economist | forbes | fortune | fox\ business | ft | globe\ and\ mail
  | guardian | gurufocus | ibd | information | investopedia | investor['’]?s\ business\ daily | investorplace
  | marketbeat | marketscreener | marketwatch | morningstar | motley\ fool | msn | nikkei\ asia | nyt | quartz
  | reuters | seeking\ ?alpha | simply\ wall\ st\.? | stocktwits | techcrunch | telegraph | thestreet
  | tipranks | tradingview | verge | wall\ street\ journal | wsj | yahoo!?(?:\ finance)? | zacks
  | (?:business|markets)\ insider | (?:pr\ |globe\ ?)newswire | (?:abc|cbs|nbc|fox|sky)\ news
  | (?:new\ york|financial|economic|los\ angeles)\ times | (?:washington|new\ york|financial)\ post
  | [\w.]+\.(?:com|net|org|co\.uk)
)(?:\ (?:news|business|uk|india|canada|australia|tv))?"""
_HEARSAY = r"(?:sources?|reports?|memo|filing|statement)(?:\ says?)?"
_DESK = r"""(?:
    (?:update|wrapup)(?:\ ?\d+)? | corrected(?:-official)? | correction | refile | rpt | exclusive | brief
  | urgent | breaking(?:\ news|views)? | just\ in | analysis | insight | focus | factbox | explainer | column
  | feature | interview | preview | newsmaker | special\ report | report | watch | video | opinion
  | moves | buzz | reuters | bloomberg | (?:us|global|emerging|canada)\ (?:stocks|markets)(?=-)
)"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_HEAD = re.compile(rf"(?:\s*(?:{_DESK}\s*[-–—:|]+(?!\d+(?:\.\d+)?%)|[(\[]{_DESK}[)\]][\s:–—-]*))+", _FLAGS)
_TAIL = re.compile(
    rf"""(?: (?:\ [-–—|]+\ ?|[|:—]\ ?) (?:{_PUBLISHER}|{_HEARSAY}|(?:\w+\ )?update) | ,\ {_HEARSAY}
           | \ \((?:{_PUBLISHER}|video|updated?)\) | \ by\ (?:reuters|investing\.com) )$""",
    _FLAGS,
)
_TAIL_LENGTH = 45  # Characters. Looking no further back is most of the speed.
_TAGS = re.compile(
    r"\((?:[A-Za-z]+: ?[A-Z][A-Z.-]*|(?!U[SK]\)|EU\))[A-Z][A-Z.]{0,6}(?:, [A-Z\d][A-Z\d.]{0,7})*)\)"
)
_STORY_WORDS = 5  # With fewer, a title may need its tickers to tell it from another.

_FIGURE = re.compile(
    r"((?<![^\s(])[-−])?([$€£¥]?\d[\d,]*(?:\.\d+)?)"
    r"(?:[ -]?(b(?:illio|l)?n|m(?:illio|l)?n|t(?:rillio|rl)?n|[bmt]|pct|per ?cent)\b)?"
)
# Punctuation, spaces and Latin accents. Other marks stay: an arrow or an emoji may be all the news.
_NOISE = re.compile(r"""[\s!-#&-/:;?@\[-`{-~\u00ab\u00ad\u00bb\u0300-\u036f\u200b-\u2027\u3001\u3002]+""")


def without_source(title: str) -> str:
    """`title` less tails such as " - Reuters" and ", sources say"."""
    while tail := _TAIL.search(title, max(len(title) - _TAIL_LENGTH, 0)):
        title = title[: tail.start()].rstrip()
    return title


def story_key(title: str) -> str:
    """Equal for copies of one story. Every word and figure of the story itself counts, in its order."""
    title = " ".join(html.unescape(title[: limits.TEXT_LENGTH]).split())
    story = without_source(title)
    if "(" in story and len((untagged := _TAGS.sub("", story)).split()) >= _STORY_WORDS:
        story = without_source(untagged.rstrip())
    if head := _HEAD.match(story):
        story = story[head.end() :]
    story = unicodedata.normalize("NFKD", story).casefold().replace("&", "and")
    return _NOISE.sub("", _FIGURE.sub(_figure, story)) or title


def _figure(match: re.Match[str]) -> str:
    """Spells a sign, a decimal point and a unit in marks that outlast the loss of punctuation."""
    minus, digits, unit = match.groups("")
    unit = "%" if unit.startswith("p") else unit[:1]
    return f"<{'−' if minus else ''}{digits.replace('.', '·')}>{unit}"
