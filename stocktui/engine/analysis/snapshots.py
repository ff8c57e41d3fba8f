"""What the store knows of each symbol at a glance. It needs no numpy, so the first paint can use it."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

import msgspec

from stocktui.engine.forecast import store as forecast_store
from stocktui.engine.forecast.from_price import next_step
from stocktui.engine.forecast.result import ForecastSummary, Step
from stocktui.engine.market import split_events
from stocktui.engine.market.continuity import may_be_split, split_between
from stocktui.engine.market.outline import SeriesOutline, outlines
from stocktui.engine.market.quote import CBOE, FILE, Quote, Trade
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.news import store as news_store
from stocktui.engine.news.headline import Mood
from stocktui.engine.runtime.context import Context
from stocktui.errors import StocktuiError

_SIGMAS_IN_80 = 2.563  # The width of a normal distribution's central 80%.


class SymbolSnapshot(msgspec.Struct, frozen=True, dict=True):
    """A symbol's quote, last closes, next-day forecast and news mood, as stored at one moment."""

    symbol: str
    taken: datetime
    quote: Quote | None
    series: SeriesOutline | None
    forecast: ForecastSummary | None
    mood: Mood | None
    unknown: bool  # The source has answered that it does not list the symbol.
    suspected_split: bool
    values: dict[str, float] = {}  # Of the expressions that were asked for, by their text, unless missing.

    @property
    def recent(self) -> Sequence[float]:
        """The last daily closes."""
        return self.series.recent if self.series else ()

    @property
    def name(self) -> str:
        return (self.quote and self.quote.name) or ""

    @property
    def trading(self) -> bool:
        """Whether its regular session is running."""
        return self.quote is not None and self.quote.state == "open"

    @property
    def near_stored_closes(self) -> bool:
        """Whether the quote is within 15% of the last stored closes."""
        prices = (self.quote.price, self.quote.previous_close or self.quote.price) if self.quote else ()
        return all(
            any(math.isclose(price, close, rel_tol=0.15) for close in self.recent[-3:]) for price in prices
        )

    @cached_property
    def split_consistent(self) -> bool:
        """Whether the quote and the stored bars are in the same shares.

        A price far from the bars is a split or a crash, and only bars fetched since can tell which.
        """
        quote, series = self.quote, self.series
        if quote is None or series is None or quote.doubted or self.suspected_split:
            return False
        if quote.source == FILE:
            return True
        before = series.recent[-2:-1] if series.last_day == quote.day else []
        if any(split_between(close, quote.previous_close) for close in before):
            return False
        base = quote.previous_close or quote.price
        if quote.source == CBOE:  # No second source lists splits, so a move that may be one has to wait.
            in_step = any(math.isclose(base, close, rel_tol=0.15) for close in self.recent[-2:])
            return in_step and not may_be_split(base / quote.price)
        if self.near_stored_closes:
            return True
        fetched_since = series.updated >= quote.time + timedelta(minutes=quote.delay)
        return fetched_since and not any(split_between(close, base) for close in self.recent[-3:])

    @property
    def current_forecast(self) -> ForecastSummary | None:
        """The forecast at the last close, unless the session that it is for has passed."""
        forecast, quote = self.forecast, self.quote
        if forecast and quote and (forecast.next.target < quote.day or not self.split_consistent):
            return None
        return forecast

    @cached_property
    def trade(self) -> Trade | None:
        """The latest price, pre- and post-market too. None if it may be in other shares than the bars."""
        quote = self.quote
        if quote is None or quote.source == FILE or quote.price <= 0 or quote.doubted or self.suspected_split:
            return None
        # A crash need not wait for new bars, if it starts from a stored close and is not the size of a split.
        base = quote.previous_close or math.nan
        in_step = any(math.isclose(base, close, rel_tol=0.01) for close in self.recent[-2:])
        if self.series and not (self.split_consistent or (in_step and not may_be_split(base / quote.price))):
            return None
        extended = quote.extended_trade
        if extended and 0.1 < (ratio := extended.price / quote.price) < 10 and not may_be_split(ratio):
            return extended
        return quote.regular_trade

    @cached_property
    def next_range(self) -> Step | None:
        """The range for the next close, from the latest price."""
        forecast, trade = self.forecast, self.trade
        if forecast and forecast.periods and trade:
            return next_step(forecast, trade)
        return self.current_forecast.next if self.current_forecast else None

    @property
    def live_price(self) -> float | None:
        """The price that `next_range` starts from, if that is later than the forecast's close."""
        step, forecast = self.next_range, self.forecast
        return self.trade.price if step and forecast and step is not forecast.next and self.trade else None

    @property
    def expected_range(self) -> tuple[float, float] | None:
        """The 80% range that was forecast for the quote's own day, as per cent changes."""
        quote = self.quote
        if not (quote and quote.previous_close and self.forecast and self.split_consistent):
            return None
        if (step := self.forecast.on(quote.day)) is None:
            return None
        low, high = step.range(80)
        return 100 * (low / quote.previous_close - 1), 100 * (high / quote.previous_close - 1)

    @property
    def move(self) -> float | None:
        """The change, in per cent, since the close that the day's range was forecast from."""
        return self.quote.percent_from(self.quote.previous_close) if self.quote else None

    @property
    def move_in_sigmas(self) -> float | None:
        """The day's move, in standard deviations of its forecast."""
        change, expected = self.move, self.expected_range
        if change is None or expected is None or expected[0] >= expected[1]:
            return None
        return change * _SIGMAS_IN_80 / (expected[1] - expected[0])

    @property
    def outside_range(self) -> bool:
        """Whether the day's move has left the 80% range that was forecast for it."""
        change, expected = self.move, self.expected_range
        return change is not None and expected is not None and not expected[0] <= change <= expected[1]


class Snapshots:
    """Reads the snapshots of many symbols in a few queries."""

    def __init__(self, context: Context, quotes: Quotes) -> None:
        self._context = context
        self._quotes = quotes

    def trade(self, symbol: str) -> Trade | None:
        """A symbol's latest price, if it has a quote. Raises if that cannot be relied on."""
        (snapshot,) = self.of([symbol])
        if snapshot.trade is None and snapshot.quote and snapshot.quote.source != FILE:
            raise StocktuiError(
                f"{symbol}: its quote of {snapshot.quote.price:g} is in doubt, or may follow a split"
            )
        return snapshot.trade

    def of(self, symbols: Sequence[str]) -> list[SymbolSnapshot]:
        db, now = self._context.db, self._context.now()
        series, suspected = outlines(db, symbols), split_events.suspected(db, symbols)
        known = self._quotes.stored(symbols, series)
        summaries = forecast_store.summaries(db, symbols)
        moods = news_store.moods(db, symbols, now)
        return [
            SymbolSnapshot(
                symbol,
                now,
                known.get(symbol),
                series.get(symbol),
                summaries.get(symbol),
                moods.get(symbol),
                self._quotes.unknown(symbol),
                symbol in suspected,
            )
            for symbol in symbols
        ]
