"""Headlines, and the mood that they add up to."""

from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

SentimentLabel = Literal["negative", "neutral", "positive"]


class FeedItem(NamedTuple):
    """A headline as a feed or a file gives it."""

    published: int  # Seconds since 1970.
    timed: bool  # False if only the day is known.
    title: str
    publisher: str | None = None
    url: str | None = None
    dated: bool = True  # False if `published` is only when it was fetched.

    @property
    def known(self) -> int:
        """When it is sure to have been out."""
        return self.published if self.timed else self.published + 86_400


class Headline(msgspec.Struct, frozen=True):
    """A story in the archive, with its score for one symbol, or None while it is unscored."""

    id: int
    symbol: str
    published: datetime
    timed: bool
    first_seen: datetime
    title: str
    publisher: str | None
    url: str | None
    relevant: bool
    label: SentimentLabel | None
    score: float | None


class Mood(msgspec.Struct, frozen=True):
    """The relevant headlines of the last 24 hours. A symbol without any has no Mood."""

    score: float | None  # None while any of them is unscored.
    count: int  # Until then, it has those that may yet prove off-topic.


class Post(msgspec.Struct, frozen=True):
    """A message on StockTwits."""

    time: datetime
    text: str
    label: SentimentLabel
    score: float
    tagged: bool  # The label is the poster's own, and scores in full.


class Social(msgspec.Struct, frozen=True):
    """A symbol's latest StockTwits posts, newest first."""

    posts: tuple[Post, ...]

    def count(self, label: SentimentLabel) -> int:
        return sum(post.label == label for post in self.posts)
