"""The user's named lists of symbols."""

from collections.abc import Callable, Collection, Sequence

import msgspec
from msgspec.structs import replace

from stocktui.engine.market.symbols import parse
from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.text import plain
from stocktui.errors import StocktuiError, UsageError

_FIRST = "Main"


class Watchlist(msgspec.Struct, frozen=True):
    """A named list of symbols, with its own columns and order."""

    name: str
    symbols: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None  # None follows the settings.
    sort: str | None = None  # A column or "symbol". None is the user's own order.
    descending: bool = False
    earlier_order: tuple[str | None, bool] = (None, False)  # The two above, before the sort by unusual moves.


class Watchlists:
    """The stored lists. Each change is made to a list as stored, so two apps do not undo each other."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = context.db

    def all(self) -> list[Watchlist]:
        rows = self._db.read("SELECT list FROM watchlists ORDER BY rowid")
        stored = [msgspec.json.decode(text, type=Watchlist) for (text,) in rows]
        return stored or [self._first()]

    def edited(self) -> bool:
        """Whether the user has any list, or any symbol, other than those that the settings start with."""
        return [(each.name, each.symbols) for each in self.all()] != [(_FIRST, self._first().symbols)]

    def named(self, name: str) -> Watchlist:
        lists = self.all()
        for watchlist in lists:
            if watchlist.name.casefold() == name.casefold():
                return watchlist
        raise UsageError(
            f"no list is named '{name[:60]}'; there are: {', '.join(each.name for each in lists)}"
        )

    def current(self, preferred: str | None = None) -> Watchlist:
        """The `preferred` list if there is one of that name, else the last that was chosen."""
        lists = {watchlist.name: watchlist for watchlist in self.all()}
        names = (preferred, memos.get(self._db, "list", str), *lists)
        return next(lists[name] for name in names if name in lists and name)

    def choose(self, name: str) -> None:
        memos.put(self._db, "list", name)

    def create(self, name: str, symbols: Sequence[str] = ()) -> Watchlist:
        with self._db.edit():
            watchlist = Watchlist(self._free(name))
            self._save([*self.all(), watchlist])
            return self.add(watchlist.name, symbols)

    def rename(self, name: str, new_name: str) -> Watchlist:
        with self._db.edit():
            was_current = self.current() == self.named(name)
            renamed = self.change(name, lambda old: replace(old, name=self._free(new_name, old)))
            if was_current:
                self.choose(renamed.name)
        return renamed

    def delete(self, name: str) -> Watchlist:
        with self._db.edit():
            deleted = self.named(name)
            others = [watchlist for watchlist in self.all() if watchlist != deleted]
            if not others:
                raise StocktuiError("the only list cannot be deleted")
            self._save(others)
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
            old = self.named(name)
            new = edit(old)
            self._save([new if watchlist == old else watchlist for watchlist in self.all()])
        return new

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
            rows = ((watchlist.name, msgspec.json.encode(watchlist).decode()) for watchlist in lists)
            connection.executemany("INSERT INTO watchlists (name, list) VALUES (?, ?)", rows)
