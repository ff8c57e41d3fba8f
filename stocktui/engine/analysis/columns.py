"""A watchlist's columns, filter and order. A column is a metric with a title, or any expression."""

import re
from collections.abc import Iterable
from functools import lru_cache

from stocktui.engine.analysis.expressions import is_expression, read_condition, read_expression
from stocktui.engine.analysis.metrics import COLUMNS, Metric
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.analysis.vocabulary import TERMS


def column_name(text: str) -> str:
    """The column that a user means: by its own name, by its field's, or as an expression."""
    for name, metric in COLUMNS.items():
        if text in (name, metric.name):
            return name
    return read_expression(text).text


@lru_cache(256)
def column_metric(name: str) -> Metric:
    """An expression's value is None until it is among a snapshot's `values`."""
    if name in COLUMNS:
        return COLUMNS[name]
    unit, term = read_expression(name).unit, TERMS.get(re.sub(r"\(\d+\)$", "", name))

    def value(of: SymbolSnapshot) -> float | None:
        found = of.values.get(name)
        return bool(found) if unit == "flag" and found is not None else found

    return Metric(name, unit, f"{name}: {term.about}" if term else name, value, name)


def condition_of(filter: str) -> str | None:
    """The filter in its one spelling, if it is an expression. Raises if that has a mistake."""
    return read_condition(filter).text if is_expression(filter) else None


def sorts_descending(column: str) -> bool:
    """Whether a column's first order is from high to low. Names and dates start from the low end."""
    return column_metric(column).unit not in ("text", "day")


def filtered(snapshots: Iterable[SymbolSnapshot], filter: str) -> list[SymbolSnapshot]:
    """The snapshots that pass a condition, or whose symbol or name has some text."""
    if condition := condition_of(filter):
        return [each for each in snapshots if each.values.get(condition)]
    text = filter.casefold()
    return [each for each in snapshots if text in f"{each.symbol} {each.name}".casefold()]


def in_order(snapshots: list[SymbolSnapshot], column: str | None, descending: bool) -> list[SymbolSnapshot]:
    """The snapshots sorted by a column. Missing values come last."""
    if column is None:
        return snapshots
    metric = column_metric(column)
    values = [(metric.value(each), each) for each in snapshots]
    known = [(abs(value) if metric.by_size else value, each) for value, each in values if value is not None]
    known.sort(key=lambda pair: pair[0], reverse=descending)
    return [each for _, each in known] + [each for value, each in values if value is None]
