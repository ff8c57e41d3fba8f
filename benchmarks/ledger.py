"""Times a ledger of 50,000 transactions, in CPU seconds. docs/research/speed.md has the figures.

python -m benchmarks.ledger [TRANSACTIONS]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

import stocktui
from benchmarks import cases
from benchmarks.terminal import Terminal
from stocktui.api import portfolio
from stocktui.api.session import Session

_SYMBOLS, _YEARS = 100, 10


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def command_seconds(*arguments: str) -> float:
    before = sum(psutil.Process().cpu_times()[2:4])
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return float(sum(psutil.Process().cpu_times()[2:4]) - before)


def opening_seconds(case: cases.Case, settled: bool) -> dict[str, float]:
    """Unless the app has `settled`, `6` comes as soon as the watchlist shows, while all else still loads."""
    positions = ("6", r"Value [\d,]+ USD")
    steps = {"`6` at once, with the rest of the launch": positions}
    if settled:
        steps = {"`6`, to the positions": positions, "`v`, to the transactions": ("v", "buy +SYM")}
    with Terminal([sys.executable, "-m", "stocktui", "--offline"], case.env) as app:
        app.until("SYM0")
        found = {"Launch, to the watchlist": app.cpu_seconds()}
        for name, (key, words) in steps.items():
            if settled:
                app.comes_to_rest(120)
            before = app.cpu_seconds()
            app.press(key)
            app.until(words)
            found[name] = app.cpu_seconds() - before
        return found


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with tempfile.TemporaryDirectory() as folder:
        case, file = cases.build(Path(folder), _SYMBOLS, _YEARS, _SYMBOLS), Path(folder, "ledger.csv")
        with stocktui.open(offline=True, home=case.home) as desk:
            cases.write_ledger(desk, case.symbols, count, file)
            desk.lists_use(desk.lists_create("Few", *case.symbols[:5])[0].name)
            times = {"Importing the file": seconds(lambda: desk.holdings_import(file))}
            desk.portfolio()
        session = Session("offline", case.home)
        times["Reading and valuing the ledger"] = seconds(lambda: portfolio.portfolio_line(session))
        times["The same after new quotes"] = seconds(lambda: portfolio.portfolio_line(session))
        times |= opening_seconds(case, settled=True) | opening_seconds(case, settled=False)
        for command in ("holdings", "portfolio --view summary"):
            flags = ("--offline", "--format", "json")
            times[f"`{command}`"] = command_seconds("-m", "stocktui", *command.split(), *flags)
    yardstick = min(command_seconds("-c", "import pandas") for _ in range(3))
    print(
        f"| {count:,} transactions | CPU seconds | Times `import pandas`, {yardstick:.2f} s |\n|---|---|---|"
    )
    for name, each in times.items():
        print(f"| {name} | {each:.2f} | {each / yardstick:.1f} |")


if __name__ == "__main__":
    main()
