"""Who may come in, and what the page may do.

The token is the first part of every path. A cookie would also be sent to other users' ports on this host.
"""

import logging
import re
import secrets

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

# Any port, since the near end of an SSH tunnel has its own.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; font-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; "  # The terminal writes its own style sheets.
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",  # A headline's site gets no hold on this tab.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guarded(token: str) -> web.Application:
    """An application that answers 403, on any route or none, unless a request is from its own page."""

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        offered = request.raw_path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(offered.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `stocktui web` printed this time.")
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            raise web.HTTPForbidden(text="Use 127.0.0.1 or localhost; from elsewhere, an SSH tunnel.")
        # A browser names the origin of every socket, and of no page that is simply opened.
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            raise web.HTTPForbidden(text="Another site may not use the app.")
        return await handler(request)

    async def confine(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    app = web.Application(middlewares=[admit])
    app.on_response_prepare.append(confine)
    return app


def quotes_no_request(record: logging.LogRecord) -> bool:
    """A log filter. aiohttp's complaint about a malformed request repeats it, token and all."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
