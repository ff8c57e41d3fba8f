"""Prices and earnings dates from a user's files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from stocktui.engine.files.cells import is_missing
from stocktui.engine.files.columns import key
from stocktui.engine.files.dates import Dates
from stocktui.engine.files.table import FileTable, read_table
from stocktui.engine.market import file_times
from stocktui.engine.market.bars import PRICES, Bars, Floats, Ints
from stocktui.engine.market.earnings import Report, When
from stocktui.engine.market.split_events import Split
from stocktui.engine.market.splits import apply_splits, implied_splits
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

_NEEDS = ("date|seconds", "close|adj_close")
_FIGURES = ("open", "high", "low", "volume", "dividend", "segment", "size")
_EXTENSIONS = re.compile(r"(?<=.)(\.(csv|tsv|txt|tab|dat|prn|xlsx|xlsm|gz))+$", re.IGNORECASE)
_WHEN: dict[When, str] = {
    "before_open": "beforeopen beforemarketopen beforemarket before bmo premarket timepremarket",
    "after_close": "afterclose aftermarketclose aftermarket after amc postmarket afterhours timeafterhours",
    "unknown": "unknown timenotsupplied tns tas tbd tba dmh duringmarket duringmarkethours",
}

Figures = dict[str, Floats]


def symbol_of(path: Path | str) -> str:
    """The file's name less its data extensions: `HSBA.L.csv.gz` holds HSBA.L."""
    return printable(_EXTENSIONS.sub("", Path(path).name))


def read_prices(path: Path | str, day_first: bool | None = None, note: Note = no_note) -> list[Bars]:
    """The bars of each symbol in the file, with its own splits applied but not yet cleaned."""
    table = read_table(path, _NEEDS, ("time", "symbol", "name", "split", *_FIGURES), note)
    dates = table.dates(day_first) if "date" in table else None
    found = []
    for symbol, rows, figures in _series(table, symbol_of(path)):
        if np.isnan(figures["close"]).all():
            note(f"{table.label}: no closes for {symbol}")
        elif dates is None:
            found.append(_trades(table, symbol, rows, figures))
        else:
            found.append(_bars(table, symbol, rows, figures, dates[rows], note))
    if not found:
        raise StocktuiError(f"{table.label}: no closes")
    return found


def _series(table: FileTable, default: str) -> Iterator[tuple[str, Ints, Figures]]:
    """Each symbol with its rows and their figures, whether symbols are side by side or one below another."""
    every_row = np.arange(len(table))
    if side_by_side := table.by_symbol():
        for symbol, own in side_by_side.items():
            figures = _figures(own)
            # Where symbols share a column of dates, each is blank on the days of the others' markets.
            rows = np.flatnonzero(~np.isnan(figures["close"])) if len(side_by_side) > 1 else every_row
            yield symbol, rows, {name: values[rows] for name, values in figures.items()}
        return
    figures = _figures(table)
    column = _symbol_column(table)
    if column is None:
        yield default, every_row, figures
        return
    symbols = table.symbols(column)
    table.refuse((symbols == "") & ~np.isnan(figures["close"]), column, "is missing")
    for owner, group in pd.Series(every_row).groupby(symbols, sort=False):
        if owner:
            rows = group.to_numpy()
            yield str(owner), rows, {name: values[rows] for name, values in figures.items()}


def _symbol_column(table: FileTable) -> str | None:
    if "symbol" in table and table.symbols().any():
        return "symbol"
    # A column called Name or Index may hold symbols, one company's full name, or the rows' numbers.
    names = set(table.text("name")) if "name" in table else {""}
    if all(name.isdigit() or not name for name in names):
        return None
    return "name" if len(names) > 1 or re.fullmatch(r"[^a-z ]+", names.pop()) else None


def _figures(table: FileTable) -> Figures:
    names = ("close", "adj_close", "seconds", *_FIGURES)
    figures = {name: table.numbers(name) for name in names if name in table}
    if "split" in table:
        figures["split"] = table.ratios("split")
    if "size" in figures:
        figures["volume"] = figures.get("volume", figures["size"])
    if "adj_close" in figures and ("close" not in figures or np.isnan(figures["close"]).all()):
        figures["close"] = figures.pop("adj_close")
        if _share_outside_range(figures) > 0.05:  # The other prices are not adjusted.
            figures = {
                name: values for name, values in figures.items() if name not in ("open", "high", "low")
            }
    if not any(table.header.headings) and _share_outside_range(figures) > 0.4:
        raise StocktuiError(f"{table.label}: needs a header, as its order is not open, high, low, close")
    return figures


