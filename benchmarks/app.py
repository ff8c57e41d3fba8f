"""Times the app as a real process on a pseudo-terminal, live against the replay server."""

import re
import statistics
import time
from contextlib import suppress
from pathlib import Path

from benchmarks import cases
from benchmarks.cases import Case
from benchmarks.terminal import Terminal
from benchmarks.timing import STOCKTUI, Figures, milliseconds

PRICES, CHART = r"SYM0 .*\d\.\d\d", "[⠁-⣿]"
_ESCAPE = "\x1b"
# Each view's name, the key that leads on to it, and text that shows its figures to be there.
_TOUR = (
    ("The company card", "d", "52 weeks"),
    ("", _ESCAPE, ""),
    ("The palette", "\x10", "Sort by a column"),
    ("", _ESCAPE, ""),
    ("The keys", "?", "watch.add"),
    ("", _ESCAPE, ""),
    ("0 Today", "0", r"S&P 500.*\d%"),
    ("2 Forecast", "2", "80% range"),
    ("Forecast: track", "v", "arima"),
    ("Forecast: live", "v", "Issued"),
    ("Forecast: plan", "v", r"Stop \d"),
    ("Forecast: reports", "v", "Next on"),
    ("Forecast: options", "v", r"±\d"),
    ("3 News", "3", "Company0"),
    ("News: the whole list", "w", "Company[1-9]"),
    ("4 Explore", "4", r"SYM1 +[-+]\d"),
    ("Explore: returns", "v", CHART),
    ("Explore: histogram", "v", "██"),
    ("Explore: pairs", "v", "Pairs of"),
    ("Explore: heatmap", "v", "Correlation of"),
    ("6 Holdings", "6", r"Value [\d,]+"),
    ("Holdings: transactions", "v", "buy +SYM"),
    ("Holdings: closed", "v", "Out at"),
    ("Holdings: performance", "v", "Time-weighted"),
    ("Holdings: risk", "v", "20 closes"),
    ("7 Alerts", "7", "armed"),
    ("5 Train", "5", "Press s"),
    ("Train: compare", "v", "every combination"),
    ("Train: saved models", "v", "No saved models"),
    ("Train: backtest", "v", "Would a rule"),
    ("Train: a backtest's result", "s", CHART),
)
_WAITING = 20_000  # Headlines, which keep the scorer busy for longer than the keys take.


def screens(case: Case) -> Figures:
    """Each view's first opening, with the market open."""
    case = case.copy("screens")
    with case.server.opened(), Terminal(STOCKTUI, case.env) as app:
        settle(app, case)
        for name, key, words in _TOUR:
            app.press(key)
            if name:
                yield name, milliseconds(app.until(words))
            app.rest(0.3)
            app.comes_to_rest(20)
        yield "Memory after all of them", _memory(app)


def watching(case: Case) -> Figures:
    """What the Watch screen costs, and how soon it answers a key."""
    case = case.copy("watching")
    with Terminal(STOCKTUI, case.env) as app:
        app.until(PRICES)
        yield "Memory at first paint", _memory(app)
        settle(app, case)
        yield "Markets closed", _load(app, 15)
    with case.server.opened(), Terminal(STOCKTUI, case.env) as app:
        settle(app, case)
        yield "Market open", _load(app, 30)
        yield from _keys(app, case, "")
        yield "Memory with everything refreshed", _memory(app)
        app.press("0")
        app.rest(5)
        yield "Market open, on Today", _load(app, 12)


def working(case: Case) -> Figures:
    """Keys while the app scores headlines and while it trains, with the market open."""
    with case.server.opened():
        with (scoring := case.copy("working")).engine() as engine:
            cases.add_headlines(engine, 1, _WAITING)
        with Terminal(STOCKTUI, scoring.env) as app:
            app.until("scoring")
            app.rest(3)
            yield from _keys(app, scoring, " while scoring")
            yield "Memory while scoring", _memory(app)
        yield from _training(case.copy("working"))


