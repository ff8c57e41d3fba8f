"""What the engine asks of a service that has prices."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple, Protocol

from stocktui.engine.market.quote import Quote
from stocktui.errors import StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.market.bars import Bars

SETTLING = timedelta(minutes=25)
"""How long after the bell a delayed feed or a closing auction can still change the day's bar."""


class NotListed(StocktuiError):
    """The source answered, and has nothing for the symbol."""


class FetchedBars(NamedTuple):
    """A source's answer to a request for bars."""

    bars: "Bars"  # Not yet cleaned.
    splits: list[tuple[date, float]]
    has_hours: bool  # The source said when the session ends, which tells whether the last bar is finished.
    quote: Quote | None  # The price now, without a previous close. It settles the unit of the bars.


class PriceSource(Protocol):
    """A service with quotes and bars. A request that gets no sound answer raises SourceError."""

    name: str  # Stored with what it sends, and shown to the user.
    batch: int  # The most symbols in one call of `quotes`.

    @property
    def paused(self) -> bool:
        """Whether the service is being left alone after a failure."""

    def quotes(self, symbols: Sequence[str]) -> list[Quote]:
        """The quotes of those symbols that the service knows."""

    def bars(self, symbol: str, interval: str, since: date | None, timezone: str | None) -> FetchedBars:
        """The bars from a day on, or all of them. The exchange's `timezone`, if known, can save a request."""
