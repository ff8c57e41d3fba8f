"""A broker's file as transactions. It is read whole, or refused with the line and the word at fault."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from stocktui.engine.files.cells import BadCell
from stocktui.engine.files.dates import read_dates
from stocktui.engine.portfolio import currencies
from stocktui.engine.portfolio.brokers.actions import Actions
from stocktui.engine.portfolio.brokers.cells import BrokerRow, BrokerTable, oldest_first
from stocktui.engine.portfolio.brokers.history import HistoryReader
from stocktui.engine.portfolio.brokers.layouts import Layout
from stocktui.engine.portfolio.brokers.pairing import ReadRow, paired
from stocktui.engine.portfolio.brokers.positions import read_positions
from stocktui.engine.portfolio.brokers.tables import find_tables
from stocktui.engine.portfolio.lines import account_name
from stocktui.engine.portfolio.transaction import ZERO, Transaction, check
from stocktui.errors import StocktuiError

_AS_OF = re.compile(
    r"(?i)(?:as of|downloaded|generated (?:at|on)).{0,20}?"
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|[a-z]{3,9}[- ]\d\d?,?[- ]\d{4}|\d\d?[- ][a-z]{3,9}[- ]\d{4})"
)


@dataclass
class BrokerFile:
    """What a file says."""

    layout: str
    broker: str
    # Oldest first. The account is as the file names it, and the id is the line.
    transactions: list[Transaction] = field(default_factory=list)
    undated: set[int] = field(default_factory=set)  # The lines whose rows have been given today's date.
    skipped: int = 0  # Rows that change nothing, such as cancelled orders and sweeps.


def read_file(
    path: Path, known: Mapping[str, Layout], today: date, day_first: bool | None, has_account: bool
) -> BrokerFile:
    """`has_account` says that the user has named one, so that a list of positions is all that it holds."""
    raw, outside = find_tables(path, known)
    tables = [BrokerTable(each, day_first) for each in raw if each.rows]
    if not tables:
        raise StocktuiError(f"{raw[0].label}: no rows below the header")
    if other := next((each for each in tables if not each.raw.name and each.keys != tables[0].keys), None):
        raise other.error(other.raw.line, "a second table, with other columns: put each in a file of its own")
    last = tables[-1]
    file = BrokerFile(last.raw.name or ("plain" if last.is_plain else "ordinary"), last.layout.broker)
    actions = {table: Actions(table) for table in tables}
    read: list[ReadRow] = []
    lists = [table for table in tables if not actions[table].is_history]
    for table in tables:
        _refuse_round_trips(table)
        if table not in lists:
            read += _history(table, actions[table], today, outside, file)
    stated = _stated_day(outside, last.layout.day_first if day_first is None else day_first)
    as_of = stated or max((each.date for _, each in read), default=today)
    for table in lists:
        read += _list(table, as_of, has_account, file, is_dated=bool(stated or read))
    for row, each in read:
        try:
            check(each, today)
        except StocktuiError as error:
            raise row.table.error(row.line, str(error)) from None
    file.transactions = sorted((each for _, each in read), key=lambda each: each.date)
    return file


def _history(
    table: BrokerTable, actions: Actions, today: date, outside: str, file: BrokerFile
) -> list[ReadRow]:
    layout = table.layout
    meanings = {row: action for row in table.rows if (action := actions.of(row)) != "ignore"}
    file.skipped += len(table.rows) - len(meanings)
    table.rows = list(meanings)
    table.adopt_dates()
    table.read_dates()
    found = re.search(layout.currency_pattern, outside) if layout.currency_pattern else None
    if layout.currency_pattern and not (found and currencies.named(found[1])):
        raise table.error(
            table.raw.line, "the lines above, which name the currency of its amounts, are missing"
        )
    reader = HistoryReader(table, today, currencies.named(found[1] if found else layout.currency or ""))
    file.undated.update(row.line for row in table.rows if row.day is None)
    rows = oldest_first(table.rows, layout.newest_first)
    return paired([_placed(row, each) for row in rows for each in reader.transactions(row, meanings[row])])


def _list(
    table: BrokerTable, as_of: date, has_account: bool, file: BrokerFile, is_dated: bool
) -> list[ReadRow]:
    table.read_dates()
    days = {row.day for row in table.rows if row.day}
    if len(days) == 1 and table.has("value") and table.key("date") in ("date", "asof", "asofdate"):
        as_of, is_dated, table.columns["date"] = days.pop(), True, []
    elif len(days) > 1:
        _refuse_snapshots(table)
    is_statement = table.layout.positions or (not days and (has_account or table.has("account")))
    table.rows = oldest_first(table.rows, table.layout.newest_first)
    read = [_placed(*each) for each in read_positions(table, as_of, is_statement)]
    if not is_statement:  # With no account for it, cash is left out.
        read = [(row, each) for row, each in read if each.symbol]
    file.skipped += len(table.rows) - len(read)
    file.undated.update(row.line for row, _ in read if not (is_dated or row.day))
    cash: dict[tuple[str, str | None], ReadRow] = {}
    for row, each in read:
        if not each.symbol or table.layout.all_cash:
            currency = table.layout.currency if each.symbol else each.currency
            blank = Transaction(
                as_of, "position", amount=ZERO, currency=currency, account=each.account, id=row.line
            )
            total = cash.get((each.account, currency), (row, blank))[1]
            amount = (total.amount or ZERO) + (ZERO if each.symbol else each.amount or ZERO)
            cash[each.account, currency] = row, replace(total, amount=amount)
    return [(row, each) for row, each in read if each.symbol] + list(cash.values())


def _placed(row: BrokerRow, transaction: Transaction) -> ReadRow:
    table, account = row.table, row.text("account")
    if re.fullmatch(r"\d{1,3}([,.\s]\d{3})+|\d+\.0", account):  # A spreadsheet took it for a number.
        account = re.sub(r"\.0$|\D", "", account)
    if not account and table.layout.account_pattern:
        account = next(reversed(re.findall(table.layout.account_pattern, table.raw.above[-2000:])), "")
    return row, replace(transaction, account=account and account_name(str(account)), id=row.line)


def _refuse_round_trips(table: BrokerTable) -> None:
    if row := next((row for row in table.rows if row.text("closed")), None):
        heading = table.headings[table.columns["closed"][0]]
        raise table.error(
            row.line, f"'{heading[:30]}' makes this a list of closed trades: export the transactions instead"
        )


def _refuse_snapshots(table: BrokerTable) -> None:
    """Rows that give one holding's value on several days would add up as lots."""
    is_valued = table.key("date") == "date" and table.has("value") and not table.has("cost", "total_cost")
    if is_valued or table.key("date").startswith("asof"):
        first: dict[tuple[str, ...], date | None] = {}
        for row in table.rows:
            holding = row.text("symbol"), row.text("isin"), row.text("account")
            if first.setdefault(holding, row.day) != row.day:
                raise row.error(
                    "symbol", "is listed on another day too: keep one day's positions, or add a 'Side' column"
                )


def _stated_day(text: str, day_first: bool | None) -> date | None:
    """The day that a title or a footer says the file is as of."""
    with suppress(BadCell):
        if match := _AS_OF.search(text):
            day: date = read_dates(pd.Series([match[1]], dtype=object), day_first).days[0].item()
            return day
    return None
