"""Showing, making and editing watchlists."""

from collections.abc import Callable, Sequence

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.watch.lists import Watchlist


class ListRow(msgspec.Struct, frozen=True):
    """A watchlist. `symbols` has spaces between them, and the `current` list is the one last in view."""

    name: str
    count: int
    current: bool
    symbols: str


class ListsApi(Api):
    @read_only
    def lists(self) -> Rows[ListRow]:
        """The watchlists."""
        return self._list_rows(self._engine.lists.all(), self._session.messages())

    def lists_create(self, name: str, /, *symbols: str, list: str | None = None) -> Rows[ListRow]:
        """Make a watchlist, empty or with these symbols."""
        messages = self._session.messages()
        wanted = arguments.symbols(self._session, symbols, list, messages) if symbols or list else []
        return self._list_rows([self._engine.lists.create(name, wanted)], messages)

    def lists_add(self, name: str, /, *symbols: str, list: str | None = None) -> Rows[ListRow]:
        """Add symbols to a watchlist."""
        messages = self._session.messages()
        wanted = arguments.symbols(self._session, symbols, list, messages)
        return self._list_rows([self._engine.lists.add(name, wanted)], messages)

    def lists_remove(self, name: str, /, *symbols: str, list: str | None = None) -> Rows[ListRow]:
        """Take symbols off a watchlist."""
        messages, before = self._session.messages(), self._engine.lists.named(name)
        wanted = arguments.symbols(self._session, symbols, list, messages)
        for symbol in wanted if list is None else ():
            if symbol not in before.symbols:
                messages.fail(symbol, f"it is not in {before.name}")
        return self._list_rows([self._engine.lists.remove(name, set(wanted))], messages)

    def lists_rename(self, name: str, new_name: str, /) -> Rows[ListRow]:
        """Give a watchlist another name."""
        return self._list_rows([self._engine.lists.rename(name, new_name)], self._session.messages())

    def lists_delete(self, name: str, /) -> Rows[ListRow]:
        """Delete a watchlist. Its row has the symbols that it held."""
        return self._list_rows([self._engine.lists.delete(name)], self._session.messages())

    def lists_use(self, name: str, /) -> Rows[ListRow]:
        """Make a watchlist the current one, which the app opens on."""
        watchlist = self._engine.lists.named(name)
        self._engine.lists.choose(watchlist.name)
        return self._list_rows([watchlist], self._session.messages())

    def _list_rows(self, found: Sequence[Watchlist], messages: Messages) -> Rows[ListRow]:
        current = self._engine.lists.current().name
        rows = [
            ListRow(each.name, len(each.symbols), each.name == current, " ".join(each.symbols))
            for each in found
        ]
        return Rows(ListRow, rows, messages)


def list_names(session: Session) -> list[str]:
    return [each.name for each in session.engine.lists.all()]


def current_list(session: Session, preferred: str | None = None) -> Watchlist:
    """The list of the `preferred` name if there still is one, else the one last in view."""
    return session.engine.lists.current(preferred)


def has_entries(session: Session) -> bool:
    """Whether the user has put a symbol, a list, an alert or a lot in the store."""
    engine = session.engine
    return engine.lists.edited() or bool(engine.alerts.symbols() or engine.holdings.symbols())


def insert_symbol(session: Session, name: str, symbol: str, position: int) -> None:
    session.engine.lists.add(name, [symbol], position)


def move_symbol(session: Session, name: str, symbol: str, by: int) -> None:
    session.engine.lists.move(name, symbol, by)


def change_layout(session: Session, name: str, change: Callable[[Watchlist], Watchlist]) -> None:
    """Changes a list's columns or order, starting from the list as it is stored."""
    session.engine.lists.change(name, change)
