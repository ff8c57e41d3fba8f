"""Reading an expression, and pointing at a mistake in it. It needs no numpy."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from stocktui.engine.analysis.metrics import Unit
from stocktui.engine.analysis.vocabulary import FUNCTIONS, TERMS, ExpressionTerm, nearest
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import printable
from stocktui.errors import UsageError

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# What Python's parser would take for something else, or explain in its own terms.
_COMMON_MISTAKES = {
    r"%": "leave out the %, since changes are in per cent already",
    r"&+": "write 'and'",
    r"\|+": "write 'or'",
    r"!(?!=)": "write 'not'",
    r"=[<>]": "write <= or >=",
    r"(?<![<>=!])=(?!=)": "write == to compare",
    r"[^a-z0-9_ .,()<>=!+\-*/]": "write only numbers, metrics, + - * /, comparisons, and, or, not",
    r"(?<![\w.])(?>[\d.][\d._]*(?:e[+-]?\d+)?)(?<=\d)[a-z]\w*": "write a number in full, or as 2e6",
    r"\bcrosses[ _](above|below)\b(?! ?\()": "write crosses_above(a, b) or crosses_below(a, b)",
    r"(?<!crosses )\b(above|below)\b": "write > for above, and < for below",
    r"\breturn\b": "a return is change(n)",
}


@dataclass(frozen=True, eq=False)
class Expression:
    """An expression that has been checked, and so can only compute."""

    text: str  # In its one spelling, which names it in columns and rows.
    tree: ast.expr
    unit: Unit  # A condition's is "flag".
    reach: int  # The bars before one that its value depends on.
    names: frozenset[str]
    metrics: tuple[str, ...]  # Each that it names, as `text` spells it, such as "rsi(14)".

    @property
    def now_only(self) -> list[str]:
        """The metrics in it that have no history."""
        return sorted(name for name in self.names if TERMS[name].now_only)

    @property
    def reads_bars(self) -> bool:
        return bool(self.names - FUNCTIONS - set(self.now_only))

    @property
    def reads_benchmark(self) -> bool:
        return "strength" in self.names

    @property
    def reads_forecast(self) -> bool:
        return not self.names.isdisjoint(("unusual", "range"))

    @property
    def reads_news(self) -> bool:
        return not self.names.isdisjoint(("news_score", "news_count"))

    @property
    def in_shares(self) -> bool:
        """Whether it names a price or a volume, which a split changes."""
        return any(TERMS[name].unit in ("price", "volume", None) for name in self.names - FUNCTIONS)

    def require_history(self, purpose: str) -> None:
        if self.now_only:
            name = self.now_only[0]
            instead = "; change(1) has" if name == "change_pct" else ""
            raise UsageError(f"{name} has no history, so it cannot be used {purpose}{instead}")


def is_expression(text: str) -> bool:
    """Whether a filter is meant as a condition, and not as part of a symbol or a name."""
    return bool(re.search(r"[<>]|[=!]=| =|^\(|[a-z]\(", text, re.IGNORECASE))


def read_expression(text: str) -> Expression:
    """The expression that a text spells. Raises UsageError, with the mistake in brackets, if it is none."""
    if not isinstance(text, str) or not text.strip():
        raise UsageError("write an expression, such as rsi(14) < 30")
    if len(text) > limits.EXPRESSION_LENGTH:
        raise UsageError(f"an expression has at most {limits.EXPRESSION_LENGTH} characters")
    return _read(text)


def read_condition(text: str) -> Expression:
    """An expression that is true or false."""
    expression = read_expression(text)
    if expression.unit != "flag":
        raise UsageError(f"{expression.text} is a number: compare it with another, as in rsi(14) < 30")
    return expression


def stored_expression(text: str) -> Expression | None:
    """The expression of a stored text. None for no text, and for one that damage has made unreadable."""
    try:
        return _read(text) if text else None
    except UsageError:
        return None


def both(first: str, second: str) -> str:
    """The condition that two others both hold."""
    grouped = (f"({text})" if " or " in text else text for text in (first, second))
    return read_condition(" and ".join(grouped)).text


@lru_cache(256)
def _read(text: str) -> Expression:
    reader = _Reader(" ".join(printable(text).lower().split()))
    tree = reader.parse()
    unit, reach = reader.check(tree, 0)
    if len(spelled := ast.unparse(tree)) > limits.EXPRESSION_LENGTH:  # It is stored, and read again.
        raise UsageError(f"an expression has at most {limits.EXPRESSION_LENGTH} characters, with its spaces")
    return Expression(spelled, tree, unit, reach, frozenset(reader.names), tuple(reader.metrics))


class _Reader:
    """Parses one text, and checks each of its parts against the vocabulary."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.names: set[str] = set()
        self.metrics: dict[str, None] = {}

    def parse(self) -> ast.expr:
        text = self._text
        for pattern, remedy in _COMMON_MISTAKES.items():
            if found := re.search(pattern, text):
                raise self._mistake_at(*found.span(), remedy)
        try:
            return ast.parse(text, mode="eval").body
        except SyntaxError as error:
            start = (error.offset or len(text) + 1) - 1
            end = (error.end_offset or 0) - 1 if "comma" in error.msg else start
            raise self._mistake_at(start, max(end, start + 1), _in_words(error, start >= len(text))) from None
        except (RecursionError, MemoryError):
            raise _too_deep() from None

    def check(self, node: ast.expr, depth: int, past: bool = False) -> tuple[Unit, int]:
        """A part's unit and reach. `past` says that its values on earlier bars are needed."""
        if depth > limits.EXPRESSION_DEPTH:
            raise _too_deep()
        unit: Unit
        match node:
            case ast.Constant(int() | float() as number):
                if abs(number) > limits.AMOUNT:
                    raise self._mistake(node, "that number is too large")
                return "score", 0
            case ast.Name():
                return self._term(node, node, None, depth, past)
            case ast.Call(ast.Name() as name, arguments, []):
                return self._term(node, name, arguments, depth, past)
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                unit, parts = "score", [operand]
            case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
                unit, parts = "score", [left, right]
            case ast.Compare(left, operators, others) if all(isinstance(o, _COMPARISONS) for o in operators):
                unit, parts = "flag", [left, *others]
            case ast.UnaryOp(ast.Not(), operand):
                return "flag", self._condition(operand, depth, past)
            case ast.BoolOp(_, conditions):
                return "flag", max(self._condition(each, depth, past) for each in conditions)
            case ast.Tuple():
                raise self._mistake(node, "join conditions with 'and', and write numbers without commas")
            case _:
                raise self._mistake(node, "an expression cannot do this")
        return unit, max(self.check(part, depth + 1, past)[1] for part in parts)

    def _condition(self, node: ast.expr, depth: int, past: bool) -> int:
        unit, reach = self.check(node, depth + 1, past)
        if unit != "flag":
            raise self._mistake(node, "this is a number, where a comparison is needed")
        return reach

    def _term(
        self, node: ast.expr, name: ast.Name, given: list[ast.expr] | None, depth: int, past: bool
    ) -> tuple[Unit, int]:
        if (term := TERMS.get(name.id)) is None:
            raise self._mistake(name, f"nothing is called '{name.id}'; did you mean {nearest(name.id)}?")
        if given == [] or not term.required <= len(given or ()) <= len(term.parameters):
            example = f", as in {term.name}(14)" if "n" in term.parameters else ""
            raise self._mistake(node, f"write {term.usage}{example}")
        if term.now_only and past:
            raise self._mistake(node, f"{term.name} has no history, which is needed here")
        self.names.add(term.name)
        if term.name not in FUNCTIONS:
            self.metrics[ast.unparse(node)] = None
        figures, reach = list(given or ()), term.reach
        if "n" in term.parameters:
            reach += term.reach_per_n * self._length(figures.pop(0), term)
        inner = [self.check(each, depth + 1, past or reach > 0) for each in figures]
        unit = term.unit or (inner[0][0] if inner else "price")
        if unit == "flag" and term.name in ("sma", "ema"):  # The share of bars on which a condition held.
            unit = "score"
        return unit, reach + max((each for _, each in inner), default=0)

    def _length(self, node: ast.expr, term: ExpressionTerm) -> int:
        match node:
            case ast.Constant(int() as length) if 1 <= length <= limits.EXPRESSION_BARS:
                return length
        most = limits.EXPRESSION_BARS
        raise self._mistake(node, f"n in {term.usage} is a whole number of bars, from 1 to {most:,}")

    def _mistake(self, node: ast.expr, problem: str) -> UsageError:
        return self._mistake_at(node.col_offset, node.end_col_offset or len(self._text), problem)

    def _mistake_at(self, start: int, end: int, problem: str) -> UsageError:
        text = self._text
        before = f"...{text[start - 30 : start]}" if start > 33 else text[:start]
        after = f"{text[end : end + 20]}..." if len(text) > end + 23 else text[end:]
        place = f"At character {start + 1}: {before}[{text[start:end] or ' '}]{after}"
        return UsageError(f"{problem}{'' if problem.endswith('?') else '.'} {place}")


def _in_words(error: SyntaxError, at_end: bool) -> str:
    if "never closed" in error.msg or "unmatched" in error.msg:
        return "this parenthesis has no partner"
    if "nested" in error.msg:
        return "there are too many parentheses"
    if "leading zeros" in error.msg:
        return "write a number without commas or leading zeros"
    return "something is missing at the end" if at_end else "this cannot be read"


def _too_deep() -> UsageError:
    return UsageError(f"an expression is at most {limits.EXPRESSION_DEPTH} operations deep")
