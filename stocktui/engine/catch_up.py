"""Bringing some symbols up to date at once, as a command does before it answers."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from stocktui.engine.analysis.expressions import Expression
from stocktui.engine.engine import Engine
from stocktui.engine.market.search import refuse_unknown
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.runtime.text import some
from stocktui.errors import Cancelled, SourceError, StocktuiError

_LONG_LIST = 50  # Symbols. The bars of more than this keep to the budget, and show their progress.
_LOOKED_UP = 40  # Names, sectors or pages of reports that one command asks for. The next asks for more.


def catch_up(
    engine: Engine, symbols: Sequence[str], note: Note, bars: bool = True, forecasts: bool = True
) -> None:
    """Fetches quotes and, with `bars`, daily bars and their `forecasts`, all at once. A failure is a note."""

    def work() -> None:
        _fetch_quotes(engine, symbols, note)
        if bars and symbols:
            catch_up_bars(engine, symbols, note, forecasts)

    engine.context.db.retrying(work)


def catch_up_bars(engine: Engine, symbols: Sequence[str], note: Note, forecasts: bool = True) -> None:
    """The second half of `catch_up`, for symbols whose quotes have just been fetched."""
    if engine.context.live:
        _fetch_bars(engine, symbols, note)
    if forecasts:
        engine.forecasts.refresh(symbols)


def catch_up_for(
    engine: Engine, symbols: Sequence[str], expressions: Sequence[Expression], note: Note
) -> None:
    """Brings up to date what some expressions read of the symbols, and no more."""
    if any(each.reads_benchmark for each in expressions):
        symbols = list(dict.fromkeys([engine.context.settings.holdings.benchmark.upper(), *symbols]))
    forecasts = any(each.reads_forecast for each in expressions)
    catch_up(engine, symbols, note, forecasts or any(each.reads_bars for each in expressions), forecasts)


def _fetch_quotes(engine: Engine, symbols: Sequence[str], note: Note) -> None:
    try:
        # A program that asks in a tight loop comes to get the quotes of a moment ago.
        engine.quotes.refresh(
            symbols if engine.yahoo.budget.has_room else engine.quotes.outdated(symbols), note=note
        )
    except SourceError as error:
        note(str(error))


def _fetch_bars(engine: Engine, symbols: Sequence[str], note: Note) -> None:
    due = set(engine.prices.due(symbols))
    wanted = [
        each
        for each in engine.snapshots.of(symbols)
        if not each.unknown
        and (each.symbol in due or not (each.near_stored_closes and each.split_consistent))
    ]
    long, failed = len(wanted) > _LONG_LIST, defaultdict(list)
    first_load = sum(each.series is None for each in wanted) > _LONG_LIST
    for done, each in enumerate(wanted):
        if long and not engine.yahoo.budget.has_room:
            left = len(wanted) - done
            note(
                f"the hour's budget of requests is spent, with {left:,} symbols' bars to go: try again later"
            )
            break
        if long:
            engine.on_loading(done, len(wanted), first_load)
        try:
            engine.prices.refresh(each.symbol, note=note)
        except StocktuiError as error:
            failed[str(error)].append(each.symbol)
    if long:
        engine.on_loading(len(wanted), len(wanted), first_load)
    for cause, names in failed.items():
        note(f"{some(names)}: {cause}")


def catch_up_ledger(engine: Engine, note: Note, whole: bool) -> None:
    """Fetches what valuing the ledger takes and, with `whole`, the sectors and reports of what is held."""
    holdings = engine.holdings
    engine.listing_lookup.resolve(_LOOKED_UP, note)
    held, past = holdings.symbols(), holdings.past_symbols()
    catch_up(engine, held, note)
    catch_up(engine, past, note, bars=False)
    catch_up(engine, holdings.rates(), note, bars=False)
    for symbol in [*engine.prices.due(holdings.pairs(whole)), *past]:
        try:
            if not engine.quotes.unknown(symbol) and engine.yahoo.budget.has_room:
                engine.prices.refresh(symbol, note=note)
        except StocktuiError as error:
            note(f"{symbol}: {error}")
    if whole:
        with suppress(SourceError):
            for quote in holdings.without_profile(engine.profiles)[:_LOOKED_UP]:
                engine.profiles.refresh(quote)
        with suppress(SourceError):
            for symbol in engine.earnings_dates.due(held)[:_LOOKED_UP]:
                engine.earnings_dates.refresh(symbol)
        engine.forecasts.refresh(held)


def require_listed(engine: Engine, symbol: str, note: Note, cancelled: Stop, optional: bool = False) -> None:
    """Fetches a symbol, so that a later split will show. Unless that is `optional`, it must be listed."""
    catch_up(engine, [symbol], note)
    if not optional:
        refuse_unknown(engine.context, engine.yahoo, engine.quotes, symbol)
    if cancelled():
        raise Cancelled
