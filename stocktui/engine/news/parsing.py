"""What the feeds send, as headlines and posts."""

import calendar
import io
import json
import re
from datetime import UTC, datetime
from typing import Any

from stocktui.engine.news.headline import FeedItem, Post, SentimentLabel
from stocktui.engine.runtime.text import link, plain
from stocktui.errors import SourceError

_TAGS: dict[Any, tuple[SentimentLabel, float]] = {"Bullish": ("positive", 1), "Bearish": ("negative", -1)}
# Google stamps an item whose time it has lost with midnight in California, in summer or in winter.
_PACIFIC_MIDNIGHTS = (7 * 3600, 8 * 3600)


def yahoo(articles: list[dict[str, Any]], now: datetime) -> list[FeedItem]:
    items = []
    for article in articles:
        content = article["content"]
        published = datetime.fromisoformat(content["pubDate"]) if content["pubDate"] else now
        url = (content["canonicalUrl"] or content["clickThroughUrl"] or {}).get("url")
        publisher = (content["provider"] or {}).get("displayName")
        items.append(_item(int(published.timestamp()), content["title"], publisher, url, now))
    return [item for item in items if item.title]


def feed(body: bytes, now: datetime, publisher: str | None = None) -> list[FeedItem]:
    """RSS or Atom. An item that names no publisher gets `publisher`, or else the feed's title."""
    import feedparser

    parsed = feedparser.parse(io.BytesIO(body))
    if not parsed.get("version") or (parsed.bozo and not parsed.entries):
        raise SourceError("the answer was not a feed" if body.strip() else "the answer was empty")
    items = []
    for entry in parsed.entries:
        stamp = entry.get("published_parsed") or ("updated_parsed" in entry and entry.updated_parsed)
        published = calendar.timegm(stamp) if stamp else int(now.timestamp())
        title = entry.get("title", "")
        if title and "html" in entry.title_detail.type:
            title = re.sub(r"</?[a-zA-Z][^<>]*>", "", title)
        source = entry.get("source", {}).get("title") or publisher or parsed.feed.get("title")
        item = _item(published, title, source, entry.get("link"), now)
        if item.title:
            # A feed that gives only the day has midnight for a time.
            items.append(item._replace(timed=item.published % 86_400 != 0))
    return items


def google(body: bytes, now: datetime) -> list[FeedItem]:
    return [
        item._replace(
            title=item.title.removesuffix(f" - {item.publisher}"),
            timed=item.published % 86_400 not in _PACIFIC_MIDNIGHTS,
        )
        for item in feed(body, now)
    ]


def stocktwits(body: bytes) -> list[Post]:
    """A post that its writer did not tag comes as neutral."""
    try:
        messages = json.loads(body)["messages"]
    except (ValueError, KeyError):
        raise SourceError("unavailable") from None
    posts = []
    for message in messages:
        tag = _TAGS.get(((message.get("entities") or {}).get("sentiment") or {}).get("basic"))
        time = datetime.fromisoformat(message["created_at"]).astimezone(UTC)
        label, score = tag or ("neutral", 0.0)
        posts.append(Post(time, plain(message["body"]), label, score, tag is not None))
    return sorted(posts, key=lambda post: post.time, reverse=True)


def _item(
    published: int, title: str | None, publisher: str | None, url: str | None, now: datetime
) -> FeedItem:
    # A feed's clock can be wrong, and nothing is from the future.
    dated = 0 <= published < int(now.timestamp())
    return FeedItem(
        published if dated else int(now.timestamp()),
        True,
        plain(title or ""),
        plain(publisher or "") or None,
        link(url),
        dated,
    )
