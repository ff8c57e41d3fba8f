"""What the views of the Forecast screen share."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from stocktui.api.evaluation import TrackRecord
from stocktui.api.rows import Rows
from stocktui.engine.forecast.result import Forecast
from stocktui.engine.market.quote import Quote
from stocktui.tui.widgets.sheet import Sheet


class ForecastSubject(NamedTuple):
    """The selected symbol, as the screen last read it."""

    forecast: Forecast  # From the latest price.
    at_close: Forecast
    quote: Quote | None
    horizon: int  # Of the track record, and of the reasons for the range's width.
    track: TrackRecord | None  # None until it has been scored.


class ForecastView(Sheet):
    """One view of the Forecast screen. Keys of its own go in its BINDINGS, and work while it is in front."""

    tab: ClassVar[str]  # Its word in the heading, by which the action `show` brings it to the front.
    export_name: ClassVar[str]
    beside_fan: ClassVar[bool] = True  # On a wide screen. Otherwise it has the whole width.

    def __init__(self) -> None:
        super().__init__(self.tab)

    def present(self, subject: ForecastSubject) -> None:
        """Called as it comes into view, and then for each other symbol and each new quote."""
        raise NotImplementedError

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        """A call that reads the rows in view. It runs on a worker."""
        raise NotImplementedError

    def fail(self, cause: str) -> None:
        """Called in place of `present` when the symbol has no forecast."""
        self.show(cause)

    def step(self, by: int) -> bool:
        """Takes the keys for shorter and longer. False leaves them to the track record's horizon."""
        return False
