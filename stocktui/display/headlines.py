"""Headlines and moods as table cells. A mark always says what a colour does."""

from collections.abc import Sequence
from datetime import datetime

from stocktui.api.news import NewsRow
from stocktui.display import numbers
from stocktui.display.tables import Span
from stocktui.engine.news.headline import Mood, Social
from stocktui.engine.runtime.text import printable

_MARKS = {"positive": ("▲", "up"), "negative": ("▼", "down"), "neutral": ("·", "muted")}
LEAN = 0.15  # The mean score past which a day's news is marked as good or bad.


def mark(label: str) -> Span:
    return _MARKS[label]


def score(value: float, label: str) -> Span:
    glyph, tone = mark(label)
    return f"{glyph} {value:+z.2f}", tone


def mood(of: Mood | None) -> Span:
    """The lean and the number of headlines. No news is a dash, which is not the same as neutral."""
    if of is None:
        return numbers.MISSING, "muted"
    glyph, tone = mark("positive" if of.score > LEAN else "negative" if of.score < -LEAN else "neutral")
    return f"{glyph} {of.count:2}", tone


def mood_in_words(of: Mood | None) -> Span:
    return (f"24 h: {of.score:+z.2f} ({of.count})", mood(of)[1]) if of else ("24 h: no news", "muted")


def social(of: Social, now: datetime) -> list[Span]:
    if not of.posts:
        return [("StockTwits: no posts", "muted")]
    return [
        ("StockTwits ", "muted"),
        (f"▲ {of.count('positive')} ", "up"),
        (f"▼ {of.count('negative')} ", "down"),
        (f"of {len(of.posts)}, {numbers.age(of.posts[0].time, now)} ago", "muted"),
    ]


def age(headline: NewsRow, now: datetime) -> Span:
    recent = (now - headline.published).days < 1
    return (
        numbers.day(headline.published)
        if recent and not headline.timed
        else numbers.age(headline.published, now)
    ), "muted"


def words(drivers: Sequence[tuple[str, float]]) -> list[Span]:
    return [
        (f"{printable(word)} {weight:+.1f}  ", "up" if weight > 0 else "down") for word, weight in drivers
    ]
