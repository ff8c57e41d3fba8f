from datetime import date
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter
from rich.console import Group

from stocktui.cli.common import Common, DayFirst, Row, Run, running
from stocktui.display import holdings as display
from stocktui.display.tables import Column, Prose, Table
from stocktui.engine.files.export import save_table
from stocktui.engine.portfolio.holdings import Position
from stocktui.engine.portfolio.lots import Lot
from stocktui.engine.watch.refresh import catch_up

app = App(name="holdings", help="What you hold, and what it is worth.")
_FIGURES = ("quantity", "cost", "price", "currency", "value", "day_profit", "profit", "profit_pct", "bad_day")
_COLUMNS = ("id", "symbol", "date", *_FIGURES, "stale", "problem", "base")


@app.default
@app.command(name="list")
def show(*, common: Common = Common()) -> None:
    """Each lot's value, profit and 1-in-20 bad day, in the base currency of the settings."""
    with running(common) as run:
        holdings = run.engine.holdings
        catch_up(run.engine, holdings.symbols(), run.note)
        catch_up(run.engine, holdings.rates(), run.note, bars=False)
        _print(run, holdings.positions())


@app.command
def add(
    symbol: str,
    quantity: Annotated[str, Parameter(allow_leading_hyphen=True)],
    cost: str,
    /,
    *,
    date: date | None = None,
    common: Common = Common(),
) -> None:
    """Add a lot.

    Parameters
    ----------
    quantity
        Negative for a short position.
    cost
        Of one share, in the listing's own unit: pence in London.
    date
        The day that the quantity and cost are as of; later splits are applied. By default, today.
    """
    with running(common) as run:
        lot = run.engine.holdings.parse(f"{symbol} {quantity} {cost} {date or ''}")
        run.engine.holdings.add([lot])
        run.print([vars(lot)])


@app.command
def remove(*ids: int, common: Common = Common()) -> None:
    """Remove lots by their ids."""
    with running(common) as run:
        removed = run.gather([str(id) for id in ids], lambda id: [run.engine.holdings.remove(int(id))])
        run.print(map(vars, removed))


@app.command(name="import")
def import_file(file: Path, /, *, day_first: DayFirst = None, common: Common = Common()) -> None:
    """Add the lots of a CSV file with symbol, quantity, cost and, if known, date and currency."""
    with running(common) as run:
        run.print([{"added": run.engine.holdings.import_file(file, day_first, run.note)}])


@app.command
def export(file: Path | None = None, /, *, common: Common = Common()) -> None:
    """Write the lots as CSV, to stdout or to a new file that only you can read."""
    with running(common) as run:
        records = run.engine.holdings.records()
        if file and records:
            run.note(f"saved {save_table(file, records)}")
        else:
            run.format = "json" if run.format == "json" else "csv"
            run.print(records, columns=list(Lot.__annotations__))


def _print(run: Run, positions: list[Position]) -> None:
    base = run.engine.context.settings.holdings.currency
    if not positions:
        run.note("no holdings: add one with `stocktui holdings add AAPL 10 187.50`")

    def row(position: Position) -> Row:
        values = vars(position) | {"symbol": position.lot.symbol, "date": position.lot.date, "base": base}
        return {column: values[column] for column in _COLUMNS}

    def table() -> Group:
        rows = [[str(position.id), *display.cells(position)] for position in positions]
        totals = [display.totals(positions, base)] if positions else []
        return Group(Table([Column("Id"), *display.COLUMNS], rows, run.look), Prose(totals, run.look))

    run.print(map(row, positions), table, _COLUMNS)
