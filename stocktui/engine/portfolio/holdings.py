"""What the user holds: the ledger's book, kept for as long as it stands, and its value now."""

import threading
import zlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from stocktui.engine.analysis.snapshots import Snapshots
from stocktui.engine.market import split_events
from stocktui.engine.market import store as market_store
from stocktui.engine.market.outline import outlines
from stocktui.engine.market.profiles import Profiles
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.symbols import option_expiry
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import Book, derive
from stocktui.engine.portfolio.ledger import Ledger
from stocktui.engine.portfolio.profits import Profits
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.transaction import Transaction
from stocktui.engine.portfolio.valuation import Valuation
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.errors import UsageError

_BEFORE = timedelta(days=60)  # A split any earlier than a symbol's first row cannot be one of the ledger's.


@dataclass(eq=False)
class LedgerContents:
    """The ledger as it stood after one edit of the store."""

    edit: object
    transactions: list[Transaction]  # With their listings.
    splits: object = None  # The market's, from which the book was derived.
    book: Book = field(default_factory=Book)
    held: list[str] = field(default_factory=list)
    profits: dict[str | None, tuple[object, Profits]] = field(default_factory=dict)  # By account.

    @cached_property
    def spans(self) -> dict[str, tuple[date, date]]:
        """The first and the last day of each symbol."""
        days = defaultdict(list)
        for row in self.transactions:
            days[row.symbol].append(row.date)
        return {symbol: (min(own), max(own)) for symbol, own in days.items() if symbol}

    @cached_property
    def currencies(self) -> set[str | None]:
        return {row.currency for row in self.transactions}

    @cached_property
    def accounts(self) -> list[str]:
        return sorted({row.account for row in self.transactions})


class Holdings:
    """Reads the ledger, and derives its book again only after an edit or a split."""

    def __init__(self, context: Context, snapshots: Snapshots) -> None:
        self.ledger = Ledger(context.db)
        self._context = context
        self._db = context.db
        self._snapshots = snapshots
        self._contents = LedgerContents(None, [])
        self._lock = threading.RLock()

    def contents(self) -> LedgerContents:
        """The transactions and their book. Within an edit, this is for use before anything is written."""
        with self._lock:
            # The edit is read first, so that one which comes in between is seen at the next call.
            if (edit := self._db.last_edit()) != self._contents.edit:
                rows = self.ledger.resolved(self.ledger.stored())
                if rows != self._contents.transactions:
                    self._contents = LedgerContents(edit, rows)
                self._contents.edit = edit
            contents = self._contents
            splits = {
                symbol: recent
                for symbol, events in split_events.counted(self._db, list(contents.spans)).items()
                if (recent := [each for each in events if each.day > contents.spans[symbol][0] - _BEFORE])
            }
            if splits != contents.splits:
                contents.book = derive(contents.transactions, splits)
                contents.splits, contents.profits = splits, {}
                contents.held = list(dict.fromkeys(lot.symbol for lot in contents.book.lots))
            return contents

    def symbols(self) -> list[str]:
        """The listings that are held."""
        return [symbol for symbol in self.contents().held if not listings.is_unresolved(symbol)]

    def rates(self) -> list[str]:
        """The currency pairs that valuing the ledger can take."""
        return self._units_and_rates(self.contents())[1].wanted

    def account_named(self, name: str) -> str:
        """An account's name as the ledger spells it."""
        accounts = self.contents().accounts
        if found := [each for each in accounts if each.casefold() == name.strip().casefold()]:
            return found[0]
        known = ", ".join(filter(None, accounts))
        raise UsageError(f"no account is called '{name[:60]}'" + (f"; there are: {known}" if known else ""))

    def profits(self, account: str | None = None) -> Profits:
        with self._lock:
            contents = self.contents()
            units, rates = self._units_and_rates(contents)
            stamp = (units, rates.stamp)
            if account not in contents.profits or contents.profits[account][0] != stamp:
                book = contents.book if account is None else contents.book.of_account(account)
                contents.profits[account] = stamp, Profits(book, units, rates)
            return contents.profits[account][1]

    def valuation(self, account: str | None = None) -> Valuation:
        """All as of one moment, or a quantity could be of other shares than its price."""

        def read() -> Valuation:
            profits = self.profits(account)
            closed = {trade.lot.symbol for trade in profits.last_closed}
            found = self._snapshots.of([*{*profits.held, *closed, *profits.rates.wanted}])
            return Valuation(profits, {each.symbol: each for each in found}, self._close_on)

        return self._db.at_one_moment(read)

    def past_symbols(self) -> list[str]:
        """The listings that are no longer held, and whose bars end before their last transaction.

        Their splits can leave shares open, and their prices are part of past returns.
        """
        contents = self.contents()
        stored = outlines(self._db, list(contents.spans))
        return [
            symbol
            for symbol, (_, last) in contents.spans.items()
            if not (symbol in contents.held or listings.is_unresolved(symbol) or option_expiry(symbol))
            and (symbol not in stored or stored[symbol].updated.date() <= last)
        ]

    def pairs(self, whole: bool) -> list[str]:
        """The currency pairs whose bars are needed: for past transactions or, with `whole`, for risk too."""
        contents = self.contents()
        first = min((first for first, _ in contents.spans.values()), default=date.min)
        in_use = self._units_and_rates(contents)[1].pairs.values()
        return [quote.symbol for quote, _ in in_use if whole or first < quote.day]

    def without_profile(self, profiles: Profiles) -> list[Quote]:
        """The quotes of the shares that are held, and whose sectors have yet to be asked for."""
        quotes = market_store.quotes(self._db, self.symbols()).values()
        return [
            each
            for each in quotes
            if each.kind == "EQUITY" and not profiles.stored(each) and profiles.is_due(each)
        ]

    def last_bad_day(self, valuation: Valuation) -> float | None:
        """The 1-in-20 day as it was last worked out, if that was for the same shares and forecasts."""
        stamp, share = memos.get(self._db, "bad day", tuple[int, float]) or (None, 0)
        return share * valuation.gross if stamp == _stamp(valuation) else None

    def keep_bad_day(self, valuation: Valuation, bad_day: float) -> None:
        if valuation.profits.book is self.contents().book and self.last_bad_day(valuation) is None:
            with suppress(StoreError):
                memos.put(self._db, "bad day", (_stamp(valuation), bad_day / valuation.gross))

    def units(self, symbols: Collection[str]) -> dict[str, str | None]:
        """The unit of each symbol's prices, by its quote or else by its spelling."""
        quoted = {each: quote.currency for each, quote in market_store.quotes(self._db, [*symbols]).items()}
        return {each: listings.likely_unit(each) for each in symbols if each not in quoted} | quoted

    def _units_and_rates(self, contents: LedgerContents) -> tuple[dict[str, str | None], Rates]:
        units = self.units(contents.spans)
        return units, Rates(self._context, [*contents.currencies, *units.values()])

    def _close_on(self, symbol: str, day: date) -> float | None:
        from stocktui.engine.market import series

        bars = series.read(self._db, symbol, "1d")
        then = bars.between(end=day) if bars else None
        return float(then.close[-1]) if then and then.close[-1] > 0 else None


def _stamp(valuation: Valuation) -> int:
    held = sorted((each.symbol, each.quantity) for each in valuation.positions if each.value)
    return zlib.crc32(repr((held, [valuation.snapshots[symbol].forecast for symbol, _ in held])).encode())
