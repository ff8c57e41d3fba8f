"""Opening the app, and leaving it at once."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from stocktui import config
from stocktui.engine.engine import Engine
from stocktui.engine.market.symbols import parse
from stocktui.engine.runtime.context import Mode
from stocktui.errors import StocktuiError, UsageError
from stocktui.tui import keys
from stocktui.tui.app import Stocktui
from stocktui.tui.tuning import tune

_WORKERS = 32  # More than there are lanes, so that none waits for a thread while others wait on the network.
_GRACE = 0.3  # Seconds for a write that is under way.


def build(mode: Mode, symbols: Sequence[str] = ()) -> Stocktui:
    try:
        symbols = [parse(symbol) for symbol in symbols]
    except StocktuiError as error:
        raise UsageError(f"{error}, and no command: see --help") from None
    notes: list[str] = []
    engine = Engine.open(mode, note=notes.append)
    home = engine.context.home
    keys.check(engine.context.settings.keys, home.config)
    config.write_template(home.config)
    if symbols:
        engine.lists.add(engine.lists.current().name, symbols)
    app = Stocktui(engine, notes)
    app.state.symbol = symbols[0] if symbols else app.state.symbol
    return app


def _end_with_terminal(loop: asyncio.AbstractEventLoop, app: Stocktui) -> None:
    """Where no hang-up signal comes, as under nohup, Textual would read the dead terminal for ever."""
    if os.isatty(0):
        loop.call_later(1, _end_with_terminal, loop, app)
    else:
        app.state.engine.close()
        os._exit(128 + signal.SIGHUP)


def launch(mode: Mode, symbols: Sequence[str]) -> NoReturn:
    if not sys.stderr.isatty() and "TEXTUAL_DRIVER" not in os.environ:
        raise UsageError("the app needs a terminal; for a script, see the commands in --help")
    app = build(mode, symbols)
    loop, workers = asyncio.new_event_loop(), ThreadPoolExecutor(_WORKERS)
    tune(loop)
    loop.set_default_executor(workers)
    loop.add_signal_handler(signal.SIGTERM, app.exit)
    if sys.stdin.isatty():
        _end_with_terminal(loop, app)
    app.run(loop=loop)
    # Python would wait for every worker. None holds anything that the store has not committed or can lose.
    finishing = threading.Thread(target=workers.shutdown, daemon=True)
    finishing.start()
    finishing.join(_GRACE)
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(app.return_code or 0)
