"""The routes, and the life of the server."""

import asyncio
import contextlib
import errno
import os
import secrets
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from string import Template

import textual_serve
from aiohttp import WSCloseCode, web
from aiohttp.log import server_logger
from textual_serve.server import to_int

from stocktui.api.session import Session
from stocktui.errors import StocktuiError
from stocktui.web import guard
from stocktui.web.routes import JsonApi
from stocktui.web.tab import Tab

_HOST = "127.0.0.1"
_OURS, _THEIRS = Path(__file__).parent, Path(textual_serve.__file__).parent / "static"
_FILES = {
    "page.js": _OURS / "page.js",
    "textual.js": _THEIRS / "js" / "textual.js",
    "xterm.css": _THEIRS / "css" / "xterm.css",
    "mono.ttf": _THEIRS / "fonts" / "RobotoMono-VariableFont_wght.ttf",
}
_HEARTBEAT = 15  # Seconds between pings, which find a tab whose tunnel has dropped.


async def serve(port: int, session: Session, announce: Callable[[str], None]) -> None:
    """Serves until a signal to stop. `announce` gets the address, once it can be opened."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    listener, token = _listen(port), session.settings.web.token or secrets.token_urlsafe(24)
    server_logger.addFilter(guard.quotes_no_request)
    runner = web.AppRunner(_site(token, session), access_log=None, shutdown_timeout=5)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    announce(f"http://{_HOST}:{listener.getsockname()[1]}/{token}/")
    # textual-serve prints an app's errors to stdout, which is for the address alone.
    with contextlib.redirect_stdout(sys.stderr):
        await stop.wait()
        session.close()
        await runner.cleanup()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
        raise StocktuiError(
            f"cannot listen on port {port}: {cause}; choose another with --port (0 picks a free one)"
        ) from None


def _site(token: str, session: Session) -> web.Application:
    template = Template((_OURS / "page.html").read_text(encoding="utf-8"))
    sockets: set[web.WebSocketResponse] = set()

    async def page(request: web.Request) -> web.Response:
        html = template.substitute(socket=f"ws://{request.host}/{token}/ws")
        return web.Response(text=html, content_type="text/html")

    async def to_page(_request: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{token}/")  # The page names its files from there.

    async def file(request: web.Request) -> web.FileResponse:
        if path := _FILES.get(request.match_info["name"]):
            return web.FileResponse(path)
        raise web.HTTPNotFound

    async def tab(request: web.Request) -> web.WebSocketResponse:
        connection = web.WebSocketResponse(heartbeat=_HEARTBEAT, timeout=1)
        await connection.prepare(request)
        sockets.add(connection)
        try:
            size = request.query
            await Tab(connection, session.mode).attend(
                to_int(size.get("width", ""), 80), to_int(size.get("height", ""), 24)
            )
        finally:
            sockets.remove(connection)
        return connection

    async def close_tabs(_: web.Application) -> None:
        await asyncio.gather(*(each.close(code=WSCloseCode.GOING_AWAY, drain=False) for each in sockets))

    app, api = guard.guarded(token), JsonApi(session)
    # The token stays out of the routes, whose matching does not take constant time.
    app.add_routes(
        [
            web.get("/{token}", to_page),
            web.get("/{token}/", page),
            web.get("/{token}/ws", tab),
            web.get("/{token}/api/openapi.json", api.describe),
            web.get("/{token}/api/{name:.*}", api.answer),
            web.get("/{token}/{name}", file),
        ]
    )
    app.on_shutdown.append(close_tabs)
    return app
