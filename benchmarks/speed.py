"""Times every screen and command on a small and a large store, beside yardsticks from the same run.

python -m benchmarks.speed [--soak MINUTES] [--limits]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import cases
from benchmarks.cases import Case
from benchmarks.terminal import Terminal

STOCKTUI = str(Path(sys.executable).with_name("stocktui"))
BARE = """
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
PRICES, CHART = r"SYM0 .*\d\.\d\d", "[⠁-⣿]"
SCREENS = {
    "2 Forecast": "80% range",
    "3 News": "Company0",
    "4 Explore": "Mean return",
    "5 Train": "Press s",
    "6 Holdings": "holdings|Value",
    "7 Alerts": "Alert on|No alerts",
}
COMMANDS = (
    "--help",
    "quote SYM0",
    "watch",
    "lists",
    "history SYM0 --format csv",
    "forecast SYM0",
    "evaluate SYM0",
    "news SYM0",
    "sentiment Profit",
    "models",
    "explore",
    "alerts",
    "holdings",
    "doctor",
)
Figures = Iterator[tuple[str, str]]


def median(measure: Callable[[], float], runs: int = 7) -> float:
    return statistics.median(measure() for _ in range(runs))


def seconds(command: list[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
    return time.perf_counter() - start


def launch(command: list[str], env: dict[str, str]) -> tuple[float, float]:
    with Terminal(command, env) as terminal:
        return terminal.until(PRICES), terminal.megabytes()


def commands(case: Case, pandas: float) -> Figures:
    def ratio(took: float) -> str:
        return f"{took / pandas:.2f}x"

    yield (
        "first forecasts for every symbol",
        ratio(seconds([STOCKTUI, "forecast", *case.symbols, "--offline", "--format", "json"], case.env)),
    )
    for words in COMMANDS:
        command = [STOCKTUI, *words.split(), *["--offline"] * (words != "--help")]
        yield f"`{words}`", ratio(median(lambda: seconds(command, case.env), 5))  # noqa: B023
    for kind, path in cases.files(case).items():
        start = time.perf_counter()
        command = [STOCKTUI, "import", str(path), "--offline"]
        with psutil.Popen(
            command, env=os.environ | {"STOCKTUI_HOME": f"{path}.home"}, stdout=subprocess.DEVNULL
        ) as run:
            peak = 0
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, run.memory_info().rss)
                time.sleep(0.005)
        yield f"`import` of {kind}", f"{ratio(time.perf_counter() - start)}, {peak / 1e6:.0f} MB"
    case.server.requests.clear()
    yield (
        "`quote` of every symbol, from the replay server",
        ratio(seconds([STOCKTUI, "quote", *case.symbols], case.env)),
    )
    yield "its requests for quotes", str(len(case.server.asked("/finance/quote")))


def screens(case: Case, bare: float) -> Figures:
    with Terminal([STOCKTUI], case.env) as app:
        app.until(CHART)
        settle(app, case)
    times, memories = zip(*(launch([STOCKTUI], case.env) for _ in range(9)), strict=True)
    yield "launch to prices", f"{statistics.median(times) / bare:.2f}x"
    yield "memory at first paint", f"{statistics.median(memories):.0f} MB"
    with Terminal([STOCKTUI], case.env) as app:
        yield "launch to the chart", f"{app.until(CHART) / bare:.2f}x"
        settle(app, case)
        before, written = app.cpu_seconds(), app.rest(30)
        yield (
            "idle, markets closed",
            f"{(app.cpu_seconds() - before) / 30:.1%} of a core, {written / 30:.0f} bytes/s",
        )
        yield from keys(app, case, "")
        yield "memory with everything refreshed", f"{app.megabytes():.0f} MB"
        for name, words in SCREENS.items():
            app.press(name[0])
            yield f"first opening {name}", f"{1000 * app.until(words):.0f} ms"
            settle(app, case)
        (case.home / "config.toml").write_text("[recipes.sentiment-lstm]\nepochs = 9999\npatience = 0\n")
        app.press("5")
        app.rest(8)
        app.press("s")
        yield "`s` to the first epoch", f"{1000 * app.until('Loss by epoch'):.0f} ms"
        app.press("1")
        app.rest(1)
        yield from keys(app, case, " while training")
        app.press("qq")  # It asks first.
        start = time.perf_counter()
        with suppress(OSError):  # The terminal closes with the app.
            app.rest(5)
        yield "`q` to exit, while training", f"{1000 * (time.perf_counter() - start):.0f} ms"


def keys(app: Terminal, case: Case, when: str) -> Figures:
    """Down and up the list, as far as it goes."""
    reach = min(len(case.symbols) - 1, 50)
    path = ([*range(1, reach + 1), *range(reach - 1, -1, -1)] * 50)[: 2 * reach * (50 // reach)]
    steps = [("j" if to > at else "k", to) for at, to in zip([0, *path], path, strict=False)]
    rows, charts = [], []
    for key, to in steps:
        app.press(key)
        rows.append(app.until(f"▸SYM{to} "))
        charts.append(app.until(CHART))
        app.rest(0.1)
    for name, times in (("a key to its repaint", rows), ("a key to the new chart", charts)):
        yield f"{name}{when}, 95% within", f"{1000 * statistics.quantiles(times, n=20)[-1]:.0f} ms"
    for key, _ in steps[:-1]:
        app.press(key)
        app.rest(1 / 40)
    app.press(steps[-1][0])
    yield f"the last of 100 keys at 40 a second{when}", f"{1000 * app.until('▸SYM0 '):.0f} ms"
    app.rest(1)


def settle(app: Terminal, case: Case) -> None:
    """Until its background work is done, the first round of news included."""
    while True:
        before, asked = app.cpu_seconds(), len(case.server.requests)
        app.rest(3)
        if app.cpu_seconds() - before < 0.06 and len(case.server.requests) == asked:
            return


def soak(case: Case, minutes: int) -> Figures:
    """With every market open, and every price moving."""
    for listing in case.server.listings.values():
        listing.open = True
    with Terminal([STOCKTUI], case.env) as app:
        for tick in range(1, minutes * 12 + 1):
            for listing in case.server.listings.values():
                listing.quote["regularMarketPrice"] = listing.bars["close"].iloc[-1] * (1 + tick % 7 / 1000)
            app.press("j" if tick % 40 < 20 else "k")
            app.rest(5)
            if tick % (3 * minutes) == 0:
                yield f"memory after {tick / 12:.0f} minutes", f"{app.megabytes():.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=int, metavar="MINUTES", help="only watch memory, on the large case")
    parser.add_argument(
        "--limits", action="store_true", help="add a case of 5,000 symbols and a million headlines"
    )
    options = parser.parse_args()
    sizes = {name: size for name, size in cases.SIZES.items() if options.limits or name != "Limits"}
    with tempfile.TemporaryDirectory() as folder:
        if options.soak:
            for name, figure in soak(cases.build(Path(folder), *sizes["Large"]), options.soak):
                print(f"| {name} | {figure} |", flush=True)
            return
        pandas = median(lambda: seconds([sys.executable, "-c", "import pandas"], {}))
        bare = median(lambda: launch([sys.executable, "-c", BARE], {})[0])
        print(
            f"Yardsticks: `import pandas` {pandas:.3f} s for commands, a bare app {bare:.3f} s for launch.\n"
        )
        table: dict[str, list[str]] = {}
        for name, size in sizes.items():
            case = cases.build(Path(folder, name), *size)
            for figures in (commands(case, pandas), screens(case, bare)):
                for label, figure in figures:
                    print(name, label, figure, file=sys.stderr)
                    table.setdefault(label, []).append(figure)
    for row in [
        ["", *sizes],
        ["---"] * (len(sizes) + 1),
        *([label, *figures] for label, figures in table.items()),
    ]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
