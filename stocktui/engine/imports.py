"""Keeping a file of prices or of headlines in the store."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path

import msgspec
import numpy as np

from stocktui.engine.files.table import has_columns
from stocktui.engine.forecast.store import drop_latest
from stocktui.engine.market import series, symbols
from stocktui.engine.market import store as market_store
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.outline import outlines
from stocktui.engine.market.prices import Prices
from stocktui.engine.market.quote import FILE, Quote
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.news.archive import Archive
from stocktui.engine.news.files import read_headlines
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import Cancelled, SourceError, StocktuiError, UsageError


class Imported(msgspec.Struct, frozen=True):
    """What an import stored, or dropped, for one symbol."""

    symbol: str
    kind: str  # "1d bars", "headlines"
    count: int
    first: date | None
    last: date | None


class Imports:
    """Stores users' files of prices and headlines."""

    def __init__(
        self,
        context: Context,
        prices: Prices,
        quotes: Quotes,
        archive: Archive,
        followed: Callable[[], set[str]],
    ) -> None:
        self._quotes = quotes
        self._followed = followed
        self._context = context
        self._prices = prices
        self._archive = archive

    def add(
        self,
        path: Path,
        *,
        symbol: str | None = None,
        currency: str | None = None,
        overwrite: bool = False,
        day_first: bool | None = None,
        note: Note = no_note,
        cancelled: Stop = never,
    ) -> list[Imported]:
        """Stores all of the file, or nothing. It takes another name than a symbol that is followed live."""
        if currency and not re.fullmatch(r"[A-Z]{2}[A-Za-z]", currency):
            raise UsageError(f"'{currency}' is no currency: write it like USD, or GBp for pence")
        if has_columns(path, ("date", "title")) and not has_columns(path, ("date", "close")):
            return self._add_headlines(path, symbol, day_first, note, cancelled)
        found = self._prices.read_file(path, day_first, note)
        if symbol and len(found) > 1:
            raise UsageError(f"it holds {len(found)} symbols, so one name cannot be given to it")
        db, now = self._context.db, self._context.now()
        names = [_symbol(symbol or bars.symbol) for bars in found]
        followed = sorted((self._followed() & set(names)) - market_store.imported(db).keys())
        with suppress(SourceError):
            self._quotes.refresh([name for name in followed if not market_store.quotes(db, [name])])
        done = []
        with db.edit():
            earlier = market_store.imported(db)
            for name, bars in zip(names, found, strict=True):
                before = market_store.quote(db, name)
                provisional = earlier.get(name, name in followed and not self._quotes.unknown(name))
                if name in followed and (before or outlines(db, [name])):
                    note(f"{name} stays live, so the file is kept as {market_store.file_name_for(name)}")
                    name, provisional = market_store.file_name_for(name), False
                bars = replace(bars, symbol=name)
                if not overwrite:
                    bars = self._joined(bars)
                self._forget(name)
                quote = self._quote(bars, currency or (before.currency if before else None), now)
                series.write_imported(db, bars, quote, provisional)
                done.append(_described(bars))
            if cancelled():
                raise Cancelled
        return done

    def remove(self, symbol: str) -> Imported:
        """Drops a symbol's imported bars. After this it is fetched like any other."""
        with self._context.db.edit():
            if (bars := series.read_imported(self._context.db, symbol)) is None:
                raise StocktuiError("no bars were imported under that symbol")
            self._forget(symbol)
        return _described(bars)

    def _forget(self, symbol: str) -> None:
        market_store.forget(self._context.db, symbol)
        drop_latest(self._context.db, symbol)

    def _add_headlines(
        self, path: Path, symbol: str | None, day_first: bool | None, note: Note, cancelled: Stop
    ) -> list[Imported]:
        found = read_headlines(path, day_first, note)
        if symbol and len(found.keys() - {None}) > 1:
            raise UsageError(f"it holds {len(found)} symbols, so one name cannot be given to it")
        if None in found and not symbol:
            raise UsageError("it has headlines with no symbol: name theirs with `symbol`")
        done, now = [], self._context.now().timestamp()
        with self._context.db.edit():
            for own, items in found.items():
                name = _symbol(symbol or own or "")
                times = [item.published for item in items]
                first, last = (datetime.fromtimestamp(end(times), UTC).date() for end in (min, max))
                if max(times) > now + 86_400:
                    raise StocktuiError(f"it has a headline dated {last}, which is in the future")
                count = self._archive.add(name, items, imported=True)
                if count < len(items):
                    note(f"{name}: {len(items) - count:,} headlines were copies of others, or already stored")
                done.append(Imported(name, "headlines", count, first, last))
            if cancelled():
                raise Cancelled
        return done

    def _joined(self, bars: Bars) -> Bars:
        """The file's bars with an earlier import's, if the two agree wherever they overlap."""
        remedy = "import it under another name with `symbol`, or pass `replace`"
        if (old := series.read_imported(self._context.db, bars.symbol)) is None:
            if source := series.source_of(self._context.db, bars.symbol):
                raise StocktuiError(f"{bars.symbol} already has bars from {source}: {remedy}")
            return bars
        if old.interval == bars.interval:
            old = old.finished()
            _, in_old, in_new = np.intersect1d(old.time, bars.time, return_indices=True)
            if len(in_old) and np.allclose(old.close[in_old], bars.close[in_new], rtol=1e-4):
                rows = np.concatenate([np.delete(old.rows, in_old), bars.rows])
                rows = rows[np.argsort(rows["time"], kind="stable")]
                return replace(
                    bars, rows=rows, unfinished=bars.unfinished and rows["time"][-1] == bars.time[-1]
                )
        raise StocktuiError(f"{bars.symbol} already has other imported bars: {remedy}")

    def _quote(self, bars: Bars, currency: str | None, now: datetime) -> Quote:
        earlier = bars.close[bars.days < bars.days[-1]]
        last = bars.when(-1)
        return Quote(
            symbol=bars.symbol,
            price=float(bars.close[-1]),
            time=last if isinstance(last, datetime) else datetime.combine(last, time(0), UTC),
            fetched=now,
            previous_close=float(earlier[-1]) if len(earlier) else None,
            currency=currency,
            source=FILE,
            stale=True,
        )


def _described(bars: Bars) -> Imported:
    return Imported(bars.symbol, f"{bars.interval} bars", len(bars), bars.when(0), bars.when(-1))


def _symbol(name: str) -> str:
    try:
        return symbols.parse(name)
    except StocktuiError as error:
        raise StocktuiError(f"{error}: name one with `symbol`") from None
