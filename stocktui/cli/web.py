import asyncio
from importlib.util import find_spec

from stocktui.cli.common import Where, say
from stocktui.errors import StocktuiError, UsageError


def web(*, port: int = 8765, where: Where = Where()) -> None:
    """Serve the app to a browser on this machine, or through an SSH tunnel. Prints the address to open.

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

    asyncio.run(serve(port, where.mode, _announce))


def _announce(address: str) -> None:
    print(address, flush=True)
    say("Keep this address to yourself: it opens the app as you. Ctrl+C stops the server.")
