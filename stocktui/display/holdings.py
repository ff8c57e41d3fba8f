"""Lots, transactions and closed trades as table cells."""

from collections.abc import Iterable

from stocktui.api.holdings import HoldingRow, HoldingRows, TransactionRow
from stocktui.api.ledger_files import AddedLots
from stocktui.api.portfolio import ClosedRow
from stocktui.display import numbers
from stocktui.display.look import Look, direction
from stocktui.display.tables import Cell, Column, Span, Table
from stocktui.engine.market.quote import CBOE

LOT_COLUMNS = [
    Column.left("Symbol"),
    *map(Column, ("Shares", "Cost", "Last", "Value", "Day", "Profit", "%", "1-in-20 day")),
    Column.left("Dated"),
    Column.left("Account", elastic=True),
]
TRANSACTION_COLUMNS = [
    *map(Column.left, ("Date", "Type", "Symbol")),
    *map(Column, ("Shares", "Price", "Amount", "Fee")),
    Column.left("Account", elastic=True),
]
CLOSED_COLUMNS = [
    *map(Column.left, ("Closed", "Symbol")),
    *map(Column, ("Shares", "In at", "Out at", "Profit", "%", "Days")),
    Column.left("Opened"),
    Column.left("Account", elastic=True),
]
_TYPE_TONES = {"buy": "price", "cover": "price", "sell": "ma20", "short": "ma20", "dividend": "up"}


def lot_cells(lot: HoldingRow) -> list[Cell]:
    return [
        lot.symbol,
        numbers.quantity(lot.quantity),
        priced(lot.cost, lot.cost_currency, lot.decimals),
        priced(lot.price, lot.currency, lot.decimals),
        *worth(lot.value, lot.day_profit, lot.profit, lot.problem, lot.stale),
        numbers.toned(lot.profit_pct, 1),
        (numbers.number(lot.bad_day, ",.0f"), "muted"),
        (str(lot.date), "muted"),
        (lot.account or "", "muted"),
    ]


def transaction_cells(row: TransactionRow) -> list[Cell]:
    kind = "interest" if row.type == "dividend" and not row.symbol else row.type.replace("_", " ")
    shares = "" if row.quantity is None else numbers.quantity(row.quantity)
    return [
        (str(row.date), "muted"),
        (kind, _TYPE_TONES.get(row.type, "text")),
        row.symbol or ("cash" if row.type == "position" else ""),
        f"×{shares}" if row.type == "split" else shares,
        "" if row.price is None else numbers.price(row.price),
        "" if row.amount is None else f"{row.amount:,.2f}{numbers.unit(row.currency)}",
        (f"{row.fee:,.2f}" if row.fee else "", "muted"),
        (row.account or "", "muted"),
    ]


def transactions_table(rows: Iterable[TransactionRow], look: Look) -> Table:
    cells = [[str(row.id), *transaction_cells(row)] for row in rows]
    return Table([Column("Id"), *TRANSACTION_COLUMNS], cells, look)


def closed_cells(row: ClosedRow) -> list[Cell]:
    profit = [money(row.profit, 2), (numbers.unit(row.currency), "muted")]
    return [
        (str(row.closed), "muted"),
        row.symbol,
        numbers.quantity(row.quantity),
        numbers.price(row.open_price),
        numbers.price(row.close_price),
        (row.problem, "warn") if row.problem else profit,
        numbers.toned(row.profit_pct, 1),
        (f"{(row.closed - row.opened).days:,}" if row.opened else numbers.MISSING, "muted"),
        (str(row.opened or numbers.MISSING), "muted"),
        (row.account or "", "muted"),
    ]


def totals(lots: HoldingRows) -> list[Span]:
    line = [(f"Value {numbers.number(lots.total('value'), ',.2f')} {lots[0].base}", "text")]
    for label, figure in (("day", "day_profit"), ("profit", "profit")):
        line += [(f"   {label} ", "muted"), money(lots.total(figure), 2)]
    if unvalued := sum(lot.value is None for lot in lots):
        line.append((f"   leaving out {numbers.count(unvalued, 'lot')}", "warn"))
    stale = {
        f"{lot.source}, {lot.delay} min late" if lot.source == CBOE else "stale" for lot in lots if lot.stale
    }
    return line + [(f"   {why}", "warn") for why in sorted(stale)]


def imported(row: AddedLots) -> str:
    """What an import did, or would do, in a sentence or two."""
    where = f" to {row.accounts}" if row.accounts else ""
    added = f"{'Would add' if row.dry_run else 'Added'} {numbers.count(row.added, 'transaction')}{where}"
    rest = [
        f"{row.known:,} in the ledger already" * bool(row.known),
        f"{row.skipped:,} with no effect" * bool(row.skipped),
    ]
    return f"{'; '.join(filter(None, [added, *rest]))}. Layout: {row.layout}."


def priced(price: float | None, unit: str | None, places: int | None) -> str:
    return numbers.price(price, places=places) + (numbers.unit(unit) if price is not None else "")


def worth(
    value: float | None, day: float | None, profit: float | None, problem: str | None, stale: bool
) -> list[Cell]:
    """The cells of a value and its profits. A problem stands in place of the first figure that it costs."""
    if value is None:
        return [(problem or numbers.MISSING, "warn"), money(None), money(None)]
    gain: Cell = money(profit)
    if problem:
        gain = (problem, "warn") if profit is None else [money(profit), ("?", "warn")]
    return [(f"{value:,.0f}", "muted" if stale else "text"), money(day), gain]


def money(amount: float | None, places: int = 0) -> Span:
    return numbers.number(amount, f"+z,.{places}f"), direction(amount)
