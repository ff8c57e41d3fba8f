"""The archive of headlines."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from stocktui.engine.news.headline import FeedItem, Headline, Mood, Social
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.database import Database

_COLUMNS = "id, symbol, published, timed, first_seen, title, publisher, url, relevant, label, score"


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


def latest(
    db: Database, symbols: Sequence[str], limit: int, relevant_only: bool, text: str = ""
) -> list[Headline]:
    rows = db.read(
        f"""SELECT {_COLUMNS} FROM headlines WHERE id IN (
            SELECT newest.id FROM json_each(?1) AS wanted, headlines AS newest WHERE newest.id IN (
                SELECT id FROM headlines WHERE symbol = wanted.value AND relevant >= ?2
                AND instr(lower(title || ' ' || coalesce(publisher, '')), lower(?3))
                ORDER BY published DESC LIMIT ?4
            )
        ) ORDER BY published DESC, id LIMIT ?4""",
        (json.dumps(symbols), relevant_only, text, limit),
    )
    return [
        Headline(
            id, symbol, _time(published), bool(timed), _time(seen), title, by, url, bool(about), label, score
        )
        for id, symbol, published, timed, seen, title, by, url, about, label, score in rows
    ]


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


def last_read(db: Database) -> datetime | None:
    """When the user last looked at the news."""
    return memos.get(db, "news seen", datetime)


def mark_read(db: Database, now: datetime) -> None:
    memos.put(db, "news seen", now)


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
