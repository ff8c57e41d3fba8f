"""Alerts, and what each has seen, in the store."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import NamedTuple

from stocktui.engine.analysis.expressions import stored_expression
from stocktui.engine.market import split_events
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.stored_json import decoded, encoded
from stocktui.engine.watch.alerts.alert import PRICE_KINDS, Alert, AlertKind, AlertState


class StoredAlert(NamedTuple):
    """A row of `alerts`."""

    id: int | None
    symbol: str
    kind: AlertKind
    level: float
    priced: str  # The day whose share prices `level` and `expression` are in.
    created: float
    expression: str
    short: bool
    scope: str | None


_COLUMNS = ", ".join(StoredAlert._fields)


def rows(db: Database) -> list[StoredAlert]:
    return [StoredAlert(*row) for row in db.read(f"SELECT {_COLUMNS} FROM alerts ORDER BY id")]


def as_alert(db: Database, row: StoredAlert, crossing: str | None = None) -> Alert:
    """The alert in today's shares. One on many symbols is about their prices as they are, whatever splits."""
    created, shares = datetime.fromtimestamp(row.created, UTC), 1.0
    condition = stored_expression(row.expression)
    if row.kind in PRICE_KINDS or (condition and row.symbol and condition.in_shares):
        shares = split_events.shares_since(db, row.symbol, date.fromisoformat(row.priced), created)
    details = (row.expression, bool(row.short), row.scope, shares)
    return Alert(row.id or 0, row.symbol, row.kind, row.level / shares, created, crossing, *details)


def insert(db: Database, row: StoredAlert) -> int:
    with db.edit() as connection:
        places = ", ".join("?" * len(row))
        return connection.execute(f"INSERT INTO alerts ({_COLUMNS}) VALUES ({places})", row).lastrowid or 0


def delete(db: Database, id: int) -> None:
    with db.edit() as connection:
        connection.execute("DELETE FROM alerts WHERE id = ?", (id,))
        connection.execute("DELETE FROM alert_states WHERE alert = ?", (id,))


def exists(db: Database, id: int) -> bool:
    return bool(db.read("SELECT 1 FROM alerts WHERE id = ?", (id,)))


def states(db: Database, id: int) -> dict[str, AlertState]:
    """An alert's state on each symbol that has one."""
    return decoded(db.read("SELECT symbol, state FROM alert_states WHERE alert = ?", (id,)), AlertState)


def write_states(db: Database, id: int, changed: Iterable[tuple[str, AlertState]]) -> None:
    """Stores an alert's states on some symbols. An empty state is not kept."""
    with db.write() as connection:
        for symbol, state in changed:
            connection.execute("DELETE FROM alert_states WHERE alert = ? AND symbol = ?", (id, symbol))
            if state != AlertState():
                connection.execute(
                    "INSERT INTO alert_states (alert, symbol, state) VALUES (?, ?, ?)",
                    (id, symbol, encoded(state)),
                )
