"""Screens: the symbols that pass a condition, now or on a past day."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.rows import BarTime, Messages, Rows, with_expressions
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.backtest import SURVIVORS
from stocktui.engine.analysis.expressions import Expression, read_condition, read_expression
from stocktui.engine.analysis.screener import bars_needed, is_current, last_values
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market import split_events
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import LONGEST_HOLIDAY
from stocktui.engine.market.symbols import SymbolOrFile, hint, symbols_among
from stocktui.engine.refresh.catch_up import catch_up_for
from stocktui.engine.runtime.text import some
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import StocktuiError


class ScreenRow(msgspec.Struct, frozen=True):
    """A symbol that passes, with the `date` of its bar and a field for each metric named, such as rsi(14)."""

    symbol: str
    date: BarTime | None

    if TYPE_CHECKING:

        def __getattr__(self, metric: str) -> Any: ...


class ScreensApi(Api):
    @read_only
    def screen(
        self,
        expression: str,
        /,
        *sources: SymbolOrFile,
        list: str | None = None,
        as_of: Day | None = None,
        day_first: bool | None = None,
    ) -> Rows[ScreenRow]:
        """The symbols that pass a condition, with each metric that it names.

        Parameters
        ----------
        expression
            A condition, such as "rsi(14) < 30 and close > sma(200)".
        sources
            Symbols or price files. With none, and no list, those of the watchlist last in view.
        as_of
            Screen at the close of this day, or the last one before it. No later bar is read.
        """
        session, messages = self._session, self._session.messages()
        day = arguments.day(as_of, "as_of")
        with arguments.naming("expression"):
            condition = read_condition(expression)
            if day:
                condition.require_history("as of a past day")
        list = arguments.list_or_current(session, sources, list)
        if day and (saved := saved_filter(session, list)):
            given = arguments.sources(session, sources, None, messages) if sources else []
            wanted = [*dict.fromkeys([*given, *_members_on(session, saved, day, messages)])]
        else:
            wanted = arguments.sources(session, sources, list, messages)
        if any(isinstance(each, Path) for each in wanted):
            condition.require_history("on a file")
        catch_up_for(self._engine, wanted, [condition], messages.note)
        snapshots: Sequence[SymbolSnapshot] = ()
        if day:
            series = _as_of(session, wanted, condition, day, day_first, messages)
        else:
            series, snapshots = _now(session, wanted, condition, day_first, messages)
        benchmark = benchmark_for(session, [condition], messages)
        metrics = [read_expression(text) for text in condition.metrics]
        passed, *figures = last_values([condition, *metrics], series, benchmark, snapshots)[..., 0].tolist()
        _tell_of_gaps(series, passed, dict(zip(condition.metrics, figures, strict=True)), messages)
        _tell_of_old(series, day, messages)
        kind = with_expressions(ScreenRow, condition.metrics)
        rows = [
            kind(bars.symbol, bars.when(-1) if bars else None, *(v if v == v else None for v in values))
            for bars, passes, *values in zip(series, passed, *figures, strict=True)
            if passes == 1
        ]
        return Rows(kind, rows, messages)


def saved_filter(session: Session, name: str | None) -> Watchlist | None:
    """The list of that name, if a condition picks its members."""
    watchlist = arguments.watchlist(session, name)
    return watchlist if watchlist.filter else None


def _members_on(session: Session, saved: Watchlist, day: date, messages: Messages) -> list[str]:
    """Those that passed a list's filter on a past day. To take today's would be to look ahead."""
    condition = read_condition(saved.filter)
    with arguments.naming("list"):
        condition.require_history(f"for {saved.name} as of a past day")
    catch_up_for(session.engine, saved.symbols, [condition], messages.note)
    series = _as_of(session, saved.symbols, condition, day, None, messages)
    passed = last_values([condition], series, benchmark_for(session, [condition], messages))[0, :, 0]
    messages.note(f"{saved.name} has those that passed {saved.filter} on that day")
    return [bars.symbol for bars, passes in zip(series, passed, strict=True) if passes == 1]


def stored_bars(
    session: Session, source: SymbolOrFile, day_first: bool | None, messages: Messages
) -> list[Bars]:
    """Each series of a file, or a symbol's daily bars from the store."""
    prices = session.engine.prices
    if isinstance(source, Path):
        return prices.load(source, day_first=day_first, note=messages.note)
    if bars := prices.stored(source):
        return [bars]
    raise StocktuiError(_why_no_bars(session, source))


