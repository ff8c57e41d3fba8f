"""The user's named lists of symbols, and those that ship with stocktui."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Sequence
from datetime import date
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from stocktui.engine.analysis.expressions import both, stored_expression
from stocktui.engine.analysis.metrics import COLUMNS
from stocktui.engine.market.symbols import parse
from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.stored_json import encoded
from stocktui.engine.runtime.text import plain
from stocktui.errors import StocktuiError, UsageError

_FIRST = "Main"
EVERY_LIST = "*"
_SHIPPED = Path(__file__).parents[2] / "assets" / "lists" / "lists.toml"


class Watchlist(msgspec.Struct, frozen=True):
    """A named list, with its own columns and order. Its members are the `symbols` that pass its `filter`."""

    name: str
    symbols: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None  # None follows the settings.
    sort: str | None = None  # A column or "symbol". None is the user's own order.
    descending: bool = False
    earlier_order: tuple[str | None, bool] = (None, False)  # The two above, before the sort by unusual moves.
    filter: str = ""  # A condition.
    within: str | None = None  # The `key` of the list whose symbols it has, or EVERY_LIST.
    dated: date | None = None  # The day on which these were an index's members.
    id: str = ""  # Empty until a list from the settings, or from 0.1.0, is renamed.

    @property
    def key(self) -> str:
        """What alerts and other lists know it by. Unlike its name, this never changes or is used again."""
        return self.id or self.name


@cache
def _shipped() -> list[Watchlist]:
    return [
        Watchlist(
            name,
            tuple(table.get("symbols", "").split()),
            filter=table.get("filter", ""),
            within=EVERY_LIST if "filter" in table else None,
            dated=table.get("dated"),
            id=f"shipped:{name}",
        )
        for name, table in tomllib.loads(_SHIPPED.read_text("utf-8")).items()
    ]


class Watchlists:
    """The stored lists. Each change is made to a list as stored, so two apps do not undo each other."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = context.db

    def all(self) -> list[Watchlist]:
        rows = self._db.read("SELECT list FROM watchlists ORDER BY rowid")
        stored = [_readable(msgspec.json.decode(text, type=Watchlist)) for (text,) in rows]
        return [_with_symbols(each, stored) for each in stored] or [self._first()]

    def shipped(self) -> list[Watchlist]:
        lists = self.all()
        return [_with_symbols(each, lists) for each in _shipped()]

    def by_key(self, key: str) -> Watchlist | None:
        lists = self.shipped() if key.startswith("shipped:") else self.all()
        return next((each for each in lists if each.key == key), None)

    def edited(self) -> bool:
        """Whether the user has any list, or any symbol, other than those that the settings start with."""
        return [(each.name, each.symbols) for each in self.all()] != [(_FIRST, self._first().symbols)]

    def named(self, name: str) -> Watchlist:
        """One of the user's lists or else a shipped one, whose name can be as short as sp500."""
        lists = self.all()
        for watchlist in lists:
            if watchlist.name.casefold() == name.casefold():
                return watchlist
        for watchlist in self.shipped():
            if _letters(watchlist.name) == _letters(name):
                return next((own for own in lists if own.name == watchlist.name), watchlist)
        names = dict.fromkeys(each.name for each in (*lists, *_shipped()))
        raise UsageError(f"no list is named '{name[:60]}'; there are: {', '.join(names)}")

    def current(self, preferred: str | None = None) -> Watchlist:
        """The `preferred` list if there is one of that name, else the last that was chosen."""
        lists = {watchlist.name: watchlist for watchlist in self.all()}
        names = (preferred, memos.get(self._db, "list", str), *lists)
        return next(lists[name] for name in names if name in lists and name)

    def choose(self, name: str) -> Watchlist:
        """Makes a list the current one. A shipped one is first copied to the user's own."""
        watchlist = self.named(name)
        if watchlist not in self.all():
            watchlist = self.change(name, lambda shipped: shipped)
        memos.put(self._db, "list", watchlist.name)
        return watchlist

    def create(
        self, name: str, symbols: Sequence[str] = (), filter: str = "", within: str | None = None
    ) -> Watchlist:
        """Makes a list. `within` is the name of a list for its filter to follow, or EVERY_LIST."""
        with self._db.edit():
            if within not in (None, EVERY_LIST):
                followed = self.named(str(within))
                within = followed.within or followed.key
                filter = both(followed.filter, filter) if followed.filter else filter
            watchlist = Watchlist(self._free(name), filter=filter, within=within, id=_new_id())
            self._save([*self.all(), watchlist])
            return self.add(watchlist.name, symbols) if symbols else self.named(watchlist.name)

    def rename(self, name: str, new_name: str) -> Watchlist:
        with self._db.edit():
            was_current = self.current() == self.named(name)
            renamed = self.change(name, lambda old: replace(old, name=self._free(new_name, old), id=old.key))
            if was_current:
                self.choose(renamed.name)
        return renamed

    def delete(self, name: str) -> Watchlist:
        """Deletes a list. A filter that followed it keeps the symbols that it had."""
        with self._db.edit():
            deleted, lists = self.named(name), self.all()
            if deleted not in lists:
                raise StocktuiError(f"{deleted.name} comes with stocktui, and is not one of your lists")
            if len(lists) == 1:
                raise StocktuiError("the only list cannot be deleted")
            lists.remove(deleted)
            self._save([replace(each, within=None) if each.within == deleted.key else each for each in lists])
        return deleted

    def add(self, name: str, symbols: Sequence[str], position: int | None = None) -> Watchlist:
        def added(old: Watchlist) -> Watchlist:
            new = [symbol for symbol in dict.fromkeys(map(parse, symbols)) if symbol not in old.symbols]
            if len(old.symbols) + len(new) > limits.SYMBOLS:
                raise StocktuiError(f"a list holds at most {limits.SYMBOLS:,} symbols")
            at = len(old.symbols) if position is None else position
            return replace(old, symbols=(*old.symbols[:at], *new, *old.symbols[at:]))

        return self.change(name, added)

    def remove(self, name: str, symbols: Collection[str]) -> Watchlist:
        return self.change(
            name, lambda old: replace(old, symbols=tuple(s for s in old.symbols if s not in symbols))
        )

    def move(self, name: str, symbol: str, by: int) -> Watchlist:
        with self._db.edit():
            old = self.named(name)
            if symbol not in old.symbols:
                return old
            self.remove(name, [symbol])
            return self.add(name, [symbol], max(old.symbols.index(symbol) + by, 0))

    def change(self, name: str, edit: Callable[[Watchlist], Watchlist]) -> Watchlist:
        with self._db.edit():
            old, lists = self.named(name), self.all()
            if old not in lists:  # It is a shipped one, of which the user gets a copy.
                lists.append(old := replace(old, id=_new_id()))
            new = edit(old)
            if old.within and new.symbols != old.symbols:
                raise StocktuiError(
                    f"{old.name} is a filter of {self.source_of(old)}: change the symbols there"
                )
            self._save([new if watchlist == old else watchlist for watchlist in lists])
        return new

    def source_of(self, watchlist: Watchlist) -> str | None:
        """What a saved filter follows, in words."""
        if watchlist.within == EVERY_LIST:
            return "all your lists"
        followed = self.by_key(watchlist.within) if watchlist.within else None
        return followed.name if followed else None

    def _first(self) -> Watchlist:
        return Watchlist(_FIRST, tuple(dict.fromkeys(map(parse, self._context.settings.watch.symbols))))

    def _free(self, name: str, renamed: Watchlist | None = None) -> str:
        name = plain(name)[:24]
        if not name:
            raise StocktuiError("a list needs a name")
        if any(
            watchlist.name.casefold() == name.casefold() for watchlist in self.all() if watchlist != renamed
        ):
            raise StocktuiError(f"there is already a list named '{name}'")
        return name

    def _save(self, lists: list[Watchlist]) -> None:
        with self._db.edit() as connection:
            connection.execute("DELETE FROM watchlists")
            rows = ((watchlist.name, encoded(watchlist)) for watchlist in lists)
            connection.executemany("INSERT INTO watchlists (name, list) VALUES (?, ?)", rows)


def _readable(watchlist: Watchlist) -> Watchlist:
    """The list less any column or filter that damage has spoilt, which would keep the app from opening."""

    def is_sound(name: str | None) -> bool:
        return name in COLUMNS or stored_expression(name or "") is not None

    return replace(
        watchlist,
        columns=watchlist.columns and tuple(filter(is_sound, watchlist.columns)),
        sort=watchlist.sort if is_sound(watchlist.sort) else None,
        filter=watchlist.filter if is_sound(watchlist.filter) else "",
    )


def _with_symbols(watchlist: Watchlist, lists: Sequence[Watchlist]) -> Watchlist:
    """A saved filter with the symbols that it is over now."""
    if (key := watchlist.within) is None:
        return watchlist
    if key == EVERY_LIST:
        followed = [each for each in lists if each.within is None]
    else:
        followed = [each for each in (_shipped() if key.startswith("shipped:") else lists) if each.key == key]
    return replace(watchlist, symbols=tuple({symbol: 0 for each in followed for symbol in each.symbols}))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _new_id() -> str:
    return os.urandom(16).hex()  # Longer than a name can be.
