"""Times every command as a whole process, with `--offline`, against importing pandas."""

import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks import calls, cases, timing
from benchmarks.cases import Case
from benchmarks.timing import PANDAS, STOCKTUI, Figures, run_seconds


def figures(case: Case) -> Figures:
    times, yardsticks = [], []
    for number, timed in enumerate(_times(case.copy("commands"))):
        times.append(timed)
        if number % 6 == 0:  # All through the run, since the machine's speed drifts.
            yardsticks.append(run_seconds(PANDAS, {}))
    pandas = statistics.median(yardsticks)
    yield "`import pandas`, the yardstick", timing.milliseconds(pandas)
    for name, took, peak in times:
        yield name, f"{took / pandas:.2f}x" + (f", {peak:.0f} MB" if peak else "")


def _times(case: Case) -> Iterator[tuple[str, float, float | None]]:
    """Each command's name and seconds and, for an import, its peak memory."""

    def seconds(words: list[str], runs: int) -> float:
        return timing.median(partial(run_seconds, [*STOCKTUI, *words], case.env), runs)

    for words in ("options SYM0", "company SYM0"):  # So that they have something stored to show.
        seconds(words.split(), 1)
    first = seconds(["evaluate", "SYM0", "--offline"], 1)
    yield "The first `evaluate SYM0`, which fits its baselines", first, None
    yield "`--help`", seconds(["--help"], 3), None
    for call in calls.reads():
        yield f"`{call}`", seconds([*call.words, "--offline"], 3), None
    for call in calls.others(case.transactions):
        flags = [] if call.name == "alerts_check" else ["--offline"]  # It checks only fresh prices.
        yield f"`{' '.join(call.name.split('_'))}`", seconds([*call.words, *flags], 1), None
    imports = {f"`import` of {kind}": ["import", str(path)] for kind, path in cases.files(case).items()}
    imports["`holdings import`"] = ["holdings", "import", str(case.home / "ledger.csv")]
    for number, (name, words) in enumerate(imports.items()):
        empty = case.env | {"STOCKTUI_HOME": str(case.home / f"empty{number}")}
        yield name, *timing.seconds_and_megabytes([*STOCKTUI, *words, "--offline"], empty)
