"""What the store knows of each symbol at a glance. It needs no numpy, so the first paint can use it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from stocktui.engine.forecast import store as forecasts
from stocktui.engine.forecast.result import ForecastSummary
from stocktui.engine.market import store as quotes
from stocktui.engine.market.continuity import as_split
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.news import store as headlines
from stocktui.engine.news.headline import Headline, Mood, Social
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context

_SIGMAS_IN_80 = 2.563  # The width of a normal distribution's central 80%.


@dataclass(frozen=True)
class SymbolSnapshot:
    symbol: str
    quote: Quote | None
    recent: Sequence[float]  # Daily closes.
    bars_fetched: datetime | None
    forecast: ForecastSummary | None
    mood: Mood | None
    unknown: bool  # Yahoo does not list it.

    @property
    def name(self) -> str:
        return (self.quote and self.quote.name) or ""

    @property
    def near_stored_closes(self) -> bool:
        """Whether the quote is near the last stored closes."""
        prices = (self.quote.price, self.quote.previous_close or self.quote.price) if self.quote else ()
        return all(
            any(math.isclose(price, close, rel_tol=0.15) for close in self.recent[-3:]) for price in prices
        )

    @property
    def split_consistent(self) -> bool:
        """Whether the quote and the stored bars are in the same shares.

        A price far from the bars is a split or a crash, and only bars fetched since can tell which.
        """
        quote = self.quote
        if quote is None or self.bars_fetched is None:
            return False
        base = quote.previous_close or quote.price
        return self.near_stored_closes or (
            self.bars_fetched >= quote.time + timedelta(minutes=quote.delay)
            and not any(as_split(close / base) for close in self.recent[-3:] if close)
        )

    @property
    def current_forecast(self) -> ForecastSummary | None:
        """The forecast for the session that is running or is next. One whose day has passed is of no use."""
        if (
            self.forecast
            and self.quote
            and (self.forecast.next.target < self.quote.day or not self.split_consistent)
        ):
            return None
        return self.forecast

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
        """Per cent since the close that the day's range was forecast from."""
        return self.quote.percent_from(self.quote.previous_close) if self.quote else None

    @property
    def unusual(self) -> float | None:
        """The day's move, in standard deviations of its forecast."""
        change, expected_range = self.move, self.expected_range
        if change is None or expected_range is None or expected_range[0] >= expected_range[1]:
            return None
        return change * _SIGMAS_IN_80 / (expected_range[1] - expected_range[0])

    @property
    def outside_range(self) -> bool:
        change, expected_range = self.move, self.expected_range
        return (
            change is not None
            and expected_range is not None
            and not expected_range[0] <= change <= expected_range[1]
        )


class Snapshots:
    def __init__(self, context: Context, quotes: Quotes) -> None:
        self._context = context
        self._quotes = quotes

    def of(self, symbols: Sequence[str]) -> list[SymbolSnapshot]:
        db = self._context.db
        known, outlines = self._quotes.stored(symbols), quotes.outlines(db, symbols)
        summaries, moods = forecasts.summaries(db), self.moods(symbols)
        return [
            SymbolSnapshot(
                symbol,
                known.get(symbol),
                outlines[symbol].recent if symbol in outlines else (),
                outlines[symbol].updated if symbol in outlines else None,
                summaries.get(symbol),
                moods.get(symbol),
                self._quotes.unknown(symbol),
            )
            for symbol in symbols
        ]

    def moods(self, symbols: Sequence[str]) -> dict[str, Mood]:
        return headlines.moods(self._context.db, symbols, int(self._context.now().timestamp()) - 86_400)

    def headlines(self, symbol: str, limit: int) -> list[Headline]:
        """As last judged."""
        return headlines.latest(self._context.db, [symbol], limit, relevant_only=True)

    def news_seen(self) -> datetime:
        """When the user last looked at the news."""
        return memos.get(self._context.db, "news seen", datetime) or self._context.now()

    def mark_news_seen(self) -> None:
        memos.put(self._context.db, "news seen", self._context.now())

    def posts(self, symbol: str) -> list[Headline]:
        """Social posts in the shape of headlines."""
        social = self.social(symbol)
        return [
            Headline(-n, symbol, p.time, True, p.time, p.text, p.origin, None, True, p.label, p.score)
            for n, p in enumerate(social.posts if social else ())
        ]

    def social(self, symbol: str) -> Social | None:
        stocktwits = self._context.settings.news.stocktwits
        return memos.get(self._context.db, f"social:{symbol}", Social) if stocktwits else None
