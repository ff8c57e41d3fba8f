import asyncio
import gc
import sys
from importlib.util import find_spec

from stocktui.api.session import Session, mode_of
from stocktui.cli.common import say
from stocktui.cli.flags import ModeFlags
from stocktui.errors import StocktuiError, UsageError


def web(*, port: int = 8765, where: ModeFlags = ModeFlags()) -> None:
    """Serve the app to a browser, and a JSON API to scripts, on this machine or through an SSH tunnel.

    It prints the address to open. The API is described under it, at api/openapi.json.

    Parameters
    ----------
    port
        The port on 127.0.0.1. 0 picks a free one.
    """
    if not 0 <= port <= 65535:
        raise UsageError("--port must be from 0 to 65535")
    if not find_spec("textual_serve"):
        raise StocktuiError(
            'this needs the web extra: in your checkout of stocktui, run pip install ".[web]"'
        )
    from stocktui.web.server import serve

    gc.set_threshold(10_000)  # Unlike other commands, it runs long enough for garbage to pile up.
    sys.setswitchinterval(0.001)  # A request that is busy with numpy gives way to the others sooner.
    asyncio.run(serve(port, Session(mode_of(where.offline, where.demo), remote=True), _announce))


def _announce(address: str) -> None:
    print(address, flush=True)
    say("Keep this address to yourself: it opens the app as you. Ctrl+C stops the server.")
