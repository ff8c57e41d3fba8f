"""Setting alerts, and checking them."""

from collections.abc import Callable, Sequence

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.expressions import stored_expression
from stocktui.engine.market.symbols import parse
from stocktui.engine.refresh.catch_up import catch_up, require_listed
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.budget import SPENT
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.runtime.text import some
from stocktui.engine.watch.alerts.alert import HOLDINGS, Alert, AlertKind, FiredAlert
from stocktui.errors import Cancelled, UsageError

_FETCHED_AT_ONCE = 50  # A longer list's prices are left for the first check to fetch.


class AlertRow(msgspec.Struct, frozen=True):
    """An alert. It is `armed` unless it has fired and still holds, and `waiting` while its data is stale.

    One on a `list` or on the `holdings` has no symbol, stays armed, and names those that it has `fired_for`.
    """

    id: int
    symbol: str | None
    kind: AlertKind
    level: float | None
    armed: bool
    condition: str
    waiting: bool
    list: str | None
    holdings: bool
    fired_for: str
    stop: float | None  # Where a symbol's trailing stop stands now.

    @property
    def subject(self) -> str:
        return self.symbol or self.list or ("Holdings" if self.holdings else "a deleted list")


class AlertsApi(Api):
    @read_only
    def alerts(self) -> Rows[AlertRow]:
        """The alerts that are set."""
        return self._alert_rows(self._engine.alerts.all(), self._session.messages())

    def alerts_add(
        self, *words: str | float, list: str | None = None, holdings: bool = False, cancelled: Stop = never
    ) -> Rows[AlertRow]:
        """Set an alert on a symbol, on a list, or on all holdings.

        Parameters
        ----------
        words
            A symbol, unless there is a list or holdings. Then one of: above PRICE, below PRICE, trailing
            PERCENT [short], move PERCENT, range, news [SCORE], earnings [DAYS], or a condition such as
            "rsi(14) < 30".
        list
            Watch whichever symbols this list has at the time.
        holdings
            Watch whatever is held at the time.
        """
        engine, messages, texts = self._engine, self._session.messages(), [str(word) for word in words]
        if holdings and list is not None:
            raise UsageError("give a `list` or `holdings`, not both")
        if not holdings and list is None:
            symbol = parse(arguments.at_least_one(texts, "symbol")[0])
            require_listed(engine, symbol, messages.note, cancelled)
            return self._alert_rows([engine.alerts.add(symbol, " ".join(texts[1:]))], messages)
        with arguments.naming("list"):
            scope = HOLDINGS if list is None else engine.lists.named(list).key
        if len(symbols := engine.alerts.scopes.reads(scope)) <= _FETCHED_AT_ONCE:
            catch_up(engine, symbols, messages.note)
        if cancelled():
            raise Cancelled
        return self._alert_rows([engine.alerts.add_on(scope, " ".join(texts))], messages)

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
        self._poll_news(messages)
        with engine.alerts.check(messages.note) as fired:
            for status in engine.alerts.statuses():
                if waiting := status.waiting:
                    messages.fail(
                        some(waiting), f"not checked, for want of fresh data: {status.alert.condition}"
                    )
            if loss := memos.loss(engine.context.db, "alerts"):
                messages.fail("alerts", loss)
            deliver(rows := Rows(FiredAlert, fired, messages))
        return rows

    @read_only
    def alerts_history(self) -> Rows[FiredAlert]:
        """The alerts that have fired, newest first."""
        return Rows(FiredAlert, self._engine.alerts.history(), self._session.messages())

    def _poll_news(self, messages: Messages) -> None:
        engine = self._engine
        wanted: dict[str, None] = {}
        for alert in engine.alerts.all():
            if alert.kind == "news" or ((read := stored_expression(alert.expression)) and read.reads_news):
                on = engine.alerts.scopes.members(alert.scope) if alert.scope else [alert.symbol]
                wanted |= dict.fromkeys(on)
        for done, symbol in enumerate(wanted):
            if done >= _FETCHED_AT_ONCE and not engine.yahoo.budget.has_room:
                messages.fail(some([*wanted][done:]), f"news was not checked: {SPENT}")
                break
            if not engine.poller.poll(symbol, social=False, note=messages.note):
                messages.fail(symbol, "its news was not checked: no feed answered")
            engine.archive.score_mood(symbol)

    def _alert_rows(self, alerts: Sequence[Alert], messages: Messages) -> Rows[AlertRow]:
        service, rows = self._engine.alerts, []
        statuses = {each.alert.id: each for each in service.statuses([alert.id for alert in alerts])}
        for alert in alerts:
            status = statuses.get(alert.id)  # One that has just been removed has none.
            states, reading = (status.before, status.readings.get(alert.symbol)) if status else ({}, None)
            fired = [symbol for symbol, state in states.items() if state.crossing and alert.kind != "news"]
            row = row_from(
                AlertRow,
                alert,
                symbol=alert.symbol or None,
                level=None if alert.expression else alert.level,
                waiting=bool(status and status.waiting),
                list=None if alert.scope == HOLDINGS else service.scopes.name(alert.scope),
                holdings=alert.scope == HOLDINGS,
                fired_for=" ".join(fired),
                stop=reading.stop if reading else None,
            )
            rows.append(row)
        return Rows(AlertRow, rows, messages)


def restore_alert(session: Session, id: int) -> Alert:
    """Puts back an alert that this session removed."""
    return session.engine.alerts.restore(id)
