"""Times every command as a whole process, with `--offline`, against importing pandas."""

from functools import partial

from benchmarks import calls, cases, timing
from benchmarks.cases import Case
from benchmarks.timing import PANDAS, STOCKTUI, Figures, run_seconds


def figures(case: Case) -> Figures:
    pandas = timing.median(partial(run_seconds, PANDAS, {}), 7, patience=5)
    yield "`import pandas`, the yardstick", timing.milliseconds(pandas)
    case = case.copy("commands")

    def ratio(words: list[str], runs: int) -> str:
        return f"{timing.median(partial(run_seconds, [*STOCKTUI, *words], case.env), runs) / pandas:.2f}x"

    for words in ("options SYM0", "company SYM0"):  # So that they have something stored to show.
        run_seconds([*STOCKTUI, *words.split()], case.env)
    yield "The first `evaluate SYM0`, which fits its baselines", ratio(["evaluate", "SYM0", "--offline"], 1)
    yield "`--help`", ratio(["--help"], 3)
    for call in calls.reads():
        yield f"`{call}`", ratio([*call.words, "--offline"], 3)
    for call in calls.others(case.transactions):
        flags = [] if call.name == "alerts_check" else ["--offline"]  # It checks only fresh prices.
        yield f"`{' '.join(call.name.split('_'))}`", ratio([*call.words, *flags], 1)
    imports = {f"`import` of {kind}": ["import", str(path)] for kind, path in cases.files(case).items()}
    imports["`holdings import`"] = ["holdings", "import", str(case.home / "ledger.csv")]
    for number, (name, words) in enumerate(imports.items()):
        empty = {"STOCKTUI_HOME": str(case.home / f"empty{number}")}
        took, peak = timing.seconds_and_megabytes([*STOCKTUI, *words, "--offline"], empty)
        yield name, f"{took / pandas:.2f}x, {peak:.0f} MB"
