"""What the store holds of headlines' relevance and scores.

A headline is pending until the present `version` has judged it. One that is off-topic may then have no score.
"""

from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

from stocktui.engine.news.headline import FeedItem, SentimentLabel
from stocktui.engine.runtime.database import Database


class Pending(NamedTuple):
    """A headline that is to be judged."""

    id: int
    title: str
    imported: bool  # It is relevant whatever its words.


class Verdict(NamedTuple):
    id: int
    relevant: bool
    label: SentimentLabel | None
    score: float | None


class Scored(NamedTuple):
    """A headline that is relevant or, if it has no score, still pending."""

    known: int
    score: float | None
    pending: Pending


def pending(db: Database, symbol: str, version: int, since: int = 0, limit: int = -1) -> list[Pending]:
    """The pending headlines from a time on, newest first."""
    rows = db.read(
        "SELECT id, title, imported FROM headlines WHERE symbol = ? AND published >= ? AND judge IS NOT ?"
        " ORDER BY published DESC LIMIT ?",
        (symbol, since, version, limit),
    )
    return [Pending(*row) for row in rows]


def count_pending(db: Database, symbol: str, version: int) -> int:
    query = "SELECT count(*) FROM headlines WHERE symbol = ? AND judge IS NOT ?"
    return int(db.read(query, (symbol, version))[0][0])


def newest_pending(db: Database, symbol: str, version: int) -> int | None:
    """When the newest pending headline was published."""
    rows = db.read(
        "SELECT published FROM headlines WHERE symbol = ? AND judge IS NOT ? ORDER BY published DESC LIMIT 1",
        (symbol, version),
    )
    return rows[0][0] if rows else None


def keep(db: Database, version: int, verdicts: Iterable[Verdict]) -> None:
    with db.write() as connection:
        connection.executemany(
            "UPDATE headlines SET judge = ?1, relevant = ?3, label = ?4, score = ?5 WHERE id = ?2",
            ((version, *verdict) for verdict in verdicts),
        )


def scores(db: Database, symbol: str, version: int, since: int) -> list[Scored]:
    """The headlines from a time on that are relevant or pending, newest first."""
    rows = db.read(
        "SELECT published, timed, iif(judge IS ?3, score, NULL), id, title, imported FROM headlines"
        " WHERE symbol = ?1 AND published >= ?2 AND (judge IS NOT ?3 OR relevant) ORDER BY published DESC",
        (symbol, since, version),
    )
    return [
        Scored(FeedItem(published, timed, "").known, score, Pending(*rest))
        for published, timed, score, *rest in rows
    ]


def cached(db: Database, symbol: str, version: int, titles: Collection[str]) -> dict[str, float]:
    """The scores that have been cached for any of these titles."""
    query = "SELECT digest, score FROM title_scores WHERE symbol = ? AND judge = ?"
    known = dict(db.read(query, (symbol, version)))
    return {title: known[digest] for title in titles if (digest := _digest(title)) in known}


def cache(db: Database, symbol: str, version: int, by_title: Mapping[str, float]) -> None:
    with db.write() as connection:
        connection.executemany(
            "REPLACE INTO title_scores (symbol, digest, judge, score) VALUES (?, ?, ?, ?)",
            ((symbol, _digest(title), version, score) for title, score in by_title.items()),
        )


def _digest(title: str) -> bytes:
    return blake2b(title.encode(errors="replace"), digest_size=8).digest()
