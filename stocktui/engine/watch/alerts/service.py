"""Keeping alerts, and checking them against the store."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from functools import partial
from typing import Any

from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market import split_events, symbols
from stocktui.engine.news import store as news_store
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.watch.alerts import conditions, delivery
from stocktui.engine.watch.alerts.alert import PRICE_KINDS, Alert, FiredAlert, parse
from stocktui.errors import StocktuiError

_COLUMNS = "id, symbol, kind, level, priced, created, crossing"


class Alerts:
    """The user's alerts, and the history of those that fired."""

    def __init__(self, context: Context, snapshots: Snapshots) -> None:
        self._context = context
        self._db = context.db
        self._snapshots = snapshots
        self._removed: dict[int, Any] = {}  # The rows that this process has deleted, as they were stored.

    def all(self) -> list[Alert]:
        return [self._alert(*row) for row in self._db.read(f"SELECT {_COLUMNS} FROM alerts ORDER BY id")]

    def symbols(self) -> list[str]:
        return [symbol for (symbol,) in self._db.read("SELECT DISTINCT symbol FROM alerts")]

    def add(self, symbol: str, condition: str) -> Alert:
        symbol, now = symbols.parse(symbol), self._context.now()
        quote = self._snapshots.of([symbol])[0].quote
        kind, level = parse(condition, quote.price if quote else None)
        if kind in PRICE_KINDS and level <= 0 and not symbols.can_be_negative(symbol):
            raise StocktuiError(f"{symbol} cannot trade at {level:g}: give a price above 0")
        priced = quote.day if quote and not quote.stale else now.date()
        with self._db.edit():
            memos.forget_loss(self._db, "alerts")
            return self._insert((None, symbol, kind, level, str(priced), now.timestamp(), None))

    def remove(self, id: int) -> Alert:
        with self._db.edit() as connection:
            if not (rows := self._db.read(f"SELECT {_COLUMNS} FROM alerts WHERE id = ?", (id,))):
                raise StocktuiError(f"there is no alert {id}")
            connection.execute("DELETE FROM alerts WHERE id = ?", (id,))
        self._removed[id] = rows[0]
        return self._alert(*rows[0])

    def restore(self, id: int) -> Alert:
        """Undoes `remove`. An alert that had fired does not fire again for the same crossing."""
        if id not in self._removed:
            raise StocktuiError("that alert was not removed from this store")
        return self._insert(self._removed.pop(id))

    def history(self, limit: int = 500) -> list[FiredAlert]:
        return delivery.history(self._db, limit)

    def unchecked(self) -> list[Alert]:
        """The alerts that stale or missing data keeps from being checked."""
        now = self._context.now()
        return [
            alert
            for alert, snapshot in self._with_snapshots()
            if alert.kind != "news" and conditions.on_quote(alert, snapshot, now) is None
        ]

    @contextmanager
    def check(self, note: Note = no_note) -> Iterator[list[FiredAlert]]:
        """Gives what has newly crossed, by what the store holds now, for the caller to show.

        The user's command has by then been run. Unless the block ends, a later check gives them again.
        """
        fired: dict[int, FiredAlert] = {}
        if self._context.live:
            fired = self._db.retrying(lambda: delivery.take_abandoned(self._context))
            self._db.retrying(partial(self._fire, fired.__setitem__))
        if command := self._context.settings.alerts.command:
            for each in fired.values():
                delivery.run_command(command, each, note)
        yield list(fired.values())
        if fired:
            self._db.retrying(lambda: delivery.confirm(self._db, list(fired)))

    def _fire(self, fired: Callable[[int, FiredAlert], None]) -> None:
        now = self._context.now()
        for alert, snapshot in self._with_snapshots():
            if alert.kind == "news":
                if snapshot.mood and snapshot.mood.score is None:
                    continue  # An alert goes by ids, so it would pass over a story that was scored late.
                state = conditions.on_news(alert, news_store.latest(self._db, alert.symbol, 100), now)
            else:
                state = conditions.on_quote(alert, snapshot, now)
            if state is None or state.crossing == alert.crossing:
                continue
            event = _fired_alert(alert, state.message, snapshot, now)
            with self._db.write() as connection:
                # Of several processes that see one crossing, only the first changes a row.
                first = connection.execute(
                    "UPDATE alerts SET crossing = ? WHERE id = ? AND crossing IS ?",
                    (state.crossing, alert.id, alert.crossing),
                ).rowcount
                id = delivery.record(self._db, event) if first and state.crossing else None
            if id:
                fired(id, event)

    def _with_snapshots(self) -> list[tuple[Alert, SymbolSnapshot]]:
        """Both are of one moment, or a level from before a split could meet a price from after it."""

        def read() -> list[tuple[Alert, SymbolSnapshot]]:
            alerts = self.all()
            return list(zip(alerts, self._snapshots.of([alert.symbol for alert in alerts]), strict=True))

        return self._db.at_one_moment(read)

    def _insert(self, row: tuple[Any, ...]) -> Alert:
        with self._db.edit() as connection:
            others = [
                self._alert(*each)
                for each in self._db.read(f"SELECT {_COLUMNS} FROM alerts WHERE symbol = ?", row[1:2])
            ]
            new = self._alert(*row)
            for other in others:
                if other.kind == new.kind and math.isclose(other.level, new.level):
                    raise StocktuiError(
                        f"{new.symbol} already has that alert: number {other.id}, {other.condition}"
                    )
            id = connection.execute(
                f"INSERT INTO alerts ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", row
            ).lastrowid
        return self._alert(id, *row[1:])

    def _alert(self, *row: Any) -> Alert:
        id, symbol, kind, level, priced, seconds, crossing = row
        created = datetime.fromtimestamp(seconds, UTC)
        if kind in PRICE_KINDS:
            level /= split_events.shares_since(self._db, symbol, date.fromisoformat(priced), created)
        return Alert(id, symbol, kind, level, created, crossing)


def _fired_alert(alert: Alert, message: str, snapshot: SymbolSnapshot, now: datetime) -> FiredAlert:
    quote, text = snapshot.quote, f"{alert.symbol} {message}"
    if quote is None:
        return FiredAlert(now, alert.symbol, alert.kind, text, None)
    priced = alert.kind not in ("news", "earnings")
    late = f" ({quote.source}, {quote.delay} minutes late)" if priced and quote.stands_in else ""
    return FiredAlert(now, alert.symbol, alert.kind, text + late, quote.price, quote.delay if priced else 0)
