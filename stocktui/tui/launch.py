"""Opening the app, and leaving it at once."""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NoReturn

from stocktui import config
from stocktui.api import lists
from stocktui.api.session import Mode, Session
from stocktui.errors import UsageError
from stocktui.tui import pages
from stocktui.tui.app import Stocktui
from stocktui.tui.tuning import tune
from stocktui.tui.watchdog import start_watchdog

_WORKERS = 32  # More than can be busy at once, so that none waits for a thread.
_GRACE = 0.3  # Seconds for a write that is under way.


def build(mode: Mode, symbols: Sequence[str] = (), list_name: str | None = None) -> Stocktui:
    """The app, on the list of that name if one is given, with `symbols` added to it."""
    session = Session(mode)
    pages.keymap(session.settings.keys, session.home.config)
    config.write_template(session.home.config)
    if list_name is not None:
        lists.ListsApi(session).lists_use(list_name)
    if symbols:
        lists.add_symbols(session, lists.current_list(session).name, symbols)
    app = Stocktui(session)
    app.state.symbol = symbols[0] if symbols else app.state.symbol
    return app


def launch(mode: Mode, symbols: Sequence[str], list_name: str | None = None) -> NoReturn:
    if not sys.stderr.isatty() and "TEXTUAL_DRIVER" not in os.environ:
        raise UsageError("the app needs a terminal; for a script, see the commands in --help")
    loop, workers = asyncio.new_event_loop(), ThreadPoolExecutor(_WORKERS)
    tune(loop)
    app = build(mode, symbols, list_name)
    loop.set_default_executor(workers)
    start_watchdog(partial(loop.call_soon_threadsafe, app.exit), app.state.close)
    app.run(loop=loop)
    # Python would wait for every worker. None holds anything that the store has not committed or can lose.
    finishing = threading.Thread(target=workers.shutdown, daemon=True)
    finishing.start()
    finishing.join(_GRACE)
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(app.return_code or 0)
