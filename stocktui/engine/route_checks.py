"""Trying each route to an outside service once, to see whether its answer is still understood."""

from collections.abc import Callable, Sized
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from stocktui.engine.engine import Engine
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.sources.cboe import Cboe
from stocktui.engine.market.sources.nasdaq import Nasdaq
from stocktui.engine.news.feeds import Feeds
from stocktui.errors import SourceError, StocktuiError

_SYMBOL, _NAME = "AAPL", "Apple"  # Every route has it, and there is always news of it.


class RouteCheck(NamedTuple):
    """What came of one request."""

    route: str
    understood: bool
    outcome: str


def check_routes(engine: Engine) -> list[RouteCheck]:
    """One line for each route that the settings leave switched on. No prices or headlines are stored."""
    context, yahoo = engine.context, engine.yahoo
    since = context.now().date() - timedelta(14)

    def yahoo_quote() -> str:
        try:
            return _price(yahoo.batch_of_quotes([_SYMBOL], tries=1)[_SYMBOL])
        except SourceError as error:
            raise SourceError(yahoo.explain_refusal(error)) from error

    def yahoo_options() -> str:
        expiries, chain = yahoo.option_chain(_SYMBOL)
        if chain is None:  # The nearest has just expired.
            chain = yahoo.option_chain(_SYMBOL, expiries[0]).chain
        if chain is None:
            raise StocktuiError("no chain was found in its answer")
        blank = "" if chain.has_bids else ", with no bids just now"
        return f"{_some((*chain.calls, *chain.puts), 'contracts')} of {chain.expiry}{blank}"

    routes: dict[str, Callable[[], str]] = {
        "Yahoo quotes": yahoo_quote,
        "Yahoo chart": lambda: _some(clean(yahoo.bars(_SYMBOL, "1d", since).bars), "bars"),
        "Yahoo profiles": lambda: _some((yahoo.profile(_SYMBOL).summary or "").split(), "words"),
        "Yahoo movers": lambda: _some(yahoo.screen("most_actives", 5), "quotes"),
        "Yahoo search": lambda: _some(yahoo.search(_NAME), "matches"),
        "Yahoo earnings": lambda: _some(yahoo.earnings_times(_SYMBOL), "past reports"),
        "Yahoo options": yahoo_options,
        "FRED": lambda: _some(engine.histories.macro.fetch("unemployment"), "months"),
    }
    if context.settings.network.second_source:
        nasdaq, cboe = Nasdaq(context, engine.upstream), Cboe(context, engine.upstream)
        routes[nasdaq.name] = lambda: _some(clean(nasdaq.bars(_SYMBOL, since, "EQUITY")), "bars")
        routes[cboe.name] = lambda: _price(cboe.quotes([_SYMBOL])[_SYMBOL])
    for name, fetch in Feeds(context, engine.upstream, yahoo).each(engine.archive.subject(_SYMBOL)).items():
        routes[name] = partial(lambda fetch: _some(fetch(), "items"), fetch)
    engine.upstream.resume()
    with ThreadPoolExecutor(len(routes)) as pool:  # At once, so that one's failure pauses no other.
        return list(pool.map(_check, routes, routes.values()))


def _check(route: str, request: Callable[[], str]) -> RouteCheck:
    try:
        return RouteCheck(route, True, f"understood: {request()}")
    except StocktuiError as error:
        return RouteCheck(route, False, f"not understood: {str(error).rpartition(': ')[2]}")


def _some(found: Sized | None, kind: str) -> str:
    if not found:
        raise StocktuiError(f"no {kind} were found in its answer")
    return f"{len(found)} {kind}"


def _price(quote: Quote | None) -> str:
    if quote is None:
        raise StocktuiError("no price was found in its answer")
    return f"{quote.symbol} at {quote.price:g} on {quote.day}"
