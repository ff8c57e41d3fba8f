"""What the parts of the speed benchmark share: ways to time, and the yardsticks."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

Figures = Iterator[tuple[str, str]]
"""The name and the cell of each row of a table."""

STOCKTUI = [str(Path(sys.executable).with_name("stocktui"))]
PANDAS = [sys.executable, "-c", "import pandas"]
_BARE = """
from textual.app import App
from textual.widgets import DataTable
class Bare(App):
    def compose(self):
        table = DataTable()
        table.add_columns("Symbol", "Last")
        table.add_rows([f"SYM{n}", "123.45"] for n in range(5))
        yield table
Bare().run()
"""
BARE_APP = [sys.executable, "-c", _BARE]


def median(measure: Callable[[], float], runs: int, patience: float = 1.0) -> float:
    """Of so many runs, or of fewer once they have taken `patience` seconds in all."""
    times = [measure()]
    while len(times) < runs and sum(times) < patience:
        times.append(measure())
    return statistics.median(times)


def in_turn(measures: Sequence[Callable[[], float]], runs: int) -> list[float]:
    """The median of each. They take turns, so that all meet the same load."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def run_seconds(command: Sequence[str], env: dict[str, str]) -> float:
    """Of a whole process, which must succeed."""
    start = time.perf_counter()
    run = subprocess.run(command, env=os.environ | env, capture_output=True)
    if run.returncode:
        sys.exit(f"{' '.join(command[:9])} failed: {run.stderr.decode()[-2000:]}")
    return time.perf_counter() - start


def seconds_and_megabytes(command: Sequence[str], env: dict[str, str]) -> tuple[float, float]:
    """The same, with its peak memory."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, run.memory_info().rss)
            time.sleep(0.005)
    if run.returncode:
        sys.exit(f"{' '.join(command[:9])} failed")
    return time.perf_counter() - start, peak / 1e6


def milliseconds(took: float) -> str:
    return f"{1000 * took:,.{int(took < 0.01)}f} ms"
