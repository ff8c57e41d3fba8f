"""What a ledger comes to: the open lots, first in and first out, and the closed trades.

`derive` is pure and exact. It knows no prices and no exchange rates: each sum stays in its own currency.
"""

import datetime
from bisect import insort
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from stocktui.engine.market.split_events import SplitEvent
from stocktui.engine.portfolio import share_splits
from stocktui.engine.portfolio.share_splits import ShareSplit
from stocktui.engine.portfolio.transaction import END_OF_DAY, ONE, TRADES, ZERO, Transaction, rounded

_IN_TRANSIT = 10  # Days within which shares that left one account bring their cost to another.
_SPLITS = ("split", "split_shares")
_DAY, _ORDER = attrgetter("date"), attrgetter("date", "sequence")


class OpenLot(Struct, gc=False):
    """What is left of a purchase, a short sale or a transfer, in today's shares."""

    id: int  # Of its transaction.
    account: str
    symbol: str
    date: datetime.date
    quantity: Decimal  # Negative for a short, like its cost.
    cost: Decimal | None  # Of all of it, with fees. None if it is not known.
    currency: str | None


class ClosedTrade(Struct, gc=False):
    """A part of one lot, and its share of the sale or the cover that closed it."""

    lot: OpenLot  # The part, in the shares of the day that it was closed.
    by: Transaction
    proceeds: Decimal  # After fees. Negative for a cover.
    missing_lot: bool = False  # The ledger has no purchase for it, so its cost and its first day are unknown.


class BookEntry(Struct, gc=False):
    """A transaction, as one of a plain type, with what it changed."""

    transaction: Transaction
    shares: Decimal = ZERO  # In today's shares.
    cash: Decimal = ZERO
    missing: Decimal = ZERO  # The part of `cash` that is for shares which the ledger never had.


@dataclass(eq=False)
class Book:
    """All that is derived from a ledger."""

    lots: list[OpenLot] = field(default_factory=list)  # By symbol, account and age.
    closed: list[ClosedTrade] = field(default_factory=list)
    entries: list[BookEntry] = field(default_factory=list)  # By date.
    # The ledger's splits that the market has no record of, by symbol.
    own_splits: dict[str, list[tuple[datetime.date, float]]] = field(default_factory=dict)

    def of_account(self, name: str) -> "Book":
        return Book(
            [lot for lot in self.lots if lot.account == name],
            [trade for trade in self.closed if trade.by.account == name],
            [entry for entry in self.entries if entry.transaction.account == name],
            self.own_splits,
        )


def derive(ledger: Iterable[Transaction], market_splits: Mapping[str, Sequence[SplitEvent]]) -> Book:
    """The book of a ledger, given the splits that each symbol's prices allow for."""
    book, by_symbol, statements = Book(), defaultdict(list), set()
    for row in sorted(ledger, key=_ORDER):
        if row.type == "position":
            statements.add((row.date, row.account))
        if row.symbol and row.type not in ("dividend", "fee"):
            by_symbol[row.symbol].append(row)
        else:
            book.entries.append(BookEntry(row, cash=_cash(row)))
    with localcontext(prec=50):
        for symbol, rows in sorted(by_symbol.items()):
            rows = _with_statements(rows, statements) if statements else rows
            _SymbolBook(symbol, book).run(rows, market_splits.get(symbol, ()))
    book.entries.sort(key=attrgetter("transaction.date"))
    return book


def _cash(row: Transaction) -> Decimal:
    amount = ZERO if row.type == "position" else row.amount or ZERO
    return (-amount if row.type in ("fee", "withdrawal") else amount) - (row.fee or 0)


def _with_statements(
    rows: list[Transaction], statements: set[tuple[datetime.date, str]]
) -> list[Transaction]:
    """A symbol's rows, with one position for each statement of its accounts: 0 where it is not listed."""
    accounts, symbol = {row.account for row in rows}, rows[0].symbol
    stated = {
        (day, account): Transaction(day, "position", symbol, ZERO, amount=ZERO, account=account)
        for day, account in sorted(statements)
        if account in accounts
    }
    for row in rows:
        if row.type == "position":
            before = stated[row.date, row.account]
            known = None not in (before.gross, row.gross) and before.currency in (None, row.currency)
            cost = (before.gross or ZERO) + (row.gross or ZERO) if known else None
            quantity = (before.quantity or ZERO) + (row.quantity or ZERO)
            stated[row.date, row.account] = replace(row, quantity=quantity, price=None, amount=cost)
    positions = (replace(row, sequence=END_OF_DAY) for row in stated.values())
    return sorted([*(row for row in rows if row.type != "position"), *positions], key=_ORDER)


