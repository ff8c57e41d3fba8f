"""What the engine asks of a service that has prices. A request with no sound answer raises SourceError."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple, Protocol

from stocktui.engine.market.quote import Quote
from stocktui.errors import StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.market.bars import Bars

SETTLING = timedelta(minutes=25)
"""How long after the bell a delayed feed or a closing auction can still change the day's bar."""


class NotListed(StocktuiError):
    """The source answered, and has nothing for the symbol."""


class TradingHours(NamedTuple):
    """A listing's latest regular session, in its exchange's own time zone."""

    start: datetime
    end: datetime


class FetchedBars(NamedTuple):
    """A source's answer to a request for bars."""

    bars: "Bars"  # Not yet cleaned.
    splits: list[tuple[date, float]]
    hours: TradingHours | None  # They tell whether the last bar is finished, and which calendar fits.
    quote: Quote | None  # The price now, without a previous close. It settles the unit of the bars.
    dividend_units: Mapping[date, str]  # The currency of each dividend that names one.


class QuoteSource(Protocol):
    """A service that has latest prices."""

    name: str  # Stored with what it sends, and shown to the user.

    def quotes(self, symbols: Sequence[str]) -> dict[str, Quote | None]:
        """The quotes of as many of the first symbols as one request takes. None for one that is not known."""


class BarSource(Protocol):
    """A service that has price histories."""

    name: str

    def bars(self, symbol: str, interval: str, since: date | None) -> FetchedBars:
        """The bars from a day on, or all of them."""
