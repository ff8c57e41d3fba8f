"""Times screens, backtests and Watch's filter on 25 years of random walks.

python -m benchmarks.screens
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import cases
from benchmarks.cases import Case
from benchmarks.terminal import Terminal

STOCKTUI = [sys.executable, "-m", "stocktui"]
CONDITIONS = (
    "close > sma(50) and sma(50) > sma(200)",
    "rsi(14) < 40 and from_high > -25 and ema(20) > atr(14)",
)


def cpu_seconds(command: list[str], env: dict[str, str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def ratio(words: list[str], case: Case) -> float:
    """Of a command on 255 symbols to importing pandas, run in turn so that both meet the same load."""
    command = [*STOCKTUI, *words, *case.symbols[:255], "--offline"]
    pandas = [sys.executable, "-c", "import pandas"]
    return statistics.median(cpu_seconds(command, case.env) / cpu_seconds(pandas, case.env) for _ in range(5))


def filter_milliseconds(app: Terminal, condition: str) -> str:
    """From the key that changes a condition to the count of those that pass it, and the CPU time of that."""
    app.press(f"/{condition} and close > 1")
    app.until("of 500 pass")
    times, used = [], []
    for digits in range(1, 12):
        app.rest(0.3)
        before = app.cpu_seconds()
        app.press("0" if digits % 2 else "\x7f")
        times.append(app.until("of 500 pass"))
        used.append(app.cpu_seconds() - before)
    for _ in range(2):  # The first closes the dialog, and the second clears the filter.
        app.press("\x1b")
        app.rest(0.3)
    return f"{1000 * statistics.median(times):.0f} ms, {1000 * statistics.median(used):.0f} ms of CPU"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        case = cases.build(Path(folder), 500, 25, 0)
        with Terminal([*STOCKTUI, "--offline"], case.env, (160, 44)) as app:
            app.until("SYM0")
            app.comes_to_rest(60)
            filters = [filter_milliseconds(app, condition) for condition in CONDITIONS]
        print("| Condition | `screen`, 255 | `backtest`, 255 | Watch's filter, 500 |\n|---|---|---|---|")
        for condition, took in zip(CONDITIONS, filters, strict=True):
            screen, backtest = (
                ratio([*words, condition], case) for words in (["screen"], ["backtest", "--rule"])
            )
            print(f"| `{condition}` | {screen:.2f}x | {backtest:.2f}x | {took} |")


if __name__ == "__main__":
    main()
