"""Calling yfinance, which by default hides errors and caches failures."""

import json
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.runtime.budget import Budget
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.failures import RateLimited, StatusError, status_failure
from stocktui.errors import SourceError

if TYPE_CHECKING:
    from stocktui.engine.market.sources.yahoo_session import YahooSession

T = TypeVar("T")
Request = Callable[[Any, "YahooSession"], T]
"""Takes the yfinance module, and the session to pass to it."""


class YahooClient:
    """Loads yfinance when first needed, and turns what it raises or hides into SourceErrors."""

    def __init__(self, context: Context, budget: Budget) -> None:
        self.session: YahooSession | None = None
        self._context = context
        self._budget = budget
        self._lock = threading.Lock()

    def run(self, request: Request[T]) -> T:
        import yfinance as yf
        from curl_cffi.requests import exceptions

        from stocktui.engine.runtime.http import transport_failure

        session = self._connect(yf)
        session.latest.status = 200
        try:
            result = request(yf, session)
        except yf.exceptions.YFRateLimitError as error:
            raise RateLimited from error
        except Exception as error:
            status = error.status if isinstance(error, StatusError) else session.latest.status
            if isinstance(error, NotListed) and status in (200, 400, 404, 422):
                raise
            if isinstance(error, json.JSONDecodeError | yf.exceptions.YFDataException) and status < 400:
                raise SourceError("the answer was not market data") from error
            if isinstance(error, exceptions.RequestException) and error.code:
                raise transport_failure(error) from error
            if status >= 400:
                raise status_failure(status) from error
            raise
        finally:
            with suppress(AttributeError):  # Not public, so it may be renamed.
                yf.data.YfData.cache_get.cache_clear()
        # yfinance gives some failures back as an empty answer.
        if session.latest.status >= 400 and session.latest.status != 404:
            raise status_failure(session.latest.status)
        return result

    def _connect(self, yf: Any) -> "YahooSession":
        from stocktui.engine.market.sources.yahoo_session import YahooSession, guard_caches

        with self._lock:
            if self.session is None:
                yf.config.debug.hide_exceptions = False
                # Their complaints become our errors. yfinance calls any empty answer a delisting.
                for library in ("yfinance", "bs4"):
                    logging.getLogger(library).setLevel(logging.CRITICAL)
                folder = self._context.home.cache / "yfinance"
                with suppress(OSError):  # It holds the cookie. On a read-only disk yfinance does without.
                    folder.mkdir(parents=True, exist_ok=True)
                    folder.chmod(0o700)
                yf.set_tz_cache_location(str(folder))
                guard_caches(yf)
                self.session = YahooSession(self._context, self._budget)
            return self.session
