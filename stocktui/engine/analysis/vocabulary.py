"""The names that an expression can use. It needs no numpy, so the first paint can check a column's."""

import re
from typing import NamedTuple

from stocktui.engine.analysis.metrics import METRICS, Unit

_YEAR = 370  # Bars that are sure to reach back 52 weeks, even for a coin.
# After this many times its length, what a running average started from is under 2e-8 of it.
_WILDER_FADES, _EMA_FADES = 19, 10


class ExpressionTerm(NamedTuple):
    """A metric or a function. `Panel` computes it in its method of the same name, unless it is `now_only`.

    In `usage`, `n` is a number of bars, and a parameter in brackets can be left out.
    """

    usage: str
    about: str
    unit: Unit | None  # None is that of the figure that it is given, or a price.
    reach: int = 0  # The earlier bars that it reads,
    reach_per_n: int = 0  # and so many more for each of `n`.
    now_only: bool = False  # It is a figure of a symbol's snapshot, and has no history.

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\w+", self.usage)[1:]

    @property
    def required(self) -> int:
        return len(self.parameters) - self.usage.count("[")


_OF_BARS = (
    ExpressionTerm("close", "The close; in a session, the price now", "price"),
    ExpressionTerm("price", "The same as close", "price"),
    ExpressionTerm("open", "The day's open", "price"),
    ExpressionTerm("high", "The day's high", "price"),
    ExpressionTerm("low", "The day's low", "price"),
    ExpressionTerm("volume", "The day's volume", "volume"),
    ExpressionTerm("sma(n[, x])", "The mean of the last n closes, or of x", None, 0, 1),
    ExpressionTerm("ema(n[, x])", "The exponential average of the closes, or of x", None, 0, _EMA_FADES),
    ExpressionTerm("rsi(n)", "Wilder's relative strength index, from 0 to 100", "score", 1, _WILDER_FADES),
    ExpressionTerm("atr(n)", "Wilder's average true range", "price", 1, _WILDER_FADES),
    ExpressionTerm("change(n)", "The change over n bars, in per cent", "percent", 0, 1),
    ExpressionTerm("gap", "The open against the close before, in per cent", "percent", 1),
    ExpressionTerm("from_high", "The close against the 52-week high, in per cent", "percent", _YEAR),
    ExpressionTerm("from_low", "The close against the 52-week low, in per cent", "percent", _YEAR),
    ExpressionTerm("relative_volume", "The day's volume over the mean of the 20 before", "score", 20),
    ExpressionTerm("strength(n)", "change(n), less the benchmark's over the same days", "percent", 0, 1),
    ExpressionTerm("macd", "The MACD line, of 12 and 26 bars", "price", 26 * _EMA_FADES),
    ExpressionTerm("macd_signal", "The 9-bar signal line of macd", "price", 35 * _EMA_FADES),
    ExpressionTerm("highest(n[, x])", "The highest high of the last n bars, or the highest x", None, 0, 1),
    ExpressionTerm("lowest(n[, x])", "The lowest low of the last n bars, or the lowest x", None, 0, 1),
    ExpressionTerm("ago(n[, x])", "The close, or x, as it was n bars ago", None, 0, 1),
)
_FUNCTIONS = (
    ExpressionTerm("crosses_above(a, b)", "a is above b, and was not on the bar before", "flag", 1),
    ExpressionTerm("crosses_below(a, b)", "a is below b, and was not on the bar before", "flag", 1),
    ExpressionTerm("abs(x)", "x without its sign", None),
    ExpressionTerm("min(a, b)", "The lower of the two", None),
    ExpressionTerm("max(a, b)", "The higher of the two", None),
)
_NOW_ONLY = {
    "change_pct": "The Day column, in per cent",
    "extended_pct": "The pre- or post-market change, in per cent",
    "unusual": "Today's move, in deviations of its forecast",
    "range": "The width of the 80% range for the next close, in per cent",
    "days_to_report": "Days until the next earnings report",
    "news_score": "The mood of the last 24 hours' headlines, from -1 to 1",
    "news_count": "Headlines in the last 24 hours",
}
OF_SNAPSHOT = {metric.name: metric for metric in METRICS if metric.name in _NOW_ONLY}
TERMS = {
    term.name: term
    for term in (
        *_OF_BARS,
        *(
            ExpressionTerm(name, about, OF_SNAPSHOT[name].unit, now_only=True)
            for name, about in _NOW_ONLY.items()
        ),
        *_FUNCTIONS,
    )
}
FUNCTIONS = {term.name for term in _FUNCTIONS}
"""The terms that are no metric of a symbol, and so no field of a screen's rows."""
_ALSO_CALLED = {
    "move": "unusual", "sigma": "unusual", "width": "range", "mood": "news_score", "news": "news_score",
    "sentiment": "news_score", "earnings": "days_to_report", "report": "days_to_report", "ma": "sma",
    "average": "sma", "rvol": "relative_volume", "last": "close", "day": "change_pct", "return": "change",
}  # fmt: skip


def nearest(word: str) -> str:
    """What a word that is no term most likely stands for, as it would be written."""
    from difflib import get_close_matches

    stem, length = re.sub(r"_?\d+$", "", word), re.search(r"\d+$", word)
    (match,) = get_close_matches(stem, [*TERMS, *_ALSO_CALLED], 1, cutoff=0)
    term = TERMS[_ALSO_CALLED.get(match, match)]
    return f"{term.name}({length[0]})" if length and "n" in term.parameters else term.name


def completions(start: str) -> list[ExpressionTerm]:
    """The terms that begin with some letters, and then those that have them or also go by them."""
    start = start.lower()
    others = {name for word, name in _ALSO_CALLED.items() if word.startswith(start)}
    found = [term for name, term in TERMS.items() if f"_{start}" in f"_{name}" or name in others]
    return sorted(found, key=lambda term: not term.name.startswith(start))
