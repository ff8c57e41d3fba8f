"""Times warm calls from Python and over HTTP, on a small and a large store.

python -m benchmarks.api
"""

import http.client
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import stocktui
from benchmarks import cases
from benchmarks.cases import Case

CALLS = {
    "forecast?symbols=SYM0": lambda desk: desk.forecast("SYM0"),
    "quote?symbols=SYM0": lambda desk: desk.quote("SYM0"),
    "history?symbols=SYM0": lambda desk: list(desk.history("SYM0")),
    "watch": lambda desk: desk.watch(),
    "lists": lambda desk: desk.lists(),
}


def milliseconds(call: Callable[[], object], runs: int = 40) -> float:
    """The median, after one call to warm up."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def getter(address: str, route: str) -> Callable[[], None]:
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)

    def get() -> None:
        connection.request("GET", parts.path + route)
        answer = connection.getresponse()
        if not answer.read() or answer.status != 200:
            sys.exit(f"{route} answered {answer.status}")

    return get


def figures(case: Case) -> Iterator[tuple[str, float]]:
    """Live against the replay server, so `quote`, `history` and `watch` each include their requests."""
    (case.home / "config.toml").write_text("[network]\npace = 0\n")
    with stocktui.open(home=case.home) as desk:
        for route, call in CALLS.items():
            yield f"Python: `{route.partition('?')[0]}`", milliseconds(lambda: call(desk))  # noqa: B023
    command = [sys.executable, "-m", "stocktui", "web", "--port", "0"]
    with subprocess.Popen(
        command, env=os.environ | case.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            yield "HTTP: a small static file, the yardstick", milliseconds(getter(address, "page.js"))
            for route in CALLS:
                yield f"HTTP: `{route}`", milliseconds(getter(address, f"api/{route}"))
            slow = getter(address, "api/evaluate?symbols=SYM1,SYM2,SYM3,SYM4&model=garch")
            (running := threading.Thread(target=slow)).start()
            yield (
                "HTTP: `forecast`, beside a slow `evaluate`",
                milliseconds(getter(address, f"api/{next(iter(CALLS))}")),
            )
            running.join()
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            dict(figures(cases.build(Path(folder, name), *cases.SIZES[name]))) for name in ("Small", "Large")
        )
    print("| | Small | Large |\n|---|---|---|")
    yardstick = next(name for name in small if "yardstick" in name)
    for name in small:
        cells = (f"{each[name]:.1f} ms, {each[name] / each[yardstick]:.1f}x" for each in (small, large))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