def benchmark_for(session: Session, expressions: Sequence[Expression], messages: Messages) -> Bars | None:
    """The benchmark's bars up to its quote, if an expression reads them."""
    bars = session.engine.screener.benchmark(expressions)
    if bars is not None and not bars:
        name = session.settings.holdings.benchmark
        messages.note(f"strength is missing: there are no bars of the benchmark, {name}")
    return bars


def _now(
    session: Session,
    wanted: Sequence[SymbolOrFile],
    condition: Expression,
    day_first: bool | None,
    messages: Messages,
) -> tuple[list[Bars], list[SymbolSnapshot]]:
    """The last bars of each source, with a snapshot for each if all are symbols."""
    engine, length, used, behind = session.engine, bars_needed([condition]), [], []
    known = {each.symbol: each for each in engine.snapshots.of(symbols_among(wanted))}

    def load(source: SymbolOrFile) -> list[Bars]:
        if isinstance(source, Path):
            return [_last(bars, length) for bars in stored_bars(session, source, day_first, messages)]
        snapshot = known[source]
        bars = engine.screener.bars(snapshot, length)
        if snapshot.suspected_split:
            raise StocktuiError("its prices may be partly from before a split, which is being checked")
        if not (bars if length else snapshot.quote):
            raise StocktuiError(_why_no_bars(session, source))
        if length and not is_current(bars, snapshot):
            behind.append(source)
        used.append(snapshot)
        return [bars or Bars.of(source, "1d", [snapshot.quote.day] if snapshot.quote else [])]

    series = messages.gather(wanted, load)
    if behind:
        messages.note(f"screened at an earlier close than the quote's, for want of bars: {some(behind)}")
    return series, used if condition.now_only else []


def _as_of(
    session: Session,
    wanted: Sequence[SymbolOrFile],
    condition: Expression,
    day: date,
    day_first: bool | None,
    messages: Messages,
) -> list[Bars]:
    def load(source: SymbolOrFile) -> list[Bars]:
        found = stored_bars(session, source, day_first, messages)
        return [_last(closed_by(session, bars, day), bars_needed([condition]) or 1) for bars in found]

    db, symbols = session.engine.context.db, symbols_among(wanted)
    if split := [symbol for symbol in symbols if split_events.shares_since(db, symbol, day) != 1]:
        messages.note(f"prices and volumes are in today's shares, and these have split since: {some(split)}")
    if len(wanted) > 1:
        messages.note(SURVIVORS)
    return messages.gather(wanted, load)


def closed_by(session: Session, bars: Bars, day: date | None) -> Bars:
    """The bars that had closed by the end of a day."""
    bars = bars.finished()
    if bars.interval == "1d" or not bars:
        return bars.between(end=day)
    from stocktui.engine.features.history import History
    from stocktui.engine.forecast.targets import bars_between

    return bars[bars_between(History(bars, session.engine.prices.calendars.of(bars)), None, day)]


def _last(bars: Bars, length: int) -> Bars:
    """A copy of the last bars, so that the rest can be freed. Of intraday bars, all stay."""
    return bars if bars.intraday else Bars(bars.symbol, bars.interval, bars.rows[-(length or 1) :].copy())


def _why_no_bars(session: Session, symbol: str) -> str:
    quotes, place = session.engine.quotes, "the sample" if session.mode == "demo" else "the store"
    return quotes.why_missing(symbol) if quotes.unknown(symbol) else f"no 1d bars in {place}{hint(symbol)}"


def _tell_of_gaps(
    series: Sequence[Bars], passed: Sequence[float], figures: dict[str, list[float]], messages: Messages
) -> None:
    """Names the symbols that neither passed nor failed, with the first metric that each lacks."""
    lacking = defaultdict(list)
    for place, bars in enumerate(series):
        if isnan(passed[place]):
            causes = (f" of {metric}" for metric, values in figures.items() if isnan(values[place]))
            lacking[next(causes, ", as from a division by 0")].append(bars.symbol)
    for cause, symbols in lacking.items():
        messages.note(f"left out for a missing value{cause}: {some(symbols)}")


def _tell_of_old(series: Sequence[Bars], day: date | None, messages: Messages) -> None:
    ends = {bars.symbol: bars[-1:].days[0].item() for bars in series if bars}
    latest = day or max(ends.values(), default=date.min)
    if old := [f"{symbol} ({end})" for symbol, end in ends.items() if latest - end > LONGEST_HOLIDAY]:
        messages.note(f"screened at an old last bar: {some(old)}")
