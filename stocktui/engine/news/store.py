"""The archive of headlines."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from stocktui.engine.news.headline import FeedItem, Headline, Mood, Social
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.text import folded

_COLUMNS = "id, symbol, published, timed, first_seen, title, publisher, url, relevant, label, score"
_LARGEST_PAGE = 20_000  # Rows.


class Candidate(NamedTuple):
    """A headline that a search has found. Unless it is `scored`, its label, score and relevance are void."""

    headline: Headline
    scored: bool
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


def unscored(db: Database, symbol: str, version: int, since: int, newest: int) -> list[tuple[int, str, bool]]:
    """The id, title and `imported` of those of the `newest` since a time that `version` has not scored."""
    return db.read(
        "SELECT id, title, imported FROM (SELECT * FROM headlines WHERE symbol = ? AND published >= ?"
        " ORDER BY published DESC LIMIT ?) WHERE judge IS NOT ?",
        (symbol, since, newest, version),
    )


def keep_scores(db: Database, version: int, verdicts: Iterable[tuple[bool, str, float, int]]) -> None:
    """Each verdict is: relevant, label, score, id."""
    with db.write() as connection:
        connection.executemany(
            "UPDATE headlines SET judge = ?, relevant = ?, label = ?, score = ? WHERE id = ?",
            ((version, *verdict) for verdict in verdicts),
        )


def latest(db: Database, symbols: Sequence[str], limit: int, relevant_only: bool) -> list[Headline]:
    """The newest of the headlines that have been scored."""
    rows = db.read(
        f"""SELECT {_COLUMNS} FROM headlines WHERE id IN (
            SELECT newest.id FROM json_each(?1) AS wanted, headlines AS newest WHERE newest.id IN (
                SELECT id FROM headlines WHERE symbol = wanted.value AND relevant >= ?2
                ORDER BY published DESC LIMIT ?3
            )
        ) ORDER BY published DESC, id LIMIT ?3""",
        (json.dumps(symbols), relevant_only, limit),
    )
    return [_headline(*row) for row in rows]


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

    Those that `version` has scored are left out unless they pass the other two conditions.
    """
    text = "title || ' ' || coalesce(publisher, '')"
    # SQLite folds only ASCII, so it just narrows the search, by the longest word.
    query = f"""SELECT judge IS :version, imported, {_COLUMNS} FROM headlines
        WHERE symbol = :symbol AND published <= :published AND (published < :published OR id > :id)
        AND (judge IS NOT :version OR (relevant >= :relevant AND label = coalesce(:label, label)))
        AND (instr(lower({text}), :word) OR length({text}) < length(CAST({text} AS BLOB)))
        ORDER BY published DESC, id LIMIT :page"""
    asked = {"symbol": symbol, "version": version, "relevant": relevant_only, "label": label}
    asked |= {"word": max(words, key=len, default=""), "published": 2**62, "id": 0}
    while rows := db.read(query, asked | {"page": page}):
        for scored, imported, *row in rows:
            if has_words(f"{row[5]} {row[6] or ''}", words):
                yield Candidate(_headline(*row), bool(scored), bool(imported))
        asked |= {"id": rows[-1][2], "published": rows[-1][4]}
        page = min(4 * page, _LARGEST_PAGE)


def has_words(text: str, words: Collection[str]) -> bool:
    """Whether the text has each of the folded words, in any order."""
    plain = folded(text) if words else ""
    return all(word in plain for word in words)


def moods(db: Database, symbols: Sequence[str], since: int) -> dict[str, Mood]:
    rows = db.read(
        "SELECT symbol, avg(score), count(*) FROM json_each(?) AS wanted CROSS JOIN headlines"
        " ON symbol = wanted.value WHERE published >= ? AND relevant GROUP BY symbol",
        (json.dumps(symbols), since),
    )
    return {symbol: Mood(score, count) for symbol, score, count in rows}


def scores(db: Database, symbol: str, since: int) -> list[tuple[int, int, float]]:
    """Each relevant headline's time, whether that time is exact, and its score."""
    return db.read(
        "SELECT published, timed, score FROM headlines WHERE symbol = ? AND published >= ? AND relevant",
        (symbol, since),
    )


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
