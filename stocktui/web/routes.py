"""The JSON API: a GET route for each use case that is declared read-only."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from aiohttp import web

from stocktui.api import arguments, signatures
from stocktui.api.desk import Desk
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.errors import Cancelled, StocktuiError, UsageError
from stocktui.web import openapi

_AT_ONCE = 32  # Requests, each with a thread, so that a slow one holds up no other.
_HEADER_LENGTH = 3_000
log = logging.getLogger(__name__)


class JsonApi:
    """Answers `api/NAME?parameter=value` with the rows of the use case of that name."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._use_cases = signatures.read_only(Desk(session))
        self._threads = ThreadPoolExecutor(_AT_ONCE, "api")
        self._running = 0

    async def describe(self, _request: web.Request) -> web.Response:
        return web.json_response(openapi.document(self._use_cases))

    async def answer(self, request: web.Request) -> web.Response:
        if (use_case := self._use_cases.get(request.match_info["name"])) is None:
            return _error(404, f"there is no such route; there are: {', '.join(self._use_cases)}")
        if self._running == _AT_ONCE:
            return _error(503, f"{_AT_ONCE} requests are running already")
        query = {name: request.query.getall(name) for name in request.query}
        self._running += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._threads, self._call, use_case, query
            )
        finally:
            self._running -= 1

    def _call(self, use_case: Callable[..., Rows[Any]], query: Mapping[str, list[str]]) -> web.Response:
        try:
            self._follow_settings()
            positional, keywords = _arguments(use_case, query)
            rows = use_case(*positional, **keywords)
            arguments.check_size(self._session, len(rows))
        except UsageError as error:
            return _error(400, str(error))
        except StocktuiError as error:
            return _error(404 if type(error) is StocktuiError else 503, str(error))
        except Cancelled:
            return _error(503, "the server is stopping")
        except Exception as error:
            log.exception("a request failed")
            return _error(500, f"a fault in stocktui itself ({type(error).__name__}): see its log")
        failures = [str(failure) for failure in rows.failures]
        if failures and not rows:
            return _error(404, "; ".join(failures[:20]), rows.notes)
        headers = {"Stocktui-Failures": _header(failures), "Stocktui-Notes": _header(rows.notes)}
        return web.Response(
            body=msgspec.json.encode(list(rows)), content_type="application/json", headers=headers
        )

    def _follow_settings(self) -> None:
        if self._session.settings_edited():
            try:
                self._session.settings = self._session.read_settings()
            except UsageError as error:
                log.warning("the settings were kept as they were: %s", error)


def _arguments(
    use_case: Callable[..., Any], query: Mapping[str, list[str]]
) -> tuple[list[Any], dict[str, Any]]:
    """A query's texts as the use case's positional and keyword arguments."""
    offered = openapi.offered(use_case)
    if unknown := sorted(query.keys() - offered.keys()):
        raise UsageError(
            f"`{unknown[0][:40]}` is no parameter here; there are: {', '.join(offered) or 'none'}"
        )
    positional: list[Any] = []
    keywords = {}
    for name, parameter in offered.items():
        if name in query:
            values = _values(name, parameter, query[name])
            if parameter.declared.kind is parameter.declared.KEYWORD_ONLY:
                keywords[name] = values if parameter.many else values[0]
            else:
                positional += values
        elif parameter.required:
            raise UsageError(f"`{name}` is needed")
    return positional, keywords


def _values(name: str, parameter: signatures.Parameter, texts: list[str]) -> list[Any]:
    if not parameter.many and len(texts) > 1:
        raise UsageError(f"`{name}` takes one value")
    # A plus sign that is not escaped arrives as a space, and a stop of +5% is not one of 5%.
    texts = [re.sub(r"^ (?=[\d.]+%$)", "+", text) for text in texts]
    try:
        words = arguments.words(texts) if openapi.takes_commas(parameter) else texts
        return [msgspec.convert(word, parameter.type, strict=False) for word in words]
    except msgspec.ValidationError:
        raise UsageError(f"`{name}` takes {openapi.in_words(parameter)}") from None


def _error(status: int, message: str, notes: list[str] | None = None) -> web.Response:
    named = re.search(r"`([^`]*)`", message) if status == 400 else None
    body = openapi.Problem(message, named and named[1], notes or [])
    return web.Response(status=status, body=msgspec.json.encode(body), content_type="application/json")


def _header(messages: list[str]) -> str:
    """As many messages as fit in a header, as a JSON list in ASCII."""
    kept: list[str] = []
    room = _HEADER_LENGTH
    for message in messages:
        if (room := room - len(json.dumps(message))) < 0:
            return json.dumps([*kept, f"and {len(messages) - len(kept):,} more"])
        kept.append(message)
    return json.dumps(kept)
