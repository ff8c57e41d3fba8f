"""What the two services that stand in for Yahoo have in common."""

import re
from typing import TypeVar

import msgspec

from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.upstream import Upstream
from stocktui.errors import SourceError

T = TypeVar("T")


class SecondSource:
    """A service with US shares and exchange-traded funds only, which `network.second_source` switches."""

    name: str

    def __init__(self, context: Context, upstream: Upstream) -> None:
        self.service = upstream.service(self.name, "second source", pace=2)
        self._context = context

    def covers(self, symbol: str, known: Quote | None) -> bool:
        """Whether to ask about a symbol, by its spelling and by any quote that is `known` of it."""
        fits = known is None or (known.kind in (None, "EQUITY", "ETF") and known.currency in (None, "USD"))
        spelled = re.fullmatch(r"[A-Z]{1,5}(-[A-Z])?", symbol) is not None
        return self._context.settings.network.second_source and fits and spelled


def decode(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind, strict=False)
    except ValueError as error:
        raise SourceError("the answer was not market data") from error
