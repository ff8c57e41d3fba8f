"""Each symbol's option chains in the store, and fetching them. A request brings one expiry."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial

from stocktui.engine.market import split_events, store, symbols
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.options import Chain
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.market.sources.yahoo_options import FetchedChain
from stocktui.engine.runtime.budget import SPENT
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.failures import Outage
from stocktui.engine.runtime.stored_json import decoded, encoded
from stocktui.errors import SourceError

_KEPT = timedelta(days=30)
_REUSED = timedelta(minutes=1)  # A program that asks in a tight loop gets the chains of a moment ago.
FRESH = timedelta(minutes=20)
_NEAR = timedelta(days=31)  # About as far as a forecast reaches.
# How often an open app asks for the expiry in view, for the near ones, and for the rest.
_IN_VIEW_PERIOD, _NEAR_PERIOD, _FAR_PERIOD = timedelta(minutes=5), timedelta(minutes=15), timedelta(hours=1)


class OptionChains:
    """Keeps the last chain with bids of each expiry, since Yahoo blanks them before the open."""

    def __init__(self, context: Context, yahoo: Yahoo, calendars: Calendars) -> None:
        self._context = context
        self._yahoo = yahoo
        self._calendars = calendars
        # By symbol and expiry. None stands for whichever is the nearest.
        self._asked: dict[tuple[str, date | None], datetime] = {}
        self._problems: dict[str, str] = {}

    def stored(self, symbol: str) -> dict[date, Chain | None]:
        """Each expiry, nearest first, with its chain if one has been fetched since the last split."""
        db, now = self._context.db, self._context.now()
        rows = db.read(
            "SELECT expiry, listed, chain FROM option_chains WHERE symbol = ? AND date(expiry) = expiry"
            " AND listed BETWEEN 0 AND 1e10 ORDER BY expiry",
            (symbol,),
        )
        chains = decoded([(expiry, text) for expiry, _, text in rows if text], Chain)
        split = max((each.day for each in split_events.read(db, symbol) if each.counts), default=date.min)
        found: dict[date, Chain | None] = {}
        for text, listed, _ in rows:
            expiry, chain = date.fromisoformat(text), chains.get(text)
            if not datetime.fromtimestamp(listed, UTC) < self.expires(symbol, expiry) <= now:
                found[expiry] = chain if chain and chain.day >= split else None
        return found

    def expires(self, symbol: str, expiry: date) -> datetime:
        return self._calendars.named(symbols.calendar_name(symbol)).close_of(expiry)

    def is_fresh(self, symbol: str, chain: Chain | None, within: timedelta = FRESH) -> bool:
        """Whether the chain has bids, and is what the source last sent when this process lately asked."""
        if chain is None or (asked := self._asked.get((symbol, chain.expiry))) is None:
            return False
        return chain.has_bids and chain.fetched >= asked and self._context.age(asked) < within

    def was_blank(self, symbol: str, chain: Chain) -> bool:
        """Whether the source's latest chain had no bids: this one, or a later one that was not kept."""
        asked = self._asked.get((symbol, chain.expiry))
        return not chain.has_bids or (asked is not None and chain.fetched < asked)

    def problem(self, symbol: str) -> str | None:
        """Why the latest request for one of the symbol's chains brought nothing, if it did not."""
        return self._problems.get(symbol)

    def refresh(self, symbol: str, only: date | None = None, every: bool = True, urgent: bool = True) -> None:
        """Fetches every expiry, or else `only` one or the nearest. A failure becomes the symbol's `problem`.

        If it is `urgent`, the first request always goes out. The others wait for room in the budget.
        """
        if not self._context.live:
            return
        begun, stored = self._context.now(), self.stored(symbol)
        first = only if only in stored else None
        self._problems.pop(symbol, None)
        with suppress(SourceError, NotListed):
            if not self.is_fresh(symbol, stored.get(first or min(stored, default=date.min)), _REUSED):
                if not (urgent or self._yahoo.budget.has_room):
                    self._problems[symbol] = SPENT
                    return
                self.fetch(symbol, first)
            stored = self.stored(symbol)
            wanted = [*stored] if every else [only or min(stored, default=date.min)]
            for expiry in (each for each in wanted if each in stored):
                asked = self._asked.get((symbol, expiry))
                if (asked and asked >= begun) or self.is_fresh(symbol, stored[expiry], _REUSED):
                    continue
                if every and not self._yahoo.budget.has_room:
                    self._problems[symbol] = SPENT
                    break
                self._fetch_beside_others(symbol, expiry)

    def due(self, symbol: str, in_view: date | None) -> list[date | None]:
        """The expiries whose turn has come in an open app, most wanted first. None asks which there are."""
        budget, today = self._yahoo.budget, self._context.now().date()
        expiries = list(self.stored(symbol))
        in_view = in_view if in_view in expiries else min(expiries, default=None)
        periods = {in_view: _IN_VIEW_PERIOD}
        has_room, has_spare = budget.has_room, budget.has_spare
        for expiry in expiries:
            near = expiry - today <= _NEAR
            if has_room if near else has_spare:
                periods.setdefault(expiry, _NEAR_PERIOD if near else _FAR_PERIOD)
        age = self._context.age
        return [key for key, period in periods.items() if age(self._asked.get((symbol, key))) >= period]

    def fetch(self, symbol: str, expiry: date | None) -> None:
        """Asks for one expiry, or the nearest. A failure is raised, and kept as the symbol's `problem`."""
        db, asked = self._context.db, self._context.now()
        try:
            if symbol in store.imported(db):
                raise NotListed("its prices are from a file, which has no options")
            answer = self._yahoo.option_chain(symbol, expiry)
        except (SourceError, NotListed) as error:
            self._problems[symbol] = str(error)
            self._asked.pop((symbol, expiry or min(self.stored(symbol), default=None)), None)
            raise
        db.retrying(partial(self._keep, symbol, answer))
        self._asked |= {
            (symbol, key): asked for key in (expiry, answer.chain.expiry if answer.chain else expiry)
        }
        self._problems.pop(symbol, None)

    def forget(self, symbol: str) -> None:
        """Makes all of the symbol's chains due."""
        self._asked = {key: asked for key, asked in self._asked.copy().items() if key[0] != symbol}

    def _fetch_beside_others(self, symbol: str, expiry: date) -> None:
        """One expiry's failure spares the others, unless it is an outage. Their success does not hide it."""
        earlier = self.problem(symbol)
        try:
            self.fetch(symbol, expiry)
        except Outage:
            raise
        except (SourceError, NotListed):
            return
        if earlier:
            self._problems[symbol] = earlier

    def _keep(self, symbol: str, answer: FetchedChain) -> None:
        now, chain = self._context.now().timestamp(), answer.chain
        with self._context.db.write() as connection:
            connection.executemany(
                "INSERT INTO option_chains (symbol, expiry, listed) VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET listed = excluded.listed",
                [(symbol, str(expiry), now) for expiry in answer.expiries],
            )
            connection.execute(
                "DELETE FROM option_chains WHERE (symbol = ? AND listed != ?) OR listed < ?",
                (symbol, now, now - _KEPT.total_seconds()),
            )
            kept = self.stored(symbol).get(chain.expiry) if chain and not chain.has_bids else None
            if chain and not (kept and kept.has_bids):
                connection.execute(
                    "UPDATE option_chains SET chain = ? WHERE symbol = ? AND expiry = ?",
                    (encoded(chain), symbol, str(chain.expiry)),
                )
