from typing import Annotated

from cyclopts import App, Parameter

from stocktui.cli.common import Common, Row, running
from stocktui.engine.market.symbols import parse
from stocktui.engine.watch.alerts.alert import Alert, FiredAlert
from stocktui.engine.watch.refresh import catch_up

app = App(name="alerts", help="Set and check alerts.")
_COLUMNS = ("id", "symbol", "kind", "level", "armed", "condition")
_FIRED = tuple(FiredAlert.__annotations__)


@app.default
@app.command(name="list")
def show(*, common: Common = Common()) -> None:
    """The alerts that are set."""
    with running(common) as run:
        if not (alerts := run.engine.alerts.all()):
            run.note("no alerts: set one with `stocktui alerts add AAPL above 250`")
        run.print(map(_row, alerts), columns=_COLUMNS)


@app.command
def add(
    symbol: str,
    /,
    *condition: Annotated[str, Parameter(allow_leading_hyphen=True)],
    common: Common = Common(),
) -> None:
    """Set an alert.

    Parameters
    ----------
    condition
        One of: above PRICE, below PRICE, move PERCENT, range, news [SCORE], earnings [DAYS].
    """
    with running(common) as run:
        catch_up(run.engine, [parse(symbol)], run.note, bars=False)
        run.print([_row(run.engine.alerts.add(symbol, " ".join(condition)))])


@app.command
def remove(*ids: int, common: Common = Common()) -> None:
    """Remove alerts by their ids."""
    with running(common) as run:
        removed = run.gather([str(id) for id in ids], lambda id: [run.engine.alerts.remove(int(id))])
        run.print(map(_row, removed), columns=_COLUMNS)


@app.command
def check(*, common: Common = Common()) -> None:
    """Fetch what is new and print the alerts that fire. It prints nothing if none does, which suits cron."""
    with running(common) as run:
        engine = run.engine
        catch_up(engine, engine.alerts.symbols(), run.note)
        for symbol in {alert.symbol for alert in engine.alerts.all() if alert.kind == "news"}:
            if not engine.poller.poll(symbol, social=False, note=run.note):
                run.fail(symbol, "its news was not checked: no feed answered")
        run.print(map(vars, engine.alerts.check(run.note)), columns=_FIRED)
        for alert in engine.alerts.unchecked():
            run.fail(alert.symbol, f"not checked, for want of fresh data: {alert.condition}")


@app.command
def history(*, common: Common = Common()) -> None:
    """The alerts that have fired, newest first."""
    with running(common) as run:
        run.print(map(vars, run.engine.alerts.history()), columns=_FIRED)


def _row(alert: Alert) -> Row:
    return {column: getattr(alert, column) for column in _COLUMNS}
