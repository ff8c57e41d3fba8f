"""Computing an expression on a panel. A condition is 1, 0, or NaN where a missing value leaves it open."""

import ast
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from stocktui.engine.analysis.expressions import Expression
from stocktui.engine.analysis.panel import Panel, compare
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.analysis.vocabulary import OF_SNAPSHOT, TERMS
from stocktui.engine.market.bars import Floats


def evaluate(
    expressions: Sequence[Expression], panel: Panel, snapshots: Sequence[SymbolSnapshot] = ()
) -> list[Floats]:
    """Each expression's value on every bar. `snapshots`, one a row, give the metrics that have no history."""
    evaluator = _Evaluator(panel, snapshots)
    try:
        with np.errstate(all="ignore"):
            return [
                np.broadcast_to(evaluator.eval(each.text, each.tree), panel.shape) for each in expressions
            ]
    finally:
        evaluator.nodes.clear()  # They refer back to it, which would keep its arrays until a collection.


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)


def _both(a: Floats, b: Floats) -> Floats:
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _either(a: Floats, b: Floats) -> Floats:
    return np.where((a == 1) | (b == 1), 1.0, a + b)


_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: lambda a, b: _finite(a * b),
    ast.Div: lambda a, b: _finite(a / b),
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: lambda a: 1 - a,
    ast.And: _both,
    ast.Or: _either,
    ast.Lt: partial(compare, np.less),
    ast.LtE: partial(compare, np.less_equal),
    ast.Gt: partial(compare, np.greater),
    ast.GtE: partial(compare, np.greater_equal),
    ast.Eq: partial(compare, np.equal),
    ast.NotEq: partial(compare, np.not_equal),
}


class _Evaluator(SimpleEval):
    """simpleeval with only the nodes of the language, and with logic and chains that work on arrays."""

    def __init__(self, panel: Panel, snapshots: Sequence[SymbolSnapshot]) -> None:
        super().__init__(_OPERATORS, functions={}, names={}, allowed_attrs={})
        self._panel, self._snapshots = panel, snapshots
        self._known: dict[tuple[Any, ...], Floats] = {}
        self.nodes = {
            ast.UnaryOp: self._eval_unaryop,
            ast.BinOp: self._eval_binop,
            ast.BoolOp: self._logic,
            ast.Compare: self._chain,
            ast.Constant: lambda node: np.float64(node.value),
            ast.Name: lambda node: self._term(node.id, []),
            ast.Call: lambda node: self._term(node.func.id, node.args),
        }

    def _logic(self, node: ast.BoolOp) -> Any:
        return reduce(_OPERATORS[type(node.op)], map(self._eval, node.values))

    def _chain(self, node: ast.Compare) -> Any:
        pairs = pairwise(map(self._eval, [node.left, *node.comparators]))
        return reduce(_both, (_OPERATORS[type(op)](*pair) for op, pair in zip(node.ops, pairs, strict=True)))

    def _term(self, name: str, given: list[Any]) -> Floats:
        term = TERMS[name]
        lengths = [given[0].value] if "n" in term.parameters else []
        key = (name, *lengths, *given[len(lengths) :])
        if key not in self._known:
            figures = (np.broadcast_to(self._eval(each), self._panel.shape) for each in given[len(lengths) :])
            values = self._now(name) if term.now_only else getattr(self._panel, name)(*lengths, *figures)
            self._known[key] = _finite(values)
        return self._known[key]

    def _now(self, name: str) -> Floats:
        values = np.full(self._panel.shape, np.nan)
        values[:, -1] = np.array([OF_SNAPSHOT[name].value(each) for each in self._snapshots], float)
        return values
