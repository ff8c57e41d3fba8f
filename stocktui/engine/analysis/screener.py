"""Expressions over symbols as they stand now: their stored bars, brought up to their quotes."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

import msgspec
import numpy as np
from numpy.typing import NDArray

from stocktui.engine.analysis.evaluation import evaluate
from stocktui.engine.analysis.expressions import Expression, read_expression
from stocktui.engine.analysis.panel import Panel
from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market.bars import ROW, Bars, Floats
from stocktui.engine.market.outline import SeriesOutline
from stocktui.engine.market.prices import Prices
from stocktui.engine.market.quote import FILE, LONGEST_HOLIDAY, Quote
from stocktui.engine.runtime.context import Context

NO_BARS = Bars.of("", "1d", [])
_KEPT_BARS, _KEPT_SYMBOLS = 600, 2_000  # In memory, that is 38 KB a symbol.
_CELLS_AT_ONCE = 16_000  # Arrays of this size stay in the processor's cache.


def last_values(
    expressions: Sequence[Expression],
    series: Sequence[Bars],
    benchmark: Bars | None = None,
    snapshots: Sequence[SymbolSnapshot] = (),
    count: int = 1,
) -> Floats:
    """The values on the last `count` bars of each series, shaped (expression, series, bar)."""
    values = np.full((len(expressions), len(series), count), np.nan)
    step = max(_CELLS_AT_ONCE // max([1, *map(len, series)]), 1)
    for first in range(0, len(series), step):
        part = slice(first, first + step)
        found = evaluate(expressions, Panel(series[part], benchmark), snapshots[part])
        for kept, whole in zip(values, found, strict=True):
            kept[part, -whole.shape[1] :] = whole[:, -count:]
    return values


def bars_needed(expressions: Iterable[Expression]) -> int:
    """How many of a symbol's last bars give the expressions their last values."""
    return max((each.reach + 1 for each in expressions if each.reads_bars), default=0)


def is_current(bars: Bars, snapshot: SymbolSnapshot) -> bool:
    """Whether bars reach to the day of the symbol's quote."""
    quote = snapshot.quote
    return len(bars) > 0 and (quote is None or quote.source == FILE or bars.when(-1) >= quote.day)


class Screener:
    """Keeps the last bars of each symbol in memory, so that a filter answers as it is typed."""

    def __init__(self, context: Context, prices: Prices, snapshots: Snapshots) -> None:
        self._context, self._prices, self._snapshots = context, prices, snapshots
        self._kept: dict[str, tuple[SeriesOutline, int, Bars]] = {}

    def with_values(self, snapshots: Sequence[SymbolSnapshot], texts: Sequence[str]) -> list[SymbolSnapshot]:
        """The snapshots, with the `values` of expressions. Bars that are behind their quote give none."""
        expressions = [read_expression(text) for text in texts]
        length = bars_needed(expressions)
        series = [
            bars if is_current(bars := self.bars(each, length), each) else NO_BARS for each in snapshots
        ]
        values = last_values(expressions, series, self.benchmark(expressions, length), snapshots)
        return [
            msgspec.structs.replace(
                each, values={text: value for text, value in zip(texts, own, strict=True) if value == value}
            )
            for each, own in zip(snapshots, values[..., 0].T.tolist(), strict=True)
        ]

    def passing(self, symbols: Sequence[str], condition: str) -> list[str]:
        found = self.with_values(self._snapshots.of(symbols), [condition])
        return [each.symbol for each in found if each.values.get(condition)]

    def benchmark(self, expressions: Iterable[Expression], length: int | None = None) -> Bars | None:
        """The benchmark's bars, if an expression reads them: all, or enough for symbols' last `length`."""
        if not any(each.reads_benchmark for each in expressions):
            return None
        symbol = self._context.settings.holdings.benchmark
        snapshot = self._snapshots.of([symbol])[0]
        return self.bars(snapshot, 2 * length + 10 if length else sys.maxsize)  # It may trade on more days.

    def bars(self, snapshot: SymbolSnapshot, length: int) -> Bars:
        """A symbol's last daily bars, with its quote as the last if that follows on. There may be none."""
        if not length or snapshot.series is None or snapshot.suspected_split:
            return NO_BARS
        bars = self._stored(snapshot.symbol, snapshot.series, length)
        rows, quote = bars.rows[-length:], snapshot.quote
        if len(rows) and quote and quote.source != FILE and snapshot.split_consistent:
            rows = _up_to_quote(rows, quote, snapshot.series)
        return Bars(snapshot.symbol, "1d", rows[-length:])

    def _stored(self, symbol: str, outline: SeriesOutline, length: int) -> Bars:
        kept = self._kept.get(symbol)
        if kept is None or kept[0] != outline or kept[1] < length:
            length, bars = max(length, _KEPT_BARS), self._prices.stored(symbol) or NO_BARS
            kept = outline, length, replace(bars, rows=np.frombuffer(bars.rows[-length:].tobytes(), ROW))
            if len(self._kept) >= _KEPT_SYMBOLS and symbol not in self._kept:
                self._kept.popitem()  # The newest, so that a longer list still finds most of its bars.
            self._kept[symbol] = kept
        return kept[2]


def _up_to_quote(rows: NDArray[np.void], quote: Quote, outline: SeriesOutline) -> NDArray[np.void]:
    time, opened, high, low, close, volume, dividend, _ = rows[-1].item()
    day, price = quote.day, quote.price
    if day == time.date():
        newer = outline.unfinished and quote.fetched + timedelta(minutes=1) >= outline.updated
        if (price == close and quote.volume in (None, volume)) or (quote.state == "open" and not newer):
            return rows
        rows = rows[:-1]
    elif (
        timedelta() < day - time.date() <= LONGEST_HOLIDAY
        and not outline.unfinished
        and math.isclose(quote.previous_close or math.nan, close, rel_tol=0.005)
    ):
        opened, high, low, volume, dividend = math.nan, price, price, math.nan, 0
    else:
        return rows
    high, low = max(high, price, quote.high or price), min(low, price, quote.low or price)
    if math.isnan(opened) and quote.open and low <= quote.open <= high:  # Else it is still the day before's.
        opened = quote.open
    last = np.array([(day, opened, high, low, price, quote.volume or volume, dividend, 0)], ROW)
    return np.frombuffer(rows.tobytes() + last.tobytes(), ROW)
