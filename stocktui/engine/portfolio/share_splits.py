"""One list of a symbol's splits, from the market's record and the ledger's, in which each counts once."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from stocktui.engine.market.split_events import SplitEvent
from stocktui.engine.portfolio.transaction import ONE, Transaction

# The days by which two reports of one split can differ: if their ratios differ too, as after a fraction was
# paid in cash; if they agree; and if the market's day is only a guess.
_NEAR, _SAME_RATIO, _GUESSED = 7, 45, 400
_START_OF_DAY = -(10**9)


@dataclass
class ShareSplit:
    """A split, which applies to every account. One with a row of its own gets the shares that it says."""

    date: date
    sequence: int
    ratio: Decimal | None  # None until the shares held give it.
    event: SplitEvent | None = None  # The market's record of it, if its prices allow for it.
    rows: dict[str, Transaction] = field(default_factory=dict)  # By account.


def merged(events: Iterable[SplitEvent], rows: Iterable[Transaction]) -> list[ShareSplit]:
    splits = [ShareSplit(each.day, _START_OF_DAY, exact(Decimal(repr(each.ratio))), each) for each in events]
    for row in rows:
        ratio = exact(row.quantity) if row.type == "split" and row.quantity else None
        same = [split for split in splits if _is_report_of(split, row, ratio)]
        split = min(same, key=lambda each: abs(each.date - row.date), default=None)
        if split is None:
            splits.append(split := ShareSplit(row.date, row.sequence, ratio))
        elif split.event and not split.event.listed and not split.rows:
            split.date, split.sequence = row.date, row.sequence
        split.ratio = split.ratio or ratio
        if row.account not in split.rows or row.type == "split_shares":
            split.rows[row.account] = row
    return splits


def exact(ratio: Decimal) -> Decimal:
    """The ratio, or 1/3 in full for one that was cut short as 0.3333."""
    whole = round(ONE / ratio)
    is_cut = whole > 1 and len(ratio.as_tuple().digits) < 9 and abs(ratio * whole - 1) <= Decimal("0.0002")
    return ONE / whole if is_cut else ratio


def in_shares_of_its_day(row: Transaction, events: Sequence[SplitEvent]) -> Transaction:
    """A row that was typed just as a split came, and so in other shares than its day's, put into those."""
    if row.entered is None or row.quantity is None:
        return row
    typed_before = [
        event.ratio
        for event in events
        if event.day > (row.priced or row.date) and event.noticed.timestamp() >= row.entered
    ]
    factor = math.prod(typed_before) / math.prod(event.ratio for event in events if event.day > row.date)
    if math.isclose(factor, 1):
        return row
    ratio = Decimal(repr(factor))
    return replace(
        row, quantity=row.quantity * ratio, price=row.price and row.price / ratio, amount=row.gross
    )


def _is_report_of(split: ShareSplit, row: Transaction, ratio: Decimal | None) -> bool:
    days = abs(split.date - row.date).days
    is_guess = split.event is not None and not split.event.listed and not split.rows
    agrees = ratio and split.ratio and math.isclose(ratio, split.ratio, rel_tol=0.02)
    if own := split.rows.get(row.account):
        return days <= _NEAR and bool(agrees or own.type != row.type)
    adds = ratio > 1 if ratio else (row.quantity or 0) > 0
    if split.ratio and adds != (split.ratio > 1):
        return False
    if agrees or ratio is None:
        return days <= (_GUESSED if is_guess else _SAME_RATIO)
    return days <= _NEAR
