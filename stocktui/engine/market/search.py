"""Finding a symbol by its name."""

from contextlib import suppress
from difflib import get_close_matches

from stocktui.engine.market import store, symbols
from stocktui.engine.market.quote import SymbolMatch
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime.context import Context
from stocktui.errors import SourceError, StocktuiError


def search(context: Context, yahoo: Yahoo, query: str) -> list[SymbolMatch]:
    """Yahoo's matches for a name or a symbol or, while offline, the store's."""
    query = symbols.share_class(query.upper()) or query
    if context.live:
        return yahoo.search(query)
    found = store.quotes_matching(context.db, query)
    return [SymbolMatch(quote.symbol, quote.name or "", quote.exchange or "", "stored") for quote in found]


def refuse_unknown(context: Context, yahoo: Yahoo, quotes: Quotes, symbol: str) -> None:
    """Raises if the source says that it does not list a symbol, and offers the likeliest that it does.

    While the source cannot be asked, any symbol passes that is spelled as it spells them.
    """
    if quotes.stored([symbol]) or not (quotes.unknown(symbol) or symbols.share_class(symbol)):
        return
    likely = symbols.share_class(symbol)
    if not likely:
        names = [quote.symbol for quote in store.quotes_matching(context.db, symbol)]
        with suppress(SourceError):
            names += [match.symbol for match in yahoo.search(symbol)]
        likely = next(iter(get_close_matches(symbol, names, n=1, cutoff=0.7) + names), None)
    raise StocktuiError(
        f"{yahoo.name} does not know {symbol}" + (f"; did you mean {likely}?" if likely else "")
    )
