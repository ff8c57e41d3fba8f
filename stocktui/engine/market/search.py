"""Finding a symbol by its name."""

from stocktui.engine.market import store, symbols
from stocktui.engine.market.quote import SymbolMatch
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime.context import Context


def search(context: Context, yahoo: Yahoo, query: str) -> list[SymbolMatch]:
    """Yahoo's matches for a name or a symbol or, while offline, the store's."""
    query = symbols.share_class(query.upper()) or query
    if context.live:
        return yahoo.search(query)
    found = store.quotes_matching(context.db, query)
    return [SymbolMatch(quote.symbol, quote.name or "", quote.exchange or "", "stored") for quote in found]
