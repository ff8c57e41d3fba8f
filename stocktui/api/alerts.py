"""Setting alerts, and checking them."""

from collections.abc import Callable

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.catch_up import catch_up, require_listed
from stocktui.engine.market.symbols import parse
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.watch.alerts.alert import Alert, AlertKind, FiredAlert


class AlertRow(msgspec.Struct, frozen=True):
    """An alert. It is `armed` unless it has fired and still holds, and `waiting` while its data is stale."""

    id: int
    symbol: str
    kind: AlertKind
    level: float
    armed: bool
    condition: str
    waiting: bool


class AlertsApi(Api):
    @read_only
    def alerts(self) -> Rows[AlertRow]:
        """The alerts that are set."""
        return self._alert_rows(self._engine.alerts.all(), self._session.messages())

    def alerts_add(self, symbol: str, /, *condition: str | float, cancelled: Stop = never) -> Rows[AlertRow]:
        """Set an alert.

        Parameters
        ----------
        condition
            One of: above PRICE, below PRICE, move PERCENT, range, news [SCORE], earnings [DAYS].
        """
        messages, symbol = self._session.messages(), parse(symbol)
        require_listed(self._engine, symbol, messages.note, cancelled)
        return self._alert_rows([self._engine.alerts.add(symbol, " ".join(map(str, condition)))], messages)

    def alerts_remove(self, *ids: int) -> Rows[AlertRow]:
        """Remove alerts by their ids."""
        messages = self._session.messages()
        removed = messages.gather(
            arguments.at_least_one(ids, "id"), lambda id: [self._engine.alerts.remove(id)]
        )
        return self._alert_rows(removed, messages)

    def alerts_check(self, *, deliver: Callable[[Rows[FiredAlert]], object] = len) -> Rows[FiredAlert]:
        """Fetch what is new and give the alerts that fire. There are none on most runs, which suits cron.

        Parameters
        ----------
        deliver
            Is given the rows first. If it fails, or the process is killed, a later check gives them again.
        """
        engine, messages = self._engine, self._session.messages()
        catch_up(engine, engine.alerts.symbols(), messages.note)
        for symbol in {alert.symbol for alert in engine.alerts.all() if alert.kind == "news"}:
            if not engine.poller.poll(symbol, social=False, note=messages.note):
                messages.fail(symbol, "its news was not checked: no feed answered")
            engine.archive.score_mood(symbol)
        with engine.alerts.check(messages.note) as fired:
            for alert in engine.alerts.unchecked():
                messages.fail(alert.symbol, f"not checked, for want of fresh data: {alert.condition}")
            if loss := memos.loss(engine.context.db, "alerts"):
                messages.fail("alerts", loss)
            deliver(rows := Rows(FiredAlert, fired, messages))
        return rows

    @read_only
    def alerts_history(self) -> Rows[FiredAlert]:
        """The alerts that have fired, newest first."""
        return Rows(FiredAlert, self._engine.alerts.history(), self._session.messages())

    def _alert_rows(self, alerts: list[Alert], messages: Messages) -> Rows[AlertRow]:
        waiting = {alert.id for alert in self._engine.alerts.unchecked()}
        return Rows(
            AlertRow, [row_from(AlertRow, each, waiting=each.id in waiting) for each in alerts], messages
        )


def restore_alert(session: Session, id: int) -> Alert:
    """Puts back an alert that this session removed."""
    return session.engine.alerts.restore(id)