class _SymbolBook:
    """Plays one symbol's rows, in every account. An account's lots are all long or all short."""

    def __init__(self, symbol: str, book: Book) -> None:
        self._symbol, self._book = symbol, book
        self._lots: defaultdict[str, deque[OpenLot]] = defaultdict(deque)
        self._held: defaultdict[str, Decimal] = defaultdict(Decimal)
        self._entries: list[BookEntry] = []
        self._sent: deque[OpenLot] = deque()  # The lots last transferred out,
        self._sent_on = datetime.date.min  # and when.

    def run(self, rows: list[Transaction], events: Sequence[SplitEvent]) -> None:
        steps: Sequence[Transaction | ShareSplit] = rows
        if splits := share_splits.merged(events, [row for row in rows if row.type in _SPLITS]):
            others = (row for row in rows if row.type not in _SPLITS)
            steps = sorted(
                [*(share_splits.in_shares_of_its_day(row, events) for row in others), *splits], key=_ORDER
            )
        # Few files give the order within a day, so a row that lacks shares waits for the rest of it.
        waiting: list[Transaction] = []
        for step in steps:
            if isinstance(step, ShareSplit):
                self._flush(waiting)
                self._split(step)
                continue
            if waiting and (step.date != waiting[0].date or step.type == "position"):
                self._flush(waiting)
            if step.type == "buy":
                self._trade(step)
            elif self._lacks_shares(step):
                waiting.append(step)
            else:
                self._apply(step)
        self._flush(waiting)
        self._book.lots += (lot for _, lots in sorted(self._lots.items()) for lot in lots)
        self._book.entries += self._entries

    def _lacks_shares(self, row: Transaction) -> bool:
        kind = row.type
        if kind in ("buy", "short", "position"):
            return False
        held, quantity = self._held[row.account], row.quantity or ZERO
        if kind == "transfer":
            return held < -quantity if quantity < 0 else row.gross is None
        return quantity > (held if kind == "sell" else -held if kind == "cover" else abs(held))

    def _flush(self, waiting: list[Transaction]) -> None:
        def turn(row: Transaction) -> int:
            """Shares leave an account that has them before they arrive, and arrive before they are sold."""
            if row.type == "transfer" and (row.quantity or 0) > 0:
                return 1
            return 2 if self._lacks_shares(row) else 0

        for row in sorted(waiting, key=turn):
            self._apply(row)
        waiting.clear()

    def _apply(self, row: Transaction) -> None:
        if row.type in TRADES:
            self._trade(row)
        elif row.type == "transfer":
            self._transfer(row)
        elif row.type == "position":
            self._reconcile(row)
        else:
            self._trade(replace(row, type="cover" if self._held[row.account] < 0 else "sell", price=ZERO))

    def _trade(self, row: Transaction) -> None:
        """A trade first closes the lots that it is against. Only a buy or a short then opens one."""
        side, gross, held = TRADES[row.type], row.gross, self._held[row.account]
        left = change = (row.quantity if side > 0 else -(row.quantity or ZERO)) or ZERO
        rest = cash = (ZERO if gross is None else -gross if side > 0 else gross) - (row.fee or ZERO)
        if held and (held < ZERO) == (side > 0):
            for part in _taken(self._lots[row.account], change):
                left += part.quantity
                proceeds = rounded(cash * part.quantity / -change) if left else rest
                rest -= proceeds
                if gross is None:
                    part.cost = None
                self._book.closed.append(ClosedTrade(part, row, proceeds))
            self._held[row.account] = held + change - left
        if not left:
            self._entries.append(BookEntry(row, change, cash))
        elif row.type in ("buy", "short"):
            self._open(row, left, None if gross is None else -rest)
            self._entries.append(BookEntry(row, change, cash))
        else:
            unknown = OpenLot(0, row.account, row.symbol, row.date, -left, None, row.currency)
            self._book.closed.append(ClosedTrade(unknown, row, rest, missing_lot=True))
            self._entries.append(BookEntry(row, change - left, cash, rest))

    def _transfer(self, row: Transaction) -> None:
        """Shares that leave take their cost with them, and realise nothing."""
        before, left = self._held[row.account], row.quantity or ZERO
        if (row.date - self._sent_on).days > _IN_TRANSIT:
            self._sent.clear()
        for part in _taken(self._lots[row.account], left):
            left += part.quantity
            self._held[row.account] -= part.quantity
            if part.quantity > 0:
                self._sent.append(part)
                self._sent_on = row.date
        if left > 0 and row.gross is None:
            for part in _taken(self._sent, -left):
                insort(self._lots[row.account], replace(part, account=row.account), key=_DAY)
                self._held[row.account] += part.quantity
                left -= part.quantity
        if left > 0:
            gross, quantity = row.gross, row.quantity or ONE
            self._open(row, left, None if gross is None else rounded(gross * left / quantity))
        self._entries.append(BookEntry(row, self._held[row.account] - before, -(row.fee or ZERO)))

    def _reconcile(self, row: Transaction) -> None:
        """Makes up the difference between the history and a statement, at the cost that the two leave."""
        stated = row.quantity or ZERO
        if (held := self._held[row.account]) and (stated * held <= 0 or abs(stated) < abs(held)):
            gone = -held if stated * held <= 0 else stated - held
            self._transfer(replace(row, type="transfer", quantity=gone, amount=None))
        if not (added := stated - self._held[row.account]):
            return
        lots, cost = self._lots[row.account], row.amount
        if cost is not None:
            rest = cost - sum(abs(lot.cost or ZERO) for lot in lots)
            alike = all(lot.cost is not None and lot.currency == row.currency for lot in lots)
            cost = rest if alike and rest > 0 else rounded(cost * added / stated)
        self._apply(replace(row, type="transfer" if added > 0 else "short", quantity=abs(added), amount=cost))

    def _split(self, split: ShareSplit) -> None:
        ratios = {account: self._own_ratio(row, split.ratio) for account, row in split.rows.items()}
        ratio = split.ratio or next(filter(None, ratios.values()), ONE)
        if not split.event and ratio != 1:
            self._book.own_splits.setdefault(self._symbol, []).append((split.date, float(ratio)))
        for entry in self._entries:
            entry.shares *= ratio
        _multiply(self._sent, ratio)
        for account in sorted({*self._lots, *split.rows}):
            before, own = self._held[account], ratios.get(account)
            self._held[account] = _multiply(self._lots[account], own or ratio)
            if (row := split.rows.get(account)) is None:
                continue
            if ratio != 1:
                plain = replace(row, type="split", quantity=own or ratio, price=None, amount=None)
                self._entries.append(BookEntry(plain, self._held[account] - before * ratio))
            if not own and before >= 0 and row.quantity:  # It was given for shares that the ledger lacks.
                after = row.quantity * ratio / (ratio - 1) if ratio != 1 else row.quantity
                if (lacking := round(after - self._held[account], 6)) > 0:
                    self._transfer(replace(row, type="transfer", quantity=lacking, price=None, amount=None))

    def _own_ratio(self, row: Transaction, known: Decimal | None) -> Decimal | None:
        """The ratio by an account's own row. None if that does not fit the shares that it holds."""
        held, quantity = self._held[row.account], row.quantity or ONE
        if row.type == "split":
            return share_splits.exact(quantity)
        if held * (held + quantity) <= 0 or (known and abs(held + quantity - held * known) >= 1):
            return None
        return (held + quantity) / held

    def _open(self, row: Transaction, quantity: Decimal, cost: Decimal | None) -> None:
        lot = OpenLot(row.id, row.account, row.symbol, row.date, quantity, cost, row.currency)
        self._lots[row.account].append(lot)
        self._held[row.account] += quantity


def _taken(lots: deque[OpenLot], change: Decimal) -> list[OpenLot]:
    """Removes and gives the oldest lots, or parts of them, that a change of quantity is against."""
    parts, is_sale = [], change < ZERO
    while change and lots and (lots[0].quantity > ZERO) == is_sale:
        lot = lots[0]
        rest = lot.quantity + change
        if not rest or (rest < ZERO) == is_sale:
            parts.append(lots.popleft())
            change = rest
        else:
            cost = lot.cost and rounded(lot.cost * -change / lot.quantity)
            lot.quantity, lot.cost = rest, lot.cost and lot.cost - (cost or ZERO)
            return [*parts, OpenLot(lot.id, lot.account, lot.symbol, lot.date, -change, cost, lot.currency)]
    return parts


def _multiply(lots: deque[OpenLot], ratio: Decimal) -> Decimal:
    """Splits the lots, and gives their new total. Rounding the running total keeps three thirds whole."""
    before = after = ZERO
    for lot in lots:
        before += lot.quantity
        lot.quantity = rounded(before * ratio) - after or lot.quantity * ratio
        after += lot.quantity
    return after
