"""The HTTP session under yfinance, which by itself repeats failed requests and logs in again and again."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from curl_cffi.requests import Response, exceptions

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.budget import Budget
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.failures import FIRST_PAUSE, StatusError
from stocktui.engine.runtime.http import HttpSession

COOKIE_HOST = "fc.yahoo.com"
_COOKIE_ADDRESS = f"https://{COOKIE_HOST}"
_LOGIN = re.compile(r"https://(fc|guce|consent)\.yahoo\.com|.*/getcrumb")
_LOGIN_AGAIN = timedelta(minutes=10)  # After a step of it has failed.
_LOGIN_TIMEOUT = 2.0  # Seconds. Every other request waits while a blocked host hangs.


class YahooSession(HttpSession):
    """Counts every request, seldom asks for the cookie and the crumb, and raises on an error status.

    yfinance sees only a refusal, which a new crumb can cure.
    """

    def __init__(self, context: Context, budget: Budget) -> None:
        super().__init__(context, limits.RESPONSE_BYTES)
        self._budget = budget
        self._failed_logins: dict[str, tuple[datetime, Any]] = {}  # Each step's answer, or its exception.

    @property
    def cookie_host_failed(self) -> bool:
        """Whether the host that sets the cookie is out of reach or sets none, as behind an ad blocker."""
        return _COOKIE_ADDRESS in self._failed_logins

    def forget_login(self) -> None:
        self._failed_logins.clear()

    def request(self, method: Any, url: str, *args: Any, **kwargs: Any) -> Any:
        if _LOGIN.match(url):
            return self._login_step(method, url, *args, **kwargs)
        self._budget.spend()
        try:
            response = super().request(method, url, *args, **kwargs)
        except exceptions.RequestException:
            self.forget_login()  # The network is down, so a failure to log in says nothing of that host.
            raise
        self.latest.body = response.content
        if response.status_code >= 400 and response.status_code not in (401, 403):
            if response.status_code == 429:
                self.forget_login()
            raise StatusError(response.status_code)
        return response

    def _login_step(self, method: Any, url: str, *args: Any, **kwargs: Any) -> Any:
        if url == _COOKIE_ADDRESS and self._has_cookie():
            return Response()
        failed, outcome = self._failed_logins.get(url, (None, None))
        passing = getattr(outcome, "status_code", 0) >= 500  # Part of an outage, which may be over.
        if self._context.age(failed) >= (timedelta(seconds=FIRST_PAUSE) if passing else _LOGIN_AGAIN):
            self._failed_logins.pop(url, None)
            self._budget.spend()
            patience = min(_LOGIN_TIMEOUT, self._context.settings.network.timeout)
            try:
                outcome = super().request(method, url, *args, **kwargs | {"patience": patience})
                if self._has_cookie() and (url == _COOKIE_ADDRESS or outcome.status_code < 400):
                    return outcome
            except exceptions.RequestException as error:
                outcome = error
            self._failed_logins[url] = self._context.now(), outcome
        if isinstance(outcome, Exception):
            raise outcome.with_traceback(None)
        return outcome

    def _has_cookie(self) -> bool:
        return any(cookie.name == "A3" for cookie in self.cookies.jar)


def guard_caches(yf: Any) -> None:
    """Keeps yfinance's own files from failing a request, when they are damaged or cannot be written."""
    with suppress(AttributeError):  # None of this is public.
        # It would also spend a request on each exchange's zone, which it needs only to read `start`.
        zones = yf.cache.get_tz_cache()
        zones.lookup, zones.store = (lambda _symbol: "UTC"), (lambda _symbol, _zone: None)
    with suppress(AttributeError):
        cookies = yf.cache.get_cookie_cache()

        def lookup(key: str) -> Any:
            with suppress(Exception):  # It saves whatever cookie it is given, and then needs an `A3`.
                found = type(cookies).lookup(cookies, key)
                if next(iter(found["cookie"].values()))["/"]["A3"].expires:
                    return found
            return None

        def store(key: str, cookie: Any) -> None:
            with suppress(Exception):
                type(cookies).store(cookies, key, cookie)

        cookies.lookup, cookies.store = lookup, store
