"""Times warm calls from Python and over HTTP. They are live, so each includes its requests to the replay."""

import http.client
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

import stocktui
from benchmarks import calls, cases, timing
from benchmarks.cases import Case
from benchmarks.timing import STOCKTUI, Figures, milliseconds, seconds

# Requests are neither paced nor rationed, or the calls would time the waits.
_SETTINGS = f"{cases.UNPACED}budget = 100000\n"


def figures(case: Case) -> Figures:
    """A cell has Python's time, and then HTTP's."""
    case = case.copy("api")
    (case.home / "config.toml").write_text(_SETTINGS)
    os.environ.update(case.env)
    with stocktui.open(home=case.home) as desk, _server(case) as address:
        get = partial(_getter, address)
        yield "A small static file, the yardstick", f"– / {_warm(get('page.js'))}"
        yield "`openapi.json`", f"– / {_warm(get('api/openapi.json'))}"
        for call in calls.reads():
            yield f"`{call}`", f"{_warm(partial(call.on, desk))} / {_warm(get(call.route))}"
        slow = threading.Thread(target=get("api/evaluate?symbols=SYM1,SYM2,SYM3,SYM4&model=garch"))
        slow.start()
        yield "`forecast SYM0`, beside a slow `evaluate`", f"– / {_warm(get('api/forecast?symbols=SYM0'))}"
        slow.join()
        for call in calls.others(case.transactions):
            yield f"`{' '.join(call.name.split('_'))}`", milliseconds(seconds(partial(call.on, desk)))


def _warm(call: Callable[[], object]) -> str:
    call()
    return milliseconds(timing.median(partial(seconds, call), 15, patience=0.3))


@contextmanager
def _server(case: Case) -> Iterator[str]:
    """Runs `stocktui web`, and gives its address."""
    command, env = [*STOCKTUI, "web", "--port", "0"], os.environ | case.env
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def _getter(address: str, route: str) -> Callable[[], None]:
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)

    def get() -> None:
        connection.request("GET", parts.path + route)
        answer = connection.getresponse()
        if not (body := answer.read()) or answer.status != 200:
            sys.exit(f"{route} answered {answer.status}: {body[:500]!r}")

    return get
