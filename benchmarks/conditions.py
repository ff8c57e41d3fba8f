"""Times conditions over a whole list: `screen`, `backtest`, and Watch's filter as it is typed."""

import statistics
from functools import partial

from benchmarks import calls, timing
from benchmarks.cases import Case
from benchmarks.terminal import Terminal
from benchmarks.timing import PANDAS, STOCKTUI, Figures, run_seconds

_CONDITIONS = (calls.CONDITION, "rsi(14) < 40 and from_high > -25 and ema(20) > atr(14)")
_COUNT = r"\d of [\d,]+ pass"


def figures(case: Case) -> Figures:
    for condition in _CONDITIONS:
        for words in (["screen"], ["watch", "--filter"], ["backtest", "--rule"]):
            command = [*STOCKTUI, *words, condition, "--list", "Many", "--offline"]
            took, pandas = timing.in_turn(
                [partial(run_seconds, each, case.env) for each in (command, PANDAS)], 3
            )
            yield f"`{' '.join(words)} '{condition}'`", f"{took / pandas:.2f}x, {took:.2f} s"
        yield f"`/{condition}` on Watch, from a key to the rows", _typed(case, condition)


def _typed(case: Case, condition: str) -> str:
    with Terminal([*STOCKTUI, "--offline"], case.env, (160, 44)) as app:
        app.until("SYM0")
        app.comes_to_rest(60)
        app.press(f"/{condition} and close > 1")
        app.until(_COUNT)
        times = []
        for key in "0\x7f" * 5:
            app.rest(0.3)
            app.press(key)
            times.append(app.until(_COUNT))
    return timing.milliseconds(statistics.median(times))
