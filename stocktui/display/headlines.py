"""Headlines and moods as table cells. A mark always says what a colour does."""

from collections.abc import Sequence
from datetime import datetime

from stocktui.api.news import NewsRow
from stocktui.display import numbers
from stocktui.display.tables import Span
from stocktui.engine.news.headline import Mood, Social
from stocktui.engine.runtime.text import printable

_UNSCORED = ("…", "muted")
_MARKS = {"positive": ("▲", "up"), "negative": ("▼", "down"), "neutral": ("·", "muted")}
LEAN = 0.15  # The mean score past which a day's news is marked as good or bad.


def mark(label: str | None) -> Span:
    return _MARKS[label] if label else _UNSCORED


def score(value: float | None, label: str | None) -> Span:
    glyph, tone = mark(label)
    return "unscored" if value is None else f"{glyph} {value:+z.2f}", tone


def mood(of: Mood | None) -> Span:
    """The lean and the number of headlines. Neither no news, a dash, nor unscored news is neutral."""
    if of is None:
        return numbers.MISSING, "muted"
    if of.score is None:
        return f"{_UNSCORED[0]} {of.count:2}", "muted"
    glyph, tone = mark("positive" if of.score > LEAN else "negative" if of.score < -LEAN else "neutral")
    return f"{glyph} {of.count:2}", tone


def mood_in_words(of: Mood | None) -> Span:
    if of is None or of.score is None:
        return f"24 h: {'not scored yet' if of else 'no news'}", "muted"
    return f"24 h: {of.score:+z.2f} ({of.count})", mood(of)[1]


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
