"""The archive of headlines."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from stocktui.engine.news.headline import FeedItem, Headline, Mood, Social
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.text import folded

_COLUMNS = "id, symbol, published, timed, first_seen, title, publisher, url, relevant, label, score"
MOOD_SECONDS = 86_400
_LARGEST_PAGE = 20_000  # Rows.


class Candidate(NamedTuple):
    """A headline that a search has found. Unless it is `judged`, its label, score and relevance are void."""

    headline: Headline
    judged: bool
    imported: bool


def between(db: Database, symbol: str, start: int, end: int) -> list[FeedItem]:
    rows = db.read(
        "SELECT published, timed, title FROM headlines WHERE symbol = ? AND published BETWEEN ? AND ?",
        (symbol, start, end),
    )
    return [FeedItem(*row) for row in rows]


def has_title(db: Database, symbol: str, title: str) -> bool:
    return bool(db.read("SELECT 1 FROM headlines WHERE symbol = ? AND title = ? LIMIT 1", (symbol, title)))


def add(db: Database, symbol: str, items: Iterable[FeedItem], seen: datetime, imported: bool) -> None:
    first_seen = int(seen.timestamp())
    with db.write() as connection:
        connection.executemany(
            "INSERT INTO headlines (symbol, first_seen, imported, published, timed, title, publisher, url)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((symbol, first_seen, imported, *item[:5]) for item in items),
        )


def latest(db: Database, symbol: str, limit: int) -> list[Headline]:
    """The newest of a symbol's headlines that are known to be relevant, scored or not."""
    rows = db.read(
        f"SELECT {_COLUMNS} FROM headlines WHERE symbol = ? AND coalesce(relevant, imported)"
        " ORDER BY published DESC, id LIMIT ?",
        (symbol, limit),
    )
    return [replace(_headline(*row), relevant=True) for row in rows]


def time_of_newest(db: Database, symbol: str, count: int) -> int:
    """When the oldest of a symbol's newest so many headlines was published. 0 if it has fewer."""
    query = "SELECT published FROM headlines WHERE symbol = ? ORDER BY published DESC LIMIT 1 OFFSET ?"
    rows = db.read(query, (symbol, count - 1))
    return rows[0][0] if rows else 0


def symbols_after(db: Database, id: int) -> set[str]:
    """The symbols of the headlines that were stored after this one."""
    return {
        symbol
        for (symbol,) in db.read("SELECT DISTINCT symbol FROM headlines NOT INDEXED WHERE id > ?", (id,))
    }


def candidates(
    db: Database,
    symbol: str,
    words: Sequence[str],
    version: int,
    relevant_only: bool,
    label: str | None,
    page: int,
) -> Iterator[Candidate]:
    """A symbol's headlines that have all the folded `words`, newest first, read a growing `page` at a time.

    `relevant_only` leaves out those that `version` has judged off-topic, and `label` all that lack it.
    """
    text = "title || ' ' || coalesce(publisher, '')"
    # SQLite folds only ASCII, so it just narrows the search, by the longest word.
    query = f"""SELECT judge IS :version, imported, {_COLUMNS} FROM headlines
        WHERE symbol = :symbol AND published <= :published AND (published < :published OR id > :id)
        AND iif(judge IS :version, relevant >= :relevant AND label IS coalesce(:label, label), :label IS NULL)
        AND (instr(lower({text}), :word) OR length({text}) < length(CAST({text} AS BLOB)))
        ORDER BY published DESC, id LIMIT :page"""
    asked = {"symbol": symbol, "version": version, "relevant": relevant_only, "label": label}
    asked |= {"word": max(words, key=len, default=""), "published": 2**62, "id": 0}
    while rows := db.read(query, asked | {"page": page}):
        for judged, imported, *row in rows:
            if has_words(f"{row[5]} {row[6] or ''}", words):
                yield Candidate(_headline(*row), bool(judged), bool(imported))
        asked |= {"id": rows[-1][2], "published": rows[-1][4]}
        page = min(4 * page, _LARGEST_PAGE)


def has_words(text: str, words: Collection[str]) -> bool:
    """Whether the text has each of the folded words, in any order."""
    plain = folded(text) if words else ""
    return all(word in plain for word in words)


def moods(db: Database, symbols: Sequence[str], now: datetime) -> dict[str, Mood]:
    rows = db.read(
        "SELECT symbol, iif(count(score) = count(*), avg(score), NULL), count(*)"
        " FROM json_each(?) AS wanted CROSS JOIN headlines ON symbol = wanted.value"
        " WHERE published >= ? AND relevant IS NOT 0 GROUP BY symbol",
        (json.dumps(symbols), int(now.timestamp()) - MOOD_SECONDS),
    )
    return {symbol: Mood(score, count) for symbol, score, count in rows}


def social(db: Database, symbol: str) -> Social | None:
    return memos.get(db, f"social:{symbol}", Social)


def keep_social(db: Database, symbol: str, posts: Social) -> None:
    memos.put(db, f"social:{symbol}", posts)


def last_id(db: Database, seen_by: datetime | None = None) -> int:
    """The id of the headline that was stored last, or last by some time. Ids only grow."""
    where = f"WHERE first_seen <= {int(seen_by.timestamp())}" if seen_by else ""
    return int(db.read(f"SELECT coalesce(max(id), 0) FROM headlines {where}")[0][0])


def read_marks(db: Database) -> dict[str, int]:
    """By symbol, the last id when the user looked at its news. Under "" is that for any other symbol."""
    marks = memos.under(db, "news read:", int)
    if "" not in marks:  # The first look, or the first since 0.1.0 kept one time for all symbols.
        marks[""] = last_id(db, memos.get(db, "news seen", datetime))
    return marks


def keep_read_marks(db: Database, marks: dict[str, int]) -> None:
    with db.write():
        for symbol, id in marks.items():
            memos.put(db, f"news read:{symbol}", id)


def _headline(*row: Any) -> Headline:
    id, symbol, published, timed, seen, title, by, url, relevant, label, score = row
    return Headline(
        id, symbol, _time(published), bool(timed), _time(seen), title, by, url, bool(relevant), label, score
    )


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
