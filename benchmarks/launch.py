"""Times how soon the app and the first commands answer, in turn with another checkout if one is given."""

import compileall
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import timing
from benchmarks.app import CHART, PRICES, settle
from benchmarks.cases import Case, Size
from benchmarks.terminal import Terminal
from benchmarks.timing import BARE_APP, PANDAS, STOCKTUI, Figures, run_seconds

_BUILD = (
    "import sys, pathlib, benchmarks.cases as c; c.build(pathlib.Path(sys.argv[1]), *map(int, sys.argv[2:]))"
)


def in_checkout(case: Case, size: Size, checkout: Path) -> Case:
    """The same unused case for another checkout, which writes the store itself, in its own format."""
    compileall.compile_dir(checkout / "stocktui", quiet=1)
    home, env = case.home.with_name("other"), os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run(
        [sys.executable, "-c", _BUILD, home, *map(str, size[:3])], cwd=checkout, env=env, check=True
    )
    return replace(case, home=home, checkout=checkout)


def figures(unused: Case, used: Case, other: Case | None) -> Figures:
    """A cell has this checkout's ratio to the yardstick, and then the other's."""
    every = ["forecast", *unused.symbols, "--offline", "--format", "json"]
    runs = 3 if len(unused.symbols) <= 500 else 1

    def first_forecasts(case: Case) -> float:
        return run_seconds([*STOCKTUI, *every], case.copy("first").env)

    yield "First forecasts for every symbol", _ratios(first_forecasts, [unused, other], _pandas, runs)
    both = [case and case.copy(f"launch{number}") for number, case in enumerate((used, other))]
    memories = []
    for case in filter(None, both):
        run_seconds([*STOCKTUI, *every], case.env)
        with Terminal(STOCKTUI, case.env) as app:
            settle(app, case)
            memories.append(f"{app.megabytes():.0f} MB")
    yield "Memory once a launch has settled, markets closed", " / ".join(memories)
    yield "A bare Textual app, the yardstick of launches", timing.milliseconds(timing.median(_bare, 5))
    yield "Launch to prices", _ratios(lambda case: _launch(STOCKTUI, case.env, PRICES), both, _bare, 15)
    yield "Launch to the chart", _ratios(lambda case: _launch(STOCKTUI, case.env, CHART), both, _bare, 5)
    yield "`import pandas`, the yardstick of commands", timing.milliseconds(timing.median(_pandas, 3))
    for words in ("quote SYM0 --offline", "forecast SYM0 --offline", "quote SYM0", "forecast SYM0"):
        command = [*STOCKTUI, *words.split()]
        yield f"`{words}`", _ratios(lambda case: run_seconds(command, case.env), both, _pandas, 7)  # noqa: B023


def _ratios(
    measure: Callable[[Case], float], cases: list[Case | None], yardstick: Callable[[], float], runs: int
) -> str:
    unit, *times = timing.in_turn([yardstick, *(partial(measure, case) for case in cases if case)], runs)
    return " / ".join(f"{took / unit:.2f}x" for took in times)


def _launch(command: list[str], env: dict[str, str], pattern: str) -> float:
    with Terminal(command, env) as terminal:
        return terminal.until(pattern)


def _bare() -> float:
    return _launch(BARE_APP, {}, PRICES)


def _pandas() -> float:
    return run_seconds(PANDAS, {})
