"""Keeping alerts, and checking them against the store."""

from datetime import UTC, date, datetime

import msgspec

from stocktui.engine.analysis.snapshots import Snapshots
from stocktui.engine.market import store as market_store
from stocktui.engine.market import symbols
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.news import store as news_store
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.watch.alerts import conditions
from stocktui.engine.watch.alerts.alert import Alert, FiredAlert, parse
from stocktui.errors import StocktuiError

_COMMAND_SECONDS = 10


class Alerts:
    """The user's alerts, and the history of those that fired."""

    def __init__(self, context: Context, quotes: Quotes, snapshots: Snapshots) -> None:
        self._quotes = quotes
        self._context = context
        self._db = context.db
        self._snapshots = snapshots

    def all(self) -> list[Alert]:
        alerts = []
        for id, symbol, kind, level, priced, created, crossing in self._db.read(
            "SELECT id, symbol, kind, level, priced, created, crossing FROM alerts ORDER BY id"
        ):
            if kind in ("above", "below"):
                level /= market_store.split_since(self._db, symbol, date.fromisoformat(priced))
            alerts.append(Alert(id, symbol, kind, level, datetime.fromtimestamp(created, UTC), crossing))
        return alerts

    def symbols(self) -> list[str]:
        return [symbol for (symbol,) in self._db.read("SELECT DISTINCT symbol FROM alerts")]

    def add(self, symbol: str, condition: str) -> Alert:
        symbol, now = symbols.parse(symbol), self._context.now()
        (snapshot,) = self._snapshots.of([symbol])
        if snapshot.unknown and not snapshot.quote:
            raise StocktuiError(self._quotes.why_missing(symbol))
        kind, level = parse(condition, snapshot.quote.price if snapshot.quote else None)
        priced = snapshot.quote.day if snapshot.quote and not snapshot.quote.stale else now.date()
        with self._db.write() as connection:
            values = (symbol, kind, level, str(priced), int(now.timestamp()))
            id = connection.execute(
                "INSERT INTO alerts (symbol, kind, level, priced, created) VALUES (?, ?, ?, ?, ?)", values
            ).lastrowid
        return Alert(int(id or 0), symbol, kind, level, now, None)

    def remove(self, id: int) -> Alert:
        with self._db.write() as connection:
            for alert in self.all():
                if alert.id == id:
                    connection.execute("DELETE FROM alerts WHERE id = ?", (id,))
                    return alert
        raise StocktuiError(f"there is no alert {id}")

    def history(self, limit: int = 500) -> list[FiredAlert]:
        rows = self._db.read(
            "SELECT time, symbol, kind, message, price FROM fired ORDER BY rowid DESC LIMIT ?", (limit,)
        )
        return [FiredAlert(datetime.fromtimestamp(time, UTC), *rest) for time, *rest in rows]

    def unchecked(self) -> list[Alert]:
        """The alerts that stale or missing data keeps from being checked."""
        alerts, now = self.all(), self._context.now()
        rows = {
            snapshot.symbol: snapshot for snapshot in self._snapshots.of([alert.symbol for alert in alerts])
        }
        quoted = (alert for alert in alerts if alert.kind != "news")
        return [alert for alert in quoted if conditions.on_quote(alert, rows[alert.symbol], now) is None]

    def check(self, note: Note = no_note) -> list[FiredAlert]:
        """Fires what has newly crossed, by what the store holds now."""
        alerts, now = self.all(), self._context.now()
        if not alerts or not self._context.live:
            return []
        rows = {
            snapshot.symbol: snapshot for snapshot in self._snapshots.of([alert.symbol for alert in alerts])
        }
        fired = []
        for alert in alerts:
            snapshot = rows[alert.symbol]
            if alert.kind == "news":
                headlines = news_store.latest(self._db, [alert.symbol], 100, relevant_only=True)
                state = conditions.on_news(alert, headlines, now)
            else:
                state = conditions.on_quote(alert, snapshot, now)
            if state is None or state.crossing == alert.crossing:
                continue
            event = FiredAlert(
                now,
                alert.symbol,
                alert.kind,
                f"{alert.symbol} {state.message}",
                snapshot.quote.price if snapshot.quote else None,
            )
            with self._db.write() as connection:
                # Of several processes that see one crossing, only the first changes a row.
                first = connection.execute(
                    "UPDATE alerts SET crossing = ? WHERE id = ? AND crossing IS ?",
                    (state.crossing, alert.id, alert.crossing),
                ).rowcount
                if first and state.crossing:
                    values = (now.timestamp(), event.symbol, event.kind, event.message, event.price)
                    connection.execute(
                        "INSERT INTO fired (time, symbol, kind, message, price) VALUES (?, ?, ?, ?, ?)",
                        values,
                    )
                    fired.append(event)
        for event in fired:
            self._run_command(event, note)
        return fired

    def _run_command(self, event: FiredAlert, note: Note) -> None:
        import subprocess

        if not (command := self._context.settings.alerts.command):
            return
        try:
            subprocess.run(
                command,
                input=msgspec.json.encode(event) + b"\n",
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_COMMAND_SECONDS,
                check=True,
            )
        except subprocess.CalledProcessError as error:
            # Its own text would show the arguments, which can hold a key.
            note(f"the alert command {command[0]} exited with {error.returncode}")
        except subprocess.TimeoutExpired:
            note(f"the alert command {command[0]} was stopped after {_COMMAND_SECONDS} s")
        except OSError as error:
            note(f"the alert command {command[0]} could not be run: {error.strerror}")
