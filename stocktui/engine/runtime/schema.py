"""The store's tables, version by version."""

import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

# Each folder here takes the schema from the version before it to its own.
MIGRATIONS = Path(__file__).with_name("migrations")
USER_TABLES = (
    "alerts",
    "alert_states",
    "fired",
    "lots",  # Of format 1.
    "transactions",
    "mapped_symbols",
    "watchlists",
    "imports",
    "headlines",
    "issued_forecasts",
    "chosen_models",
)
"""The tables that cannot be fetched or computed again. The others are caches."""
_SYMBOL = "typeof(symbol) = 'text' AND symbol NOT GLOB '*[^A-Z0-9.=&^_+-]*'"
SOUND_ROWS = {
    "alerts": f"{_SYMBOL} AND kind GLOB '[a-z]*' AND kind NOT GLOB '*[^a-z]*' AND date(priced) = priced"
    " AND abs(level) <= 1e15 AND created BETWEEN 0 AND 1e10",
    "transactions": "date(day) = day AND typeof(sequence) = 'integer'"
    " AND type || symbol NOT GLOB '*[^&-z]*'"
    " AND ifnull(quantity, '') || ifnull(price, '') || ifnull(amount, '') || ifnull(fee, '')"
    " NOT GLOB '*[^0-9.eE+-]*'",
    "watchlists": "iif(json_valid(list), json_type(list, '$.name') = 'text', 0)",
}
"""What is true of every row of the user's small tables, unless it is damaged. SQLite has no checksums."""


class Malformed(sqlite3.DatabaseError):
    """Damage that SQLite itself does not notice."""


def version_of(connection: sqlite3.Connection) -> int:
    if (version := int(connection.execute("PRAGMA user_version").fetchone()[0])) < 0:
        raise Malformed("its format is no number of ours")
    return version


def newest(migrations: Path) -> int:
    return max(int(folder.name) for folder in migrations.iterdir())


def migrate(connection: sqlite3.Connection, migrations: Path, target: int) -> None:
    """Takes the schema up to a version, in one transaction."""
    connection.create_function("crc32", 1, zlib.crc32)
    connection.create_function("in_full", 1, str)  # SQLite's own text for a number has only 15 digits.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for version in range(version_of(connection) + 1, target + 1):
            for script in sorted((migrations / str(version)).glob("*.sql")):
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version}")


def _statements(script: Path) -> Iterator[str]:
    """The statements of an SQL file. `executescript` would commit the transaction that they belong in."""
    statement = ""
    for line in script.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