def _share_outside_range(figures: Figures) -> float:
    ends = np.array([figures[name] for name in ("open", "close") if name in figures])
    outside = (ends > figures.get("high", np.inf)) | (ends < figures.get("low", -np.inf))
    return float(outside.any(axis=0).mean())


def _bars(table: FileTable, symbol: str, rows: Ints, figures: Figures, dates: Dates, note: Note) -> Bars:
    undated = np.isnat(dates.clock)
    if (priced := undated & ~np.isnan(figures["close"])).any():
        raise table.error(rows[np.argmax(priced)], "date", "is missing")
    interval = file_times.interval_of(dates[~undated])
    columns = {name: figures[name] for name in (*PRICES, "volume") if name in figures}
    dividends = np.nan_to_num(figures.get("dividend", 0.0))
    bars = Bars.of(symbol, interval, dates.clock, dividend=dividends, **columns)
    bars.time[~undated] = file_times.times_of(dates[~undated], interval, symbol, note)
    order = np.argsort(bars.time, kind="stable")[: np.count_nonzero(~undated)]
    bars = replace(bars, rows=bars.rows.take(order))
    if bars.intraday and "open" not in figures and ("size" in figures or interval == "1s"):
        return _by_second(bars)
    # A few repeats are for `clean`. So many are several series, which it would mix into one.
    clashes = (bars.time[1:] == bars.time[:-1]) & (np.abs(np.diff(bars.close)) > 0.02 * bars.close[1:])
    if clashes.sum() > max(len(bars) / 4, 2):
        problem = "is one of many that repeat with other prices: add a symbol or a time column"
        raise table.error(rows[order[np.argmax(clashes) + 1]], "date", problem)
    splits: list[Split] = []
    if "split" in figures:
        ratios = figures["split"][order]
        listed = (ratios > 0) & (ratios != 1)
        splits = list(zip(bars.days[listed].tolist(), ratios[listed].tolist(), strict=True))
    elif "adj_close" in figures:
        splits = implied_splits(bars, figures["adj_close"][order])
    return apply_splits(bars, splits, note)


def _trades(table: FileTable, symbol: str, rows: Ints, figures: Figures) -> Bars:
    """The bars of a trades file. Each segment starts on an hour of its own, so no longer bar spans two."""
    segments, seconds = figures.get("segment", np.zeros(len(rows))), figures["seconds"]
    for name, values, most in (("segment", segments, 2**53), ("seconds", seconds, 86_400)):
        if (wrong := ~((values >= 0) & (values < most))).any():
            raise table.error(rows[np.argmax(wrong)], name, "is missing or out of range")
    hours = np.unique(segments, return_inverse=True)[1] * (seconds.max() // 3_600 + 1)
    # Any first day would do: a trades file does not give one.
    times = np.datetime64("2000-01-03") + (hours * 3_600 + seconds).astype("m8[s]")
    sizes = figures.get("volume", np.nan)
    trades = Bars.of(symbol, "1s", times, close=figures["close"], volume=sizes, segment=segments)
    return _by_second(trades[np.argsort(times, kind="stable")])


def _by_second(trades: Bars) -> Bars:
    """One bar for each second of trades that are oldest first."""
    trades = replace(trades[~np.isnan(trades.close)], interval="1s")
    trades.open[:] = trades.high[:] = trades.low[:] = trades.close
    return trades.merged(np.flatnonzero(np.append(True, trades.time[1:] != trades.time[:-1])))


def read_earnings(
    path: Path | str, day_first: bool | None = None, note: Note = no_note
) -> dict[str, tuple[Report, ...]]:
    """Each symbol's reports, oldest first and one a day. Symbols are in capitals."""
    table = read_table(path, ("symbol", "date"), ("when",), note)
    cells = table.text("when")
    whens = {cell: _when(cell) for cell in set(cells)}
    reports: dict[str, dict[date, Report]] = {}
    days = table.dates(day_first).days.tolist()
    for row, (symbol, day, cell) in enumerate(zip(table.symbols(), days, cells, strict=True)):
        when = whens[cell]
        if when is None:
            raise table.error(row, "when", "is not before_open, after_close or unknown")
        known = reports.setdefault(symbol, {})
        if when != "unknown" or day not in known:
            known[day] = Report(day, when)
    return {symbol: tuple(known[day] for day in sorted(known)) for symbol, known in reports.items()}


def _when(cell: str) -> When | None:
    if is_missing(cell):
        return "unknown"
    if cell[0].isdigit():  # A time of day says nothing certain without its zone.
        return None
    return next((when for when, spellings in _WHEN.items() if key(cell) in spellings.split()), None)
