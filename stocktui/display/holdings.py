"""Positions as table cells."""

from stocktui.api.holdings import HoldingRow, HoldingRows
from stocktui.display import numbers
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Column, Span
from stocktui.engine.market.quote import CBOE

COLUMNS = [
    Column.left("Symbol"),
    *map(Column, ("Shares", "Cost", "Last", "Value", "Day", "Profit", "%", "1-in-20 day")),
    Column.left("Dated"),
]


def cells(position: HoldingRow) -> list[Cell]:
    value = (numbers.number(position.value, ",.0f"), "muted" if position.stale else "text")
    return [
        position.symbol,
        numbers.quantity(position.quantity),
        numbers.price(position.cost, places=position.decimals) + numbers.unit(position.cost_currency),
        numbers.price(position.price, places=position.decimals) + numbers.unit(position.currency),
        (position.problem, "warn") if position.problem else value,
        _money(position.day_profit),
        _money(position.profit),
        (numbers.change(position.profit_pct, 1), direction(position.profit_pct)),
        (numbers.number(position.bad_day, ",.0f"), "muted"),
        (str(position.date), "muted"),
    ]


def totals(positions: HoldingRows) -> list[Span]:
    line = [(f"Value {numbers.number(positions.total('value'), ',.2f')} {positions[0].base}", "text")]
    for label, figure in (("day", "day_profit"), ("profit", "profit")):
        line += [(f"   {label} ", "muted"), _money(positions.total(figure), 2)]
    if unvalued := sum(position.value is None for position in positions):
        line.append((f"   leaving out {numbers.count(unvalued, 'lot')}", "warn"))
    stale = {
        f"{each.source}, {each.delay} min late" if each.source == CBOE else "stale"
        for each in positions
        if each.stale
    }
    line += [(f"   {why}", "warn") for why in sorted(stale)]
    return line


def _money(amount: float | None, places: int = 0) -> Span:
    return numbers.number(amount, f"+z,.{places}f"), direction(amount)
