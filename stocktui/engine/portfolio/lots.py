"""A lot of shares, as it is typed or as a broker's file has it."""

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from stocktui.engine.market import symbols
from stocktui.engine.market.quote import HUNDREDTHS
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.files.table import FileTable

EXAMPLE = "AAPL 10 187.50, and if not today the day: AAPL 10 187.50 2024-03-01"
_SIDES = dict.fromkeys(("", "buy", "bought", "b", "long"), 1) | dict.fromkeys(
    ("sell", "sold", "s", "short"), -1
)
_SIGNS = {"£": "GBP", "€": "EUR", "US$": "USD", "p": "GBp"}  # A bare $ or ¥ is more than one currency's.


class Lot(msgspec.Struct, frozen=True):
    """Shares and their cost each, as they were on `date`. A short position has a negative quantity."""

    symbol: str
    quantity: float
    cost: float
    date: date
    currency: str | None = None  # Of the cost. None is the listing's own unit.


def parse(text: str, today: date) -> Lot:
    words = [word for word in text.split() if word.lower() not in ("@", "at", "on")]
    if len(words) not in (3, 4):
        raise StocktuiError(f"a lot is a symbol, a quantity and a cost a share: {EXAMPLE}")
    try:
        day = date.fromisoformat(words[3]) if words[3:] else today
    except ValueError:
        raise StocktuiError(f"'{words[3]}' is not a day: write it like 2024-03-01") from None
    sign = _sign(words[2])
    cost = parse_number(words[2].replace(sign, "") if sign else words[2])
    return Lot(symbols.parse(words[0]), parse_number(words[1]), cost, day, _SIGNS.get(sign))


def read(path: Path, today: date, day_first: bool | None, note: Note) -> list[tuple[Lot, bool]]:
    """Each row's lot, and whether the row has a date. A sale is a short lot, which nets off the purchase."""
    import numpy as np

    from stocktui.engine.files.table import read_table

    table = read_table(
        path, ("symbol", "quantity", "cost|total_cost"), ("date", "currency", "side", "close"), note
    )
    quantities, sides = (
        table.numbers("quantity"),
        np.array([_SIDES.get(side.lower(), 0) for side in table.text("side")]),
    )
    table.refuse(quantities == 0, "quantity", "is 0")
    table.refuse(sides == 0, "side", "is neither a purchase nor a sale")
    quantities = np.where(sides < 0, -abs(quantities), quantities)
    column = "cost" if "cost" in table else "total_cost"
    costs = table.numbers(column) if column == "cost" else abs(table.numbers(column) / quantities)
    table.refuse(~(costs >= 0), column, "is missing or negative")
    if table.heading(column).casefold() == "cost":
        with np.errstate(all="ignore"):
            each, whole = (
                abs(np.log(cost / table.numbers("close"))) for cost in (costs, costs / abs(quantities))
            )
        if np.count_nonzero(whole < each) > np.count_nonzero(whole > each):
            raise StocktuiError(
                f"{table.label}: 'Cost' looks like a total: call it 'Total cost' or 'Cost per share'"
            )
    days = table.dates(day_first).days.astype("M8[D]").tolist()
    rows = zip(
        _symbols(table), quantities.tolist(), costs.tolist(), days, _currencies(table, column), strict=True
    )
    return [
        (Lot(symbol, size, cost, day or today, unit), bool(day)) for symbol, size, cost, day, unit in rows
    ]


def _symbols(table: "FileTable") -> list[str]:
    found = []
    for row, symbol in enumerate(table.symbols()):
        try:
            found.append(symbols.parse(symbol))
        except StocktuiError:
            raise table.error(row, "symbol", f"is not a symbol{symbols.hint(symbol)}") from None
    return found


def _currencies(table: "FileTable", column: str) -> list[str | None]:
    """The currency of each cost, from its own sign, its column's heading, or the currency column."""
    headed = re.search(r"(?<=\W)(?:[A-Z]{3}|GBp|ZAc)\b(?<!AVG)(?<!PER)|[£€]", table.heading(column))
    units: list[str | None] = []
    for row, (cost, named) in enumerate(zip(table.text(column), table.text("currency"), strict=True)):
        unit = _sign(cost) or (headed[0] if headed else named)
        unit = _SIGNS.get(unit, unit if unit in HUNDREDTHS else unit.upper())
        if unit and not re.fullmatch(r"[A-Za-z]{3}", unit):
            raise table.error(row, "currency", "is not a code such as USD or GBp")
        units.append(unit or None)
    return units


def _sign(cost: str) -> str:
    return next((sign for sign in _SIGNS if cost.startswith(sign) or cost.endswith(sign)), "")
