"""Keeping alerts, and checking them against the store."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from stocktui.engine.analysis.expressions import stored_expression
from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market import symbols
from stocktui.engine.news import store as news_store
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.watch.alerts import conditions, delivery, store
from stocktui.engine.watch.alerts.alert import (
    HOLDINGS,
    PRICE_KINDS,
    Alert,
    AlertState,
    FiredAlert,
    read_alert,
)
from stocktui.engine.watch.alerts.conditions import AlertReading
from stocktui.engine.watch.alerts.scopes import Scopes
from stocktui.engine.watch.alerts.store import StoredAlert
from stocktui.errors import StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.analysis.screener import Screener


class AlertStatus(NamedTuple):
    """An alert as the store stands, on each symbol that it is on."""

    alert: Alert
    before: dict[str, AlertState]
    snapshots: dict[str, SymbolSnapshot]
    readings: dict[str, AlertReading | None]  # None where stale or missing data tells nothing either way.

    @property
    def waiting(self) -> list[str]:
        """The symbols that could not be checked. Among a list's, one that no longer trades is passed over."""
        scope = self.alert.scope
        return [
            symbol
            for symbol, reading in self.readings.items()
            if reading is None
            and self.alert.kind != "news"
            and (scope in (None, HOLDINGS) or conditions.is_traded(self.snapshots[symbol]))
        ]


