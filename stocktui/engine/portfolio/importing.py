"""What a broker's file adds to the ledger."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import OpenLot
from stocktui.engine.portfolio.brokers.reading import BrokerFile
from stocktui.engine.portfolio.lines import account_name
from stocktui.engine.portfolio.transaction import END_OF_DAY, Transaction
from stocktui.errors import StocktuiError


@dataclass
class ImportPlan:
    """The change that an import would make."""

    new: list[Transaction] = field(default_factory=list)
    known: int = 0  # Transactions that the ledger has already.
    renamed: list[Transaction] = field(default_factory=list)  # Stored ones whose account the file names.
    replaced: list[int] = field(default_factory=list)  # The positions of another statement of the same day.

    def applied_to(self, stored: Iterable[Transaction]) -> list[Transaction]:
        """The ledger as it would be."""
        changed = {*self.replaced, *(row.id for row in self.renamed)}
        return [*(row for row in stored if row.id not in changed), *self.put]

    @property
    def put(self) -> list[Transaction]:
        """The rows to write, the new ones first."""
        return [*self.new, *(row for row in self.renamed if row.id not in self.replaced)]


def plan_import(
    file: BrokerFile,
    account: str | None,
    stored: Sequence[Transaction],
    also_known: Iterable[Iterable[Transaction]],
    held: Sequence[OpenLot] = (),
) -> ImportPlan:
    """`also_known` has other forms of the stored rows: as they were before an edit, or are exported."""
    plan = ImportPlan()
    names = _accounts(file, account, stored, plan)
    moved = {row.id: row for row in plan.renamed}
    stored = [moved.get(row.id, row) for row in stored]
    rows = [replace(row, account=names[row.account]) for row in file.transactions]
    trades = [row for row in rows if row.type != "position"]
    known = _already_known(trades, file.undated, [stored, *also_known])
    restated = _restated([row for row in trades if row.id in file.undated], held)
    known = [
        was or (row.id in file.undated and row.symbol in restated)
        for row, was in zip(trades, known, strict=True)
    ]
    plan.new = _in_sequence(trades, known, stored)
    _add_statements([row for row in rows if row.type == "position"], file.undated, stored, plan)
    plan.known = len(rows) - len(plan.new)
    plan.new = [replace(row, id=0) for row in plan.new]
    return plan


def _accounts(
    file: BrokerFile, chosen: str | None, stored: Sequence[Transaction], plan: ImportPlan
) -> dict[str, str]:
    """The ledger's name for each account of the file. Several in one file are always kept apart."""
    own, broker = {row.account for row in file.transactions}, file.broker
    existing = {row.account.casefold(): row.account for row in stored}

    def spelled(*parts: str) -> str:
        name = account_name(" ".join(parts))
        return existing.get(name.casefold(), name)

    if chosen is not None:
        return {each: spelled(chosen, each if len(own) > 1 else "") for each in own}
    names = {each: spelled(broker, each) for each in own}
    # One of a broker's files can have the account's number, and another not.
    numbered = sorted(name for name in existing.values() if broker and name.startswith(f"{broker} "))
    bare = [row for row in stored if broker and row.account == broker]
    if own == {""} and numbered and not bare:
        if len(numbered) > 1:
            raise StocktuiError(
                f"the file names no account: say which with `account`, of {', '.join(numbered)}"
            )
        return {"": numbered[0]}
    if "" not in own and bare and not numbered:
        if len(own) == 1:
            plan.renamed = [replace(row, account=names[min(own)]) for row in bare]
        elif {row.symbol for row in bare} & {row.symbol for row in file.transactions} - {""}:
            raise StocktuiError(
                f"the ledger's account '{broker}' may be one of these, and would count twice:"
                f" first rename it to the right one of {', '.join(sorted(names.values()))}"
            )
    return names


def _identity(row: Transaction, dated: bool = True) -> Hashable:
    """What two reports of one transaction share, even if only one of them could name the listing."""
    stem = listings.spelled(row.symbol).partition(".")[0]
    unit = None if row.gross is None else row.currency or listings.likely_unit(row.symbol)
    return dated and row.date, row.account, row.type, stem, row.quantity, row.gross, row.fee or 0, unit


def _already_known(
    rows: Sequence[Transaction], undated: set[int], forms: Sequence[Iterable[Transaction]]
) -> list[bool]:
    """For each row, whether the ledger has it. Two rows that are alike take two of the ledger's."""
    counts: Counter[Hashable] = Counter()
    for form in forms:
        counts |= Counter(
            _identity(row, dated) for row in form for dated in (True, False)[: 1 + bool(undated)]
        )
    if not counts:
        return [False] * len(rows)
    known = []
    for row in rows:
        identity = _identity(row, dated=row.id not in undated)
        known.append(counts[identity] > 0)
        counts[identity] -= 1
    return known


def _restated(undated: Sequence[Transaction], held: Sequence[OpenLot]) -> set[str]:
    """The symbols for which a list of lots has just the shares that are held, at about their cost."""
    listed: defaultdict[tuple[str, str], list[Transaction]] = defaultdict(list)
    for row in undated:
        listed[row.account, row.symbol].append(row)
    shares: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    costs = shares.copy()
    for lot in held if listed else ():
        shares[lot.account, lot.symbol] += lot.quantity
        costs[lot.account, lot.symbol] += lot.cost or 0
    return {
        key[1]
        for key, rows in listed.items()
        if all(row.type == "buy" for row in rows)
        and sum(row.quantity or 0 for row in rows) == shares[key]
        and math.isclose(sum(row.gross or 0 for row in rows), costs[key], rel_tol=0.02)
    }


def _in_sequence(
    rows: Sequence[Transaction], known: Sequence[bool], stored: Iterable[Transaction]
) -> list[Transaction]:
    """The new rows, each with a place before or after what its day has already.

    They go before if a known row follows them, or if the file ends on that day, as an earlier export does.
    """
    taken: defaultdict[date, list[int]] = defaultdict(list)
    for row in stored:
        if row.sequence < END_OF_DAY:
            taken[row.date].append(row.sequence)
    new = []
    for day, group in groupby(zip(rows, known, strict=True), lambda pair: pair[0].date):
        todays, flags = zip(*group, strict=True)
        ends_here = rows[0].date < day == rows[-1].date and day in taken
        before = flags.index(True) if True in flags else len(flags) if ends_here else 0
        first, last = min(taken.get(day, [0])), max(taken.get(day, [0]))
        for at, row in enumerate(todays):
            if not flags[at]:
                new.append(replace(row, sequence=first - before + at if at < before else last + 1 + at))
    return new


def _add_statements(
    positions: Sequence[Transaction], undated: set[int], stored: Iterable[Transaction], plan: ImportPlan
) -> None:
    """An account's statement counts as a whole, and takes the place of another of the same day."""
    statements: defaultdict[tuple[str, date], list[Transaction]] = defaultdict(list)
    for row in stored:
        if row.type == "position":
            statements[row.account, row.date].append(row)
    key = attrgetter("account", "date")
    for (account, day), group in groupby(sorted(positions, key=key), key):
        rows, days = list(group), [then for name, then in statements if name == account]
        latest = statements.get((account, max(days, default=day) if rows[0].id in undated else day), [])
        if Counter(_identity(row, False) for row in rows) != Counter(_identity(row, False) for row in latest):
            plan.replaced += [row.id for row in statements.get((account, day), [])]
            plan.new += [replace(row, sequence=END_OF_DAY) for row in rows]
