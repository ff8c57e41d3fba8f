"""A typical call of every use case of the Desk, as Python, a command and an address spell it."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args
from urllib.parse import urlencode

from stocktui import Desk
from stocktui.api import signatures
from stocktui.web import openapi

CONDITION = "close > sma(50) and sma(50) > sma(200)"


class Call(NamedTuple):
    name: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = {}

    def __str__(self) -> str:
        return " ".join(self.words).replace(CONDITION, "CONDITION")

    @property
    def words(self) -> list[str]:
        flags = [word for key, value in self.keywords.items() for word in (f"--{key}", value)]
        return [*self.name.split("_"), *map(str, self.arguments), *flags]

    @property
    def route(self) -> str:
        first = next(iter(openapi.offered(getattr(Desk, self.name))), "")
        query = [*((first, each) for each in self.arguments), *self.keywords.items()]
        return f"api/{self.name}?{urlencode(query)}"

    def on(self, desk: Desk) -> list[Any]:
        return list(getattr(desk, self.name)(*self.arguments, **self.keywords))


# Where one symbol, or nothing, is not the typical call.
_READS = [
    Call("backtest", ("SYM0",), {"rule": CONDITION}),
    Call("explore"),
    Call("plan", ("SYM0",), {"stop": "5%", "target": "8%"}),
    Call("risk"),
    Call("screen", (CONDITION,)),
    Call("sentiment", ("Profit rises",)),
    Call("today"),
    Call("watch"),
]
_FOR_LISTS = [
    Call("watch", (), {"filter": CONDITION}),
    Call("quote", (), {"list": "Many"}),
    Call("forecast", (), {"list": "Many"}),
]
# Imports have rows of their own, and benchmarks/training.py times the rest, which need a training.
_ELSEWHERE = {"import_files", "holdings_import", "train", "compare", "models_show", "models_delete", "close"}


def reads() -> Iterator[Call]:
    """Each use case that is declared read-only, once for each of its views."""
    typical = {call.name: call for call in _READS}
    for name, use_case in signatures.read_only(Desk).items():
        if name in _ELSEWHERE:
            continue
        taken = {each.name: each for each in signatures.parameters(use_case)}
        call = typical.get(name, Call(name, ("SYM0",) if taken.keys() & {"sources", "symbols"} else ()))
        yield call
        for view in get_args(taken["view"].type)[1:] if "view" in taken else ():
            few = ("SYM0", "SYM1") if name == "explore" else call.arguments  # Pairs grow with the square.
            yield Call(name, few, call.keywords | {"view": view})
    yield from _FOR_LISTS


def others(transactions: int) -> list[Call]:
    """Those that HTTP does not offer, to be run once and in order on a store with so long a ledger."""
    added = transactions + 1
    return [
        Call("doctor"),
        Call("lists_create", ("New", "SYM0")),
        Call("lists_add", ("New", "SYM1")),
        Call("lists_remove", ("New", "SYM1")),
        Call("lists_rename", ("New", "Old")),
        Call("lists_use", ("Many",)),
        Call("lists_delete", ("Old",)),
        Call("alerts_add", ("SYM0", "below", "0.01")),
        Call("alerts_check"),
        Call("alerts_remove", (1,)),
        Call("holdings_add", ("SYM0", 10, 100)),
        Call("holdings_edit", (added, "buy", "SYM0", "20", "100")),
        Call("holdings_remove", (added,)),
        Call("holdings_undo"),
        Call("holdings_record", ("buy", "SYM1", "5", "60")),
        Call("holdings_rename", ("Joint", "Ours")),
        Call("holdings_map", ("SYM4", "SYM3")),
        Call("holdings_export"),
        Call("models_use", ("ewma", "SYM0")),
        Call("models_unuse", ("SYM0",)),
    ]


def untimed() -> set[str]:
    """The Desk's methods that no call here stands for."""
    methods = {name for name, _ in inspect.getmembers(Desk, inspect.isfunction) if not name.startswith("_")}
    return methods - {call.name for call in (*reads(), *others(0))} - _ELSEWHERE