class Alerts:
    """The user's alerts, and the history of those that fired."""

    def __init__(
        self, context: Context, snapshots: Snapshots, scopes: Scopes, screener: Callable[[], "Screener"]
    ) -> None:
        self.scopes = scopes
        self._context = context
        self._db = context.db
        self._snapshots = snapshots
        self._screener = screener
        self._removed: dict[int, tuple[StoredAlert, dict[str, AlertState]]] = {}  # By this process.

    def all(self) -> list[Alert]:
        return [self._alert(row) for row in store.rows(self._db)]

    def symbols(self) -> list[str]:
        """All that checking the alerts reads: their own symbols, those of their lists, and the benchmark."""
        rows = store.rows(self._db)
        found = [row.symbol for row in rows if row.symbol]
        if any((read := stored_expression(row.expression)) and read.reads_benchmark for row in rows):
            found.append(self.scopes.benchmark)
        for scope in dict.fromkeys(row.scope for row in rows):
            found += self.scopes.reads(scope) if scope else ()
        return list(dict.fromkeys(found))

    def add(self, symbol: str, condition: str) -> Alert:
        symbol, now = symbols.parse(symbol), self._context.now()
        quote = self._snapshots.of([symbol])[0].quote
        kind, level, expression, short = read_alert(condition, quote.price if quote else None)
        if kind in PRICE_KINDS and level <= 0 and not symbols.can_be_negative(symbol):
            raise StocktuiError(f"{symbol} cannot trade at {level:g}: give a price above 0")
        if kind == "trailing" and short is None:
            short = symbol in self.scopes.shorts()
        priced = str(quote.day if quote and not quote.stale else now.date())
        return self._add(
            StoredAlert(None, symbol, kind, level, priced, now.timestamp(), expression, bool(short), None)
        )

    def add_on(self, scope: str, condition: str) -> Alert:
        """Sets one alert on whatever a list, by its key, or HOLDINGS has at each check."""
        kind, level, expression, short = read_alert(condition, math.nan)
        if kind in PRICE_KINDS:
            raise StocktuiError("a price is one symbol's: for many, write a condition such as close < 5")
        if scope == HOLDINGS and short is not None:
            raise StocktuiError("a trailing stop on the holdings takes each position's own side")
        now = self._context.now()
        return self._add(
            StoredAlert(
                None, "", kind, level, str(now.date()), now.timestamp(), expression, bool(short), scope
            )
        )

    def remove(self, id: int) -> Alert:
        with self._db.edit():
            if (row := next((row for row in store.rows(self._db) if row.id == id), None)) is None:
                raise StocktuiError(f"there is no alert {id}")
            removed, states = self._alert(row), store.states(self._db, id)
            store.delete(self._db, id)
        self._removed[id] = row, states
        return removed

    def restore(self, id: int) -> Alert:
        """Undoes `remove`. An alert that had fired does not fire again for the same crossing."""
        if id not in self._removed:
            raise StocktuiError("that alert was not removed from this store")
        row, states = self._removed.pop(id)
        with self._db.edit():
            self._insert(row)
            store.write_states(self._db, id, states.items())
        return self._alert(row)

    def history(self) -> list[FiredAlert]:
        return delivery.history(self._db)

    def statuses(self, ids: Collection[int] | None = None) -> list[AlertStatus]:
        """How all alerts, or those of some ids, stand.

        All is read at one moment, or a level from before a split could meet a price from after it.
        """

        def read() -> list[AlertStatus]:
            alerts = [alert for alert in self.all() if ids is None or alert.id in ids]
            members = {scope: self.scopes.members(scope) for scope in {a.scope for a in alerts} if scope}
            on = [members[alert.scope] if alert.scope else [alert.symbol] for alert in alerts]
            known = {each.symbol: each for each in self._snapshots.of([*{s for own in on for s in own}])}
            return [
                self._status(alert, [known[s] for s in own]) for alert, own in zip(alerts, on, strict=True)
            ]

        return self._db.at_one_moment(read)

    @contextmanager
    def check(self, note: Note = no_note) -> Iterator[list[FiredAlert]]:
        """Gives what has newly crossed, by what the store holds now, for the caller to show.

        The user's command has by then been run. Unless the block ends, a later check gives them again.
        """
        fired: dict[int, FiredAlert] = {}
        if self._context.live:
            fired = self._db.retrying(lambda: delivery.take_abandoned(self._context))
            self._db.retrying(partial(self._fire, fired.update))
        if command := self._context.settings.alerts.command:
            for each in fired.values():
                delivery.run_command(command, each, note)
        yield list(fired.values())
        if fired:
            self._db.retrying(lambda: delivery.confirm(self._db, list(fired)))

    def _fire(self, fired: Callable[[dict[int, FiredAlert]], None]) -> None:
        for status in self.statuses():
            fired(self._advance(status))

    def _advance(self, status: AlertStatus) -> dict[int, FiredAlert]:
        """Stores an alert's new states, and records what has fired. A symbol that has left is forgotten."""
        alert, before, snapshots, readings = status
        empty, fired = AlertState(), {}
        changed = {symbol: AlertReading(empty) for symbol in before if symbol not in readings}
        changed |= {s: each for s, each in readings.items() if each and each.state != before.get(s, empty)}
        if not changed:
            return {}
        with self._db.write():
            if not store.exists(self._db, alert.id):
                return {}
            stored = store.states(self._db, alert.id)
            for symbol, (state, message, _) in changed.items():
                if stored.get(symbol) != before.get(symbol):
                    continue  # Of several processes that see one crossing, only the first tells of it.
                store.write_states(self._db, alert.id, [(symbol, state)])
                if state.crossing not in (None, before.get(symbol, empty).crossing):
                    event = _fired_alert(alert, message, snapshots[symbol], self._context.now())
                    fired[delivery.record(self._db, event)] = event
        return fired

    def _status(self, alert: Alert, snapshots: Sequence[SymbolSnapshot]) -> AlertStatus:
        before, names = store.states(self._db, alert.id), [each.symbol for each in snapshots]
        readings = self._readings(alert, snapshots, {name: before.get(name, AlertState()) for name in names})
        by_symbol = dict(zip(names, readings, strict=True))
        return AlertStatus(alert, before, dict(zip(names, snapshots, strict=True)), by_symbol)

    def _readings(
        self, alert: Alert, snapshots: Sequence[SymbolSnapshot], before: dict[str, AlertState]
    ) -> list[AlertReading | None]:
        now = self._context.now()
        if alert.kind == "news":
            return [self._on_news(alert, each, before[each.symbol].crossing) for each in snapshots]
        if alert.kind not in ("expression", "trailing"):
            return [conditions.on_quote(alert, each, before[each.symbol].crossing, now) for each in snapshots]
        from stocktui.engine.watch.alerts.from_bars import on_expression, on_trailing

        if alert.kind == "expression":
            return on_expression(alert, snapshots, before, self._screener())
        shorts = self.scopes.shorts() if alert.scope == HOLDINGS else ()
        return [
            on_trailing(
                alert.level,
                alert.short or each.symbol in shorts,
                each,
                before[each.symbol].trail,
                self._screener(),
            )
            for each in snapshots
        ]

    def _on_news(self, alert: Alert, snapshot: SymbolSnapshot, told: str | None) -> AlertReading | None:
        if snapshot.mood is None or snapshot.mood.score is None:
            return None  # An alert goes by ids, so it would pass over a story that was scored late.
        return conditions.on_news(
            alert, news_store.latest(self._db, snapshot.symbol, 100), told, snapshot.taken
        )

    def _add(self, row: StoredAlert) -> Alert:
        with self._db.edit():
            memos.forget_loss(self._db, "alerts")
            row = row._replace(id=(id := self._insert(row)))
        for status in self.statuses([id]) if row.kind == "trailing" else ():
            self._advance(status)  # It trails from the price now, and not from that at the first check.
        return self._alert(row)

    def _insert(self, row: StoredAlert) -> int:
        new, name = self._alert(row), row.symbol or self.scopes.name(row.scope)
        if name is None:
            raise StocktuiError("that alert's list has been deleted")
        for other in (self._alert(each) for each in store.rows(self._db) if each.symbol == row.symbol):
            if (other.scope, other.condition) == (new.scope, new.condition):
                raise StocktuiError(f"{name} already has that alert: number {other.id}, {other.condition}")
        return store.insert(self._db, row)

    def _alert(self, row: StoredAlert) -> Alert:
        state = store.states(self._db, row.id).get(row.symbol) if row.id and row.symbol else None
        return store.as_alert(self._db, row, state.crossing if state else None)


def _fired_alert(alert: Alert, message: str, snapshot: SymbolSnapshot, now: datetime) -> FiredAlert:
    quote, symbol = snapshot.quote, snapshot.symbol
    if quote is None:
        return FiredAlert(now, symbol, alert.kind, f"{symbol} {message}", None)
    priced = alert.kind not in ("news", "earnings")
    late = f" ({quote.source}, {quote.delay} minutes late)" if priced and quote.stands_in else ""
    return FiredAlert(
        now, symbol, alert.kind, f"{symbol} {message}{late}", quote.price, quote.delay if priced else 0
    )
