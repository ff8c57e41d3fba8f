"""Showing, making and editing watchlists."""

from collections.abc import Callable, Sequence
from datetime import date

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.expressions import read_condition
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.watch.lists import EVERY_LIST, Watchlist


class ListRow(msgspec.Struct, frozen=True):
    """A watchlist. `symbols` has spaces between them, and the `current` list is the one last in view.

    Those of a saved `filter` are the ones that pass now, of what it is `within`. An index's are `dated`.
    """

    name: str
    count: int
    current: bool
    filter: str | None
    within: str | None
    dated: date | None
    symbols: str


class ListsApi(Api):
    @read_only
    def lists(self, *, shipped: bool = False) -> Rows[ListRow]:
        """The watchlists.

        Parameters
        ----------
        shipped
            In place of your own, those that come with stocktui. Their names work wherever a list's does.
        """
        lists = self._engine.lists
        return self._list_rows(lists.shipped() if shipped else lists.all(), self._session.messages())

    def lists_create(
        self, name: str, /, *symbols: str, list: str | None = None, filter: str | None = None
    ) -> Rows[ListRow]:
        """Make a watchlist, empty or with these symbols.

        Parameters
        ----------
        filter
            A condition. The list then always holds those that pass: of the symbols, the list, or all lists.
        """
        lists, messages = self._engine.lists, self._session.messages()
        with arguments.naming("filter"):
            condition = "" if filter is None else read_condition(filter).text
        if condition and not symbols:
            return self._list_rows([lists.create(name, (), condition, list or EVERY_LIST)], messages)
        wanted = self._known(symbols, list, messages) if symbols or list else []
        return self._list_rows([lists.create(name, wanted, condition)], messages)

    def lists_add(self, name: str, /, *symbols: str, list: str | None = None) -> Rows[ListRow]:
        """Add symbols to a watchlist."""
        messages = self._session.messages()
        wanted = self._known(symbols, list, messages)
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
        """Delete a watchlist, and any alerts on it. Its row has the symbols that it held."""
        engine, messages = self._engine, self._session.messages()
        with engine.context.db.edit():
            deleted = engine.lists.delete(name)
            removed = [
                engine.alerts.remove(each.id) for each in engine.alerts.all() if each.scope == deleted.key
            ]
        for alert in removed:
            messages.note(f"its alert was removed with it: {alert.condition}")
        return self._list_rows([deleted], messages)

    def lists_use(self, name: str, /) -> Rows[ListRow]:
        """Make a watchlist the current one, which the app opens on."""
        return self._list_rows([self._engine.lists.choose(name)], self._session.messages())

    def _known(self, given: Sequence[str], list_name: str | None, messages: Messages) -> Sequence[str]:
        """The symbols to put on a list. One that is given, and that the source does not know, fails."""
        quotes = self._engine.quotes
        wanted = arguments.symbols(self._session, given, list_name, messages)
        vouched_for = {*quotes.stored(wanted), *arguments.watchlist(self._session, list_name).symbols}
        if new := [symbol for symbol in wanted if symbol not in vouched_for]:
            catch_up(self._engine, new, messages.note, bars=False)
        unknown = dict.fromkeys(filter(quotes.unknown, new))
        for symbol in unknown:
            messages.fail(symbol, quotes.why_missing(symbol))
        return [symbol for symbol in wanted if symbol not in unknown]

    def _list_rows(self, found: Sequence[Watchlist], messages: Messages) -> Rows[ListRow]:
        engine, rows = self._engine, []
        current = engine.lists.current().key
        for each in found:
            members, within = engine.members(each), engine.lists.source_of(each)
            about = (each.filter or None, within, each.dated)
            rows.append(ListRow(each.name, len(members), each.key == current, *about, " ".join(members)))
        return Rows(ListRow, rows, messages)


def list_names(session: Session) -> list[str]:
    return [each.name for each in session.engine.lists.all()]


def lists_to_open(session: Session) -> tuple[list[Watchlist], list[Watchlist]]:
    """The user's lists, and the shipped ones whose names they have not taken. No filter is run."""
    lists = session.engine.lists
    own = lists.all()
    taken = {each.name.casefold() for each in own}
    shipped = [each for each in lists.shipped() if each.name.casefold() not in taken]
    # The sample has no prices for an index's members.
    return own, [each for each in shipped if not (each.dated and session.mode == "demo")]


def count_alerts(session: Session, watchlist: Watchlist) -> int:
    return sum(alert.scope == watchlist.key for alert in session.engine.alerts.all())


def source_of(session: Session, watchlist: Watchlist) -> str | None:
    return session.engine.lists.source_of(watchlist)


def current_list(session: Session, preferred: str | None = None) -> Watchlist:
    """The list of the `preferred` name if there still is one, else the one last in view."""
    return session.engine.lists.current(preferred)


def has_entries(session: Session) -> bool:
    """Whether the user has put a symbol, a list, an alert or a lot in the store."""
    engine = session.engine
    return engine.lists.edited() or bool(engine.alerts.all() or len(engine.holdings.ledger))


def add_symbols(session: Session, name: str, symbols: Sequence[str]) -> None:
    """Adds symbols that have been looked up already, so that the edit waits for no request."""
    session.engine.lists.add(name, symbols)


def insert_symbol(session: Session, name: str, symbol: str, position: int) -> None:
    session.engine.lists.add(name, [symbol], position)


def move_symbol(session: Session, name: str, symbol: str, by: int) -> None:
    session.engine.lists.move(name, symbol, by)


def change_layout(session: Session, name: str, change: Callable[[Watchlist], Watchlist]) -> None:
    """Changes a list's columns or order, starting from the list as it is stored."""
    session.engine.lists.change(name, change)
