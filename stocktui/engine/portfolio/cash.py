"""The cash of the accounts that record any.

An account with no deposit, withdrawal or stated balance holds none: its purchases are paid from outside, and
its proceeds go there. Where the recorded cash falls short for over a week, the rest came from outside too.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from stocktui.engine.market.quote import whole_currency
from stocktui.engine.portfolio.book import BookEntry
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.transaction import ONE, ZERO, Transaction

UnitOf = Callable[[str, str | None], str | None]
"""Takes a symbol and a transaction's currency, and gives the unit that its figures are in."""
_SETTLING = 7  # Days by which a deposit can follow the purchase that it is for.


@dataclass
class Cash:
    """Balances by account and currency, and how they came about."""

    balances: dict[tuple[str, str], Decimal] = field(default_factory=dict)  # None is below 0.
    changes: list[tuple[date, str, Decimal]] = field(default_factory=list)  # By day and currency.
    adjustments: list[Transaction] = field(default_factory=list)  # What each stated balance came to.


def settle(entries: Sequence[BookEntry], unit_of: UnitOf, rates: Rates) -> Cash:
    kept: dict[str, list[str]] = {}  # Each account's currencies, of which the first pays for any other.
    for entry in entries:
        row = entry.transaction
        if row.type in ("deposit", "withdrawal", "position"):
            currency = whole_currency(row.currency or rates.base)[0]
            if currency not in kept.setdefault(row.account, []):
                kept[row.account].append(currency)
    cash = Cash()
    owed_since: dict[tuple[str, str], date] = {}
    balances: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    own = [entry for entry in entries if entry.transaction.account in kept] if kept else []
    if any(entry.transaction.type == "position" for entry in own):  # Only then does a day's order count.
        own.sort(key=attrgetter("transaction.date", "transaction.sequence", "transaction.id"))
    for day, todays in groupby(own, attrgetter("transaction.date")):
        before: dict[tuple[str, str], Decimal] = {}
        for entry in todays:
            row = entry.transaction
            if (currency := unit_of(row.symbol, row.currency) or "") in kept[row.account]:
                rate = ONE
            else:
                currency, rate = _paid_from(kept[row.account], currency, day, rates)
            if (key := (row.account, currency)) not in before:
                if balances[key] < 0 and (day - owed_since[key]).days > _SETTLING:
                    balances[key] = ZERO
                before[key] = balances[key]
            change = entry.cash * rate
            if row.type == "position":
                change = (row.amount or ZERO) * rate - balances[key]
                kind = "withdrawal" if change < 0 else "deposit"
                cash.adjustments.append(replace(row, type=kind, amount=abs(change), currency=currency))
            balances[key] += change
        for key, was in before.items():
            if balances[key] < 0 <= was:
                owed_since[key] = day
            if was > 0 or balances[key] > 0:
                cash.changes.append((day, key[1], max(balances[key], ZERO) - max(was, ZERO)))
    cash.balances = {key: max(balance, ZERO) for key, balance in balances.items()}
    return cash


def _paid_from(kept: list[str], unit: str, day: date, rates: Rates) -> tuple[str, Decimal]:
    """The currency of the balance that a sum goes to, and what one of its `unit` is in that."""
    currency, parts = whole_currency(unit or kept[0])
    if currency not in kept and (rate := rates.on(unit, day)) and (into := rates.on(kept[0], day)):
        return kept[0], rate / into
    return currency, ONE / parts
