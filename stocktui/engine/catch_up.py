"""Bringing some symbols up to date at once, as a command does before it answers."""

from collections.abc import Sequence

from stocktui.engine.engine import Engine
from stocktui.engine.market.search import refuse_unknown
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop
from stocktui.errors import Cancelled, SourceError, StocktuiError


def catch_up(engine: Engine, symbols: Sequence[str], note: Note, bars: bool = True) -> None:
    """Fetches quotes and, with `bars`, daily bars and their forecasts, all at once. A failure is a note."""
    engine.context.db.retrying(lambda: _catch_up(engine, symbols, note, bars))


def _catch_up(engine: Engine, symbols: Sequence[str], note: Note, bars: bool) -> None:
    try:
        # A program that asks in a tight loop comes to get the quotes of a moment ago.
        engine.quotes.refresh(
            symbols if engine.yahoo.budget.has_room else engine.quotes.outdated(symbols), note=note
        )
    except SourceError as error:
        note(str(error))
    if bars and symbols:
        catch_up_bars(engine, symbols, note)


def catch_up_bars(engine: Engine, symbols: Sequence[str], note: Note) -> None:
    """The second half of `catch_up`, for symbols whose quotes have just been fetched."""
    listed = [each for each in engine.snapshots.of(symbols) if not each.unknown]
    due = set(engine.prices.due(symbols))
    for each in listed:
        try:
            if each.symbol in due or not (each.near_stored_closes and each.split_consistent):
                engine.prices.refresh(each.symbol, note=note)
        except StocktuiError as error:
            note(f"{each.symbol}: {error}")
    engine.forecasts.refresh(symbols)


def require_listed(engine: Engine, symbol: str, note: Note, cancelled: Stop) -> None:
    """Raises if the source has no such symbol. Else it is fetched, so that a later split will show."""
    catch_up(engine, [symbol], note)
    refuse_unknown(engine.context, engine.yahoo, engine.quotes, symbol)
    if cancelled():
        raise Cancelled
