"""What a use case takes and returns, read from its signature. Flags, routes and schemas are made of this."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from stocktui.api.rows import members
from stocktui.api.session import Api

SHARED_HELP = {
    "sources": "Symbols, or price files.",
    "symbols": "As Yahoo spells them: AAPL, BRK-B, VOD.L, ^GSPC, EURUSD=X.",
    "list": "A watchlist, whose symbols are taken too.",
    "account": "Only this account of the ledger.",
    "start": "The first day, as 2024-01-31.",
    "end": "The last day.",
    "horizon": "Bars ahead, from 1 to 20. By default 1,5,20, or those that the model was trained for.",
    "model": "quantile-lstm, no-change, ewma, garch, arima or a saved model. By default the symbol's own.",
    "earnings": "A file of symbol,date,when that gives price files their earnings dates.",
    "last": "Go on as if the latest price were this. It needs a time, and nothing is stored.",
    "at": "The time of that price, as 2024-01-31T11:30-05:00. Bars not finished by then are hidden.",
    "headlines": "A file of headlines, in place of the stored ones.",
    "as_published": "Take each recipe as its paper has it, mostly of raw price levels, to reproduce that.",
    "set": "Any setting of the recipe, as NAME=VALUE. May be repeated.",
    "day_first": "How a file's dates such as 01/02/2024 read, where it does not show.",
}


class Parameter(NamedTuple):
    """One thing that a use case takes."""

    name: str
    type: Any  # Of one value, and never None.
    many: bool  # It takes several values.
    names_file: bool
    declared: inspect.Parameter

    @property
    def required(self) -> bool:
        return self.declared.default is self.declared.empty and not self.many


def parameters(use_case: Callable[..., Any]) -> list[Parameter]:
    """The parameters that a user can give as text: not callbacks, nor those that `**` gathers."""
    found = []
    for declared in inspect.signature(use_case).parameters.values():
        kinds = members(declared.annotation)
        if (
            declared.name == "self"
            or declared.kind is declared.VAR_KEYWORD
            or get_origin(kinds[0]) is Callable
        ):
            continue
        listed = get_origin(kinds[0]) is Sequence
        kind = members(get_args(kinds[0])[0])[0] if listed else kinds[0]
        many = listed or declared.kind is declared.VAR_POSITIONAL
        found.append(Parameter(declared.name, kind, many, Path in kinds, declared))
    return found


def row_types(use_case: Callable[..., Any]) -> list[type]:
    """The types that a use case's rows can have."""
    found: list[type] = []
    for rows in members(inspect.signature(use_case).return_annotation):
        (row,) = get_args(rows) or get_args(rows.__orig_bases__[0])  # Or else it is a subclass of Rows[row].
        found += members(row)
    return found


def read_only(api: Api) -> dict[str, Callable[..., Any]]:
    """The use cases that are declared read-only, by name."""
    return dict(inspect.getmembers(api, lambda member: getattr(member, "read_only", False)))


def owner(use_case: Callable[..., Any]) -> type[Api]:
    """The class that a use case is a method of."""
    found: type[Api] = use_case.__globals__[use_case.__qualname__.partition(".")[0]]
    return found


def shared_help(use_case: Callable[..., Any], name: str) -> str | None:
    """What a parameter means, if it is one that many use cases share and this one's docstring leaves out."""
    return None if re.search(rf"(?m)^ *{name}$", use_case.__doc__ or "") else SHARED_HELP.get(name)


def with_flags(message: str, use_case: Callable[..., Any]) -> str:
    """The message with the parameters that it names spelled as on a command line."""
    spellings = {"symbols": "the arguments", "day_first": "--day-first or --month-first"}
    for each in parameters(use_case):
        is_flag = each.declared.kind is each.declared.KEYWORD_ONLY
        spellings.setdefault(each.name, f"--{each.name.replace('_', '-')}" if is_flag else each.name.upper())
    return re.sub(r"`(\w+)`", lambda found: spellings.get(found[1], found[0]), message)
