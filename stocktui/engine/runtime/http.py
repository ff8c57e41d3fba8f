"""The HTTP session under every source: the mirror, the timeout, the size limit and the names of failures."""

import os
import threading
from collections.abc import Collection
from typing import Any

from curl_cffi import requests
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from curl_cffi.requests import exceptions

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.failures import Outage, status_failure
from stocktui.errors import SourceError

_CURL = {"User-Agent": "curl/8.5.0"}


class HttpSession(requests.Session):  # type: ignore[type-arg]
    """A session that keeps to the timeout of the settings, and reads at most `most_bytes` of an answer."""

    def __init__(self, context: Context, most_bytes: int, as_browser: bool = True) -> None:
        super().__init__(impersonate="chrome" if as_browser else None, headers=None if as_browser else _CURL)
        self._context = context
        self._most_bytes = most_bytes
        # `status` is that of this thread's last answer, which yfinance keeps to itself.
        self.latest = threading.local()

    def request(self, method: Any, url: str, *args: Any, patience: float | None = None, **kwargs: Any) -> Any:
        """Sends a request with the timeout of the settings, or of `patience`, in place of a library's own."""
        if (mirror := os.environ.get("STOCKTUI_UPSTREAM")) and url.startswith("https://"):
            url = f"{mirror.rstrip('/')}/{url.removeprefix('https://')}"
        body, self.latest.status = bytearray(), 0

        def receive(chunk: bytes) -> int:
            body.extend(chunk)
            return len(chunk) if len(body) <= self._most_bytes else CURL_WRITEFUNC_ERROR

        kwargs |= {"timeout": patience or self._context.settings.network.timeout, "content_callback": receive}
        try:
            response = super().request(method, url, *args, **kwargs)
        except exceptions.RequestException:
            if len(body) > self._most_bytes:
                raise SourceError(f"an answer of over {self._most_bytes // limits.MB} MB") from None
            raise
        response.content = bytes(body)
        self.latest.status = response.status_code
        return response

    def fetch(self, url: str, absent: Collection[int] = ()) -> bytes | None:
        """The body of the answer. None if its status is one that means `absent`."""
        try:
            response = self.get(url)
        except exceptions.RequestException as error:
            raise transport_failure(error) from error
        if response.status_code in absent:
            return None
        if response.status_code >= 400:
            raise status_failure(response.status_code)
        return bytes(response.content)


def transport_failure(error: exceptions.RequestException) -> SourceError:
    if isinstance(error, exceptions.Timeout):
        return Outage("timed out")
    if isinstance(error, exceptions.IncompleteRead):
        return SourceError("the answer was cut off")
    if isinstance(error, exceptions.SSLError):
        return Outage("the secure connection failed")
    return Outage("no connection")
