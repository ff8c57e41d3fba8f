"""Rows of a file that make sense only together."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.brokers.cells import BrokerRow
from stocktui.engine.portfolio.transaction import ONE, TRADES, ZERO, Transaction

ReadRow = tuple[BrokerRow, Transaction]


def paired(read: list[ReadRow]) -> list[ReadRow]:
    return list(_with_whole_splits(_with_order_fees(list(_with_traded_names(read)))))


def _with_traded_names(read: list[ReadRow]) -> Iterator[ReadRow]:
    """Gives a dividend, a split or a transfer the name under which the file's trades have the security."""
    by_code: dict[str, str] = {}
    by_description: dict[str, str] = {}
    for row, each in read:
        if each.type in TRADES and len(each.symbol.partition("@")[0]) < 16:  # Not an option.
            by_code.setdefault(row.text("symbol") or row.text("isin"), each.symbol)
            by_description.setdefault(row.text("description").casefold(), each.symbol)
    by_description.pop("", None)
    for row, each in read:
        code, described = row.text("symbol") or row.text("isin"), row.text("description").casefold()
        name = each.symbol
        if each.type in (*TRADES, "expiry") or row.table.is_plain or len(name.partition("@")[0]) >= 16:
            pass
        elif name and code in by_code and not row.text("exchange"):
            name = by_code[code]
        elif not code and each.type == "dividend":
            name = by_description.get(described, "")
        elif listings.CUSIP.fullmatch(name) and (each.quantity or 0) < 0:
            # Shares that are exchanged leave under their CUSIP, with their old description and the reason.
            name = by_description.get(described.partition(" xxx")[0], name)
        yield row, replace(each, symbol=name)


def _with_order_fees(read: list[ReadRow]) -> list[ReadRow]:
    """Puts a fee that is a row of its own into the trade of the same order, if they are in one currency."""
    trades: dict[tuple[str, str | None], int] = {}
    for at, (row, each) in enumerate(read):
        if each.type in TRADES and row.text("order"):
            trades.setdefault((row.text("order"), each.currency), at)
    merged: dict[int, ReadRow] = dict(enumerate(read))
    for at, (row, each) in enumerate(read) if trades else ():
        if each.type == "fee" and (place := trades.get((row.text("order"), each.currency))) is not None:
            trade_row, trade = merged[place]
            merged[place] = trade_row, replace(trade, fee=(trade.fee or ZERO) + (each.amount or ZERO))
            del merged[at]
    return list(merged.values())


def _with_whole_splits(read: list[ReadRow]) -> Iterator[ReadRow]:
    """Makes one split of a row for the old shares that leave and a row for the new ones."""
    days: defaultdict[object, list[int]] = defaultdict(list)
    for at, (_, each) in enumerate(read):
        if each.type == "split_shares":
            days[each.date, each.account].append(at)
    changed: dict[int, Transaction | None] = {}
    for places in days.values():
        arriving = [at for at in places if (read[at][1].quantity or 0) > 0]
        for at in (at for at in places if (read[at][1].quantity or 0) < 0):
            row, old = read[at]
            same = [place for place in arriving if read[place][1].symbol == old.symbol]
            is_renamed = listings.is_unresolved(old.symbol) and len(arriving) == 1
            if not (same or is_renamed):
                if listings.CUSIP.fullmatch(old.symbol):
                    raise row.error("symbol", "leaves in a split, and no row says what takes its place")
                continue
            arriving.remove(place := (same or arriving)[0])
            new = read[place][1]
            if same or listings.CUSIP.fullmatch(old.symbol):
                ratio = (new.quantity or ZERO) / -(old.quantity or ONE)
                changed |= {at: None, place: replace(new, type="split", quantity=ratio)}
            else:  # The new shares have another ISIN.
                changed |= {at: replace(old, type="transfer"), place: replace(new, type="transfer")}
    for at, (row, each) in enumerate(read):
        if kept := changed.get(at, each):
            yield row, kept
