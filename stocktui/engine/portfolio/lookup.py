"""Finding the listing behind a name that a broker's file left unresolved."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from stocktui.engine.market.quote import Quote, whole_currency
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.portfolio import currencies, listings
from stocktui.engine.portfolio.holdings import Holdings
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.text import some
from stocktui.errors import SourceError

_ASK_AGAIN = timedelta(days=7)  # About a name that had no sure answer.


class ListingLookup:
    """Asks the source, and remembers its answers. While offline, it goes by the stored quotes."""

    def __init__(self, context: Context, yahoo: Yahoo, quotes: Quotes, holdings: Holdings) -> None:
        self._context, self._db = context, context.db
        self._yahoo, self._quotes, self._holdings = yahoo, quotes, holdings

    def resolve(self, most: int, note: Note) -> bool:
        """Maps the unresolved names that have a sure listing. Says whether any had."""
        if not (found := self.listings(self._holdings.contents().spans, most)):
            return False
        try:
            self._holdings.ledger.map(found)
        except StoreError:  # On a full disk they stay marked.
            return False
        note(f"found {some([f'{listings.spelled(name)} as {symbol}' for name, symbol in found.items()])}")
        return True

    def listings(self, names: Iterable[str], most: int) -> dict[str, str]:
        """The listing of each name that has a sure one. The source is asked about at most so many."""
        asked = memos.under(self._db, "listing:", tuple[datetime, str])
        found = {}
        for name in sorted(name for name in names if "@" in name):
            time, symbol = asked.get(name, (None, ""))
            if not self._context.live:
                symbol = symbol or self._listing(name)
            elif not symbol and self._context.age(time) > _ASK_AGAIN and most > 0:
                try:
                    symbol, most = self._listing(name), most - 1
                    memos.put(self._db, f"listing:{name}", (self._context.now(), symbol))
                except SourceError:
                    most = 0
            if symbol:
                found[name] = symbol
        return found

    def _listing(self, name: str) -> str:
        """Empty unless the ISIN, or the ticker with the currency, leaves one company."""
        ticker, hints = listings.spelled(name), listings.hints(name)
        isin = next(filter(listings.ISIN.fullmatch, [ticker, *hints]), None)
        unit = next(filter(None, map(currencies.named, hints)), None)
        currency = unit and whole_currency(unit)[0]
        matches = [each.symbol for each in self._yahoo.search(isin)] if isin and self._context.live else []
        stems = [each.partition(".")[0] for each in matches[:1]] if ticker == isin else [ticker]
        guesses = [
            listings.with_suffix(stem, suffix)
            for stem in stems
            for suffix in listings.suffixes(currency or "")
        ]
        candidates = list(dict.fromkeys([*matches, *guesses, *stems])) if currency else matches
        self._quotes.refresh([each for each in candidates if not self._quotes.stored([each])])
        stored = self._quotes.stored(candidates)
        quotes = [stored[each] for each in candidates if each in stored]
        fitting = [
            each for each in quotes if not currency or whole_currency(each.currency or "")[0] == currency
        ]
        if isin and (matches or currency == "USD"):
            return _by_isin(ticker, matches, quotes, fitting)
        if fitting:
            return fitting[0].symbol if len({each.name for each in fitting}) == 1 else ""
        return ticker if listings.OR_US in hints and ticker in stored else ""


def _by_isin(ticker: str, matches: Sequence[str], quotes: Sequence[Quote], fitting: Sequence[Quote]) -> str:
    """The listing of the ISIN's company that is in the right currency, or else has the very ticker."""
    companies = {each.name for each in quotes if each.symbol in matches and each.name}
    same = [each.symbol for each in fitting if each.symbol in matches or each.name in companies]
    return same[0] if same else ticker if ticker in matches else ""
