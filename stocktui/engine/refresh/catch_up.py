"""Bringing some symbols up to date at once, as a command does before it answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from stocktui.engine.analysis.expressions import Expression
from stocktui.engine.engine import Engine
from stocktui.engine.market import intervals
from stocktui.engine.market.search import refuse_unknown
from stocktui.engine.market.symbols import SymbolOrFile, symbols_among
from stocktui.engine.runtime.budget import SPENT
from stocktui.engine.runtime.context import Note, noting_outage
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.runtime.text import some
from stocktui.errors import Cancelled, SourceError, StocktuiError

S = TypeVar("S", bound=SymbolOrFile)
_LONG_LIST = 50  # Symbols. The bars of more than this keep to the budget, and show their progress.
_LOOKED_UP = 40  # Names, sectors or pages of reports that one command asks for. The next asks for more.


def catch_up(
    engine: Engine, symbols: Sequence[str], note: Note, bars: bool = True, forecasts: bool = True
) -> None:
    """Fetches quotes and, with `bars`, daily bars and their `forecasts`, all at once. A failure is a note."""

    def work() -> None:
        # A program that asks in a tight loop comes to get the quotes of a moment ago.
        due = symbols if engine.yahoo.budget.has_room else engine.quotes.outdated(symbols)
        with noting_outage(note):
            engine.quotes.refresh(due, note=note)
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
    engine: Engine, sources: Sequence[SymbolOrFile], expressions: Sequence[Expression], note: Note
) -> None:
    """Brings up to date what some expressions read of the symbols among `sources`, and no more."""
    symbols = symbols_among(sources)
    if any(each.reads_benchmark for each in expressions):
        symbols = list(dict.fromkeys([engine.context.settings.holdings.benchmark, *symbols]))
    forecasts = any(each.reads_forecast for each in expressions)
    catch_up(engine, symbols, note, forecasts or any(each.reads_bars for each in expressions), forecasts)


def _fetch_bars(engine: Engine, symbols: Sequence[str], note: Note) -> None:
    behind, failed = _behind(engine, symbols), defaultdict(list)
    left: list[str] = []
    for symbol in _affordable(engine, behind, set(behind), left.append):
        try:
            engine.prices.refresh(symbol, note=note)
        except StocktuiError as error:
            failed[str(error)].append(symbol)
    if left:
        note(f"{SPENT}, with {len(left):,} symbols' bars to go: try again later")
    for cause, names in failed.items():
        note(f"{some(names)}: {cause}")


def is_long(sources: Sequence[SymbolOrFile]) -> bool:
    """Whether there are so many symbols that their bars keep to the budget."""
    return len(symbols_among(sources)) > _LONG_LIST


def within_budget(
    engine: Engine,
    sources: Sequence[SymbolOrFile],
    note: Note,
    fail: Callable[[object, str], None],
    reports: bool = False,
    interval: str | None = None,
) -> Iterable[SymbolOrFile]:
    """The sources, for a caller that loads each one's bars and, with `reports`, its earnings dates.

    Of a long list, only what is due will be asked for, and a symbol that the budget has no room for fails.
    Intraday bars are always due.
    """
    if not (is_long(sources) and engine.context.live):
        return sources
    symbols = symbols_among(sources)
    with noting_outage(note):
        engine.quotes.refresh(engine.quotes.outdated(symbols), note=note)
    intraday = intervals.seconds(interval or "1d") < intervals.DAY
    behind = set(symbols if intraday else _behind(engine, symbols))
    for symbol in set(symbols) - behind:
        engine.prices.mark_current(symbol)
    due = behind.union(engine.earnings_dates.due(symbols) if reports else ())
    return _affordable(engine, sources, due, lambda symbol: fail(symbol, f"{SPENT}: try again later"))


def _behind(engine: Engine, symbols: Sequence[str]) -> list[str]:
    """The symbols whose daily bars are due, or do not agree with their quotes."""
    due = set(engine.prices.due(symbols))
    return [
        each.symbol
        for each in engine.snapshots.of(symbols)
        if not each.unknown
        and (each.symbol in due or not (each.near_stored_closes and each.split_consistent))
    ]


def _affordable(
    engine: Engine, sources: Sequence[S], due: set[str], leave_out: Callable[[S], None]
) -> Iterator[S]:
    """Each source in turn. Where many are `due` a request, those show progress and keep to the budget."""
    if len(due) <= _LONG_LIST:
        yield from sources
        return
    first_load = sum(each.series is None for each in engine.snapshots.of([*due])) > _LONG_LIST
    done = 0
    for source in sources:
        if source not in due:
            yield source
        elif engine.yahoo.budget.has_room:
            engine.on_loading(done, len(due), first_load)
            done += 1
            yield source
        else:
            leave_out(source)
    engine.on_loading(len(due), len(due), first_load)


def poll_news(engine: Engine, symbols: Sequence[str], note: Note) -> dict[str, bool]:
    """Whether any feed answered, for each symbol that was asked about. A long list keeps to the budget."""
    answered: dict[str, bool] = {}
    limited = is_long(symbols)
    for symbol in engine.poller.longest_waiting_first(symbols):
        if limited and not engine.yahoo.budget.has_room:
            note(f"{SPENT}, with {len(symbols) - len(answered):,} symbols' news to go: try again later")
            break
        answered[symbol] = engine.poller.poll(symbol, social=False, note=note)
    return answered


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