def _training(case: Case) -> Figures:
    (case.home / "config.toml").write_text("[recipes.sentiment-lstm]\nepochs = 9999\npatience = 0\n")
    with Terminal(STOCKTUI, case.env) as app:
        settle(app, case)
        app.press("5")
        app.rest(6)
        app.press("s")
        yield "`s` to the first epoch, 6 s after opening Train", milliseconds(app.until("Loss by epoch"))
        app.press("1")
        app.rest(1)
        yield from _keys(app, case, " while training")
        yield "Memory while training", _memory(app)
        app.press("qq")  # It asks first.
        start = time.perf_counter()
        with suppress(OSError):  # The terminal closes with the app.
            app.rest(5)
        yield "`q` to exit, while training", milliseconds(time.perf_counter() - start)


def limited(case: Case) -> Figures:
    """Watching, scoring headlines and forecasting, with each process limited to 512 MB of address space."""
    with (case := case.copy("limited")).engine() as engine:
        cases.add_headlines(engine, 0, 1_000)
    command = ["sh", "-c", 'ulimit -v 524288 && exec "$0"', *STOCKTUI]
    with case.server.opened(), Terminal(command, case.env) as app:
        settle(app, case)
        for key, words in (("3", r"[-+]0\.\d\d"), ("2", "80% range"), ("v", "arima")):
            app.press(key)
            app.until(words)
        peak = int(re.findall(r"VmPeak:\s*(\d+)", Path(f"/proc/{app.process.pid}/status").read_text())[0])
        yield (
            "The most address space that the app took, under `ulimit -v 524288`",
            f"{peak / 1024:.0f} of 512 MB",
        )


def soak(case: Case, minutes: int) -> Figures:
    """Memory over a long run on Watch, with the market open and a key every five seconds."""
    with case.server.opened(), Terminal(STOCKTUI, case.copy("soak").env) as app:
        for tick in range(1, minutes * 12 + 1):
            app.press("j" if tick % 40 < 20 else "k")
            app.rest(5)
            if tick % (2 * minutes) == 0:
                yield f"Memory after {tick / 12:.0f} minutes", _memory(app)


def settle(app: Terminal, case: Case) -> None:
    """Until the chart is drawn, and two seconds pass with little work and no request but for quotes."""
    app.until(CHART)
    for _ in range(60):
        used, asked = app.cpu_seconds(), len(case.server.requests)
        app.rest(2)
        quiet = all("/finance/quote" in address for address in case.server.requests[asked:])
        if quiet and app.cpu_seconds() - used < 0.2:
            return
    raise TimeoutError("the app never settled")


def _keys(app: Terminal, case: Case, when: str) -> Figures:
    """About 100 steps down and up the list."""
    reach = min(len(case.symbols) - 1, 50)
    path = [*range(1, reach + 1), *range(reach - 1, -1, -1)] * (50 // reach)
    steps = [("j" if to > at else "k", to) for at, to in zip([0, *path], path, strict=False)]
    rows, charts = [], []
    for key, to in steps:
        app.press(key)
        rows.append(app.until(f"▸SYM{to} "))
        charts.append(app.until(CHART))
        app.rest(0.1)
    for name, times in (("A key to its repaint", rows), ("A key to the new chart", charts)):
        yield f"{name}{when}, 95% within", milliseconds(statistics.quantiles(times, n=20)[-1])
    for key, _ in steps[:-1]:
        app.press(key)
        app.rest(1 / 40)
    app.press(steps[-1][0])
    yield f"The last of 100 keys at 40 a second{when}", milliseconds(app.until("▸SYM0 "))
    app.rest(1)


def _load(app: Terminal, seconds: int) -> str:
    before, written = app.cpu_seconds(), app.rest(seconds)
    return f"{(app.cpu_seconds() - before) / seconds:.1%} of a core, {written / seconds:,.0f} bytes/s"


def _memory(app: Terminal) -> str:
    own, children = app.megabytes(), app.children_megabytes()
    return f"{own:.0f} MB" + (f", and {children:.0f} in child processes" if children else "")
