"""Options: a straddle for each expiry beside the model's move, and the chain."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from rich.console import Group, RenderableType

from stocktui.api.options import ContractRow, ExpiryRow
from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.forecast import EARNINGS
from stocktui.display.layers import Line
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Prose, Span, Table, spaced
from stocktui.engine.runtime.text import printable

# docs/research/earnings-and-options.md has the record that this rests on.
NO_EDGE = ("No edge: in the record, the ratio did not tell dear straddles from cheap ones", "muted")
_REPORT = {True: (f"{EARNINGS} report", "warn"), False: ("", "text"), None: ("report?", "muted")}
_CHAIN = ("OI", "IV", "Bid", "Ask", "ITM", "Strike", "ITM", "Bid", "Ask", "IV", "OI")


def expiries_report(rows: Sequence[ExpiryRow], now: datetime, look: Look) -> Group:
    parts: list[RenderableType] = []
    for symbol, group in groupby(rows, lambda row: row.symbol):
        own, title = [*group], [(printable(symbol), "text")]
        if time := own[0].price_time:
            title.append((f"  at {numbers.price(own[0].price)}, {_since(time, now)} old", "muted"))
        parts.append(Group(Prose([title], look), expiries_table(own, now, look)))
    return Group(spaced(parts), Prose([NO_EDGE] if any(map(_ratio, rows)) else [], look))


def chains_report(rows: Sequence[ContractRow], now: datetime, look: Look) -> Group:
    parts: list[RenderableType] = []
    for symbol, group in groupby(rows, lambda row: row.symbol):
        own = [*group]
        title = [(f"{printable(symbol)}  ", "text"), *chain_heading(own[0], now)]
        parts.append(Group(Prose([title], look), chain_table(own, look)))
    return spaced(parts)


def expiries_table(rows: Sequence[ExpiryRow], now: datetime, look: Look, chosen: date | None = None) -> Table:
    def cells(row: ExpiryRow) -> list[Cell]:
        pointer = "" if chosen is None else "▸" if row.expiry == chosen else " "
        return [
            [(pointer, "forecast"), (_day(row.expiry, now), "text")],
            _strike(row.strike),
            _premium(row.straddle),
            numbers.either_way(row.implied_move),
            (numbers.either_way(row.model_move), "forecast"),
            numbers.number(_ratio(row), ".2f"),
            _age(row, now),
            _REPORT[row.earnings],
        ]

    first = Column.left("Expiry" if chosen is None else " Expiry [ ]")
    titles = ["Strike", "Straddle", "Priced", "Model", "Ratio", "Age"]
    return Table([first, *titles, Column.left("")], [cells(row) for row in rows], look)


def moves_chart(rows: Sequence[ExpiryRow], now: datetime, look: Look) -> Chart | None:
    """The two moves by the days until each expiry. None unless there are two expiries with both."""
    if len(both := [row for row in rows if _ratio(row)]) < 2:
        return None
    days = [(row.expiry - now.date()).days for row in both]
    layers = (
        Line([row.implied_move or 0 for row in both], "warn", days, "priced"),
        Line([row.model_move or 0 for row in both], "forecast", days, "model"),
    )
    return Chart(layers, "Mean move", look=look, x_format="{:g}d".format, y_format="{:g}%".format)


def chain_heading(row: ContractRow, now: datetime) -> list[Span]:
    """Which chain a contract is of, and how old its prices are."""
    age = f"{_since(row.price_time, now)} old"
    return [
        (_day(row.expiry, now), "text"),
        (f" at {numbers.price(row.price)}, ", "muted"),
        (f"stale, {age}", "warn") if row.stale else (age, "muted"),
        (" · calls | puts · ITM by the model", "muted"),
    ]


def chain_table(rows: Sequence[ContractRow], look: Look) -> Table:
    """A line for each strike, with its call on the left. ITM is the model's chance of ending in the money."""
    cells: list[list[Cell]] = []
    for strike, contracts in groupby(rows, lambda row: row.strike):
        pair: dict[str, dict[str, Cell]] = {row.type: _figures(row) for row in contracts}
        calls, puts = (pair.get(side, {}) for side in ("call", "put"))
        left, right = (
            [calls.get(name, "") for name in _CHAIN[:5]],
            [puts.get(name, "") for name in _CHAIN[6:]],
        )
        cells.append([*left, (_strike(strike), "price"), *right])
    return Table(_CHAIN, cells, look)


def _figures(row: ContractRow) -> dict[str, Cell]:
    # As on a broker's screen, what is in the money now stands out.
    tone = "text" if (row.strike < row.price) == (row.type == "call") else "muted"
    volatility = row.implied_volatility
    return {
        "OI": (numbers.volume(row.open_interest), "muted"),
        "IV": (numbers.MISSING if volatility is None else f"{volatility:.0f}%", "muted"),
        "Bid": (_premium(row.bid), tone),
        "Ask": (_premium(row.ask), tone),
        "ITM": (_chance(row), "forecast"),
    }


def _day(expiry: date, now: datetime) -> str:
    """With its weekday or, if it is months away, its year."""
    day = f"{expiry:%b} {expiry.day:2}"
    return f"{expiry:%a} {day}" if 0 <= (expiry - now.date()).days < 90 else f"{day} {expiry.year}"


def _chance(row: ContractRow) -> str:
    """A bound is rounded away from the chances that it stands for."""
    if row.p_in_the_money_under is not None:
        return f"<{math.ceil(100 * row.p_in_the_money_under)}%"
    if row.p_in_the_money_over is not None:
        return f">{math.floor(100 * row.p_in_the_money_over)}%"
    return numbers.share(row.p_in_the_money)


def _ratio(row: ExpiryRow) -> float | None:
    return row.implied_move / row.model_move if row.implied_move and row.model_move else None


def _age(row: ExpiryRow, now: datetime) -> Span:
    if row.straddle is None or row.price_time is None:
        return ("not fetched" if row.strike is None else "no bids", "muted")
    age = _since(row.price_time, now)
    if row.typed:
        return (f"typed {age}", "warn") if row.stale else ("typed", "muted")
    return (f"stale {age}", "warn") if row.stale else (age, "muted")


def _since(then: datetime, now: datetime) -> str:
    """In whole minutes at least, so that it does not change at every quote."""
    return "<1m" if now - then < timedelta(minutes=1) else numbers.age(then, now)


def _strike(strike: float | None) -> str:
    return numbers.MISSING if strike is None else numbers.quantity(strike)


def _premium(price: float | None) -> str:
    return numbers.number(price, ",.2f")
