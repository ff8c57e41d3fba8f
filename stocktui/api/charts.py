"""The series behind the charts of the Watch and News screens, from the store alone."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stocktui.api.session import Session
from stocktui.config import Study
from stocktui.engine.analysis import charts
from stocktui.engine.analysis.charts import PriceSeries, RebasedSeries, SentimentSeries
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.features.exogenous import daily_sentiment
from stocktui.errors import StocktuiError


def price_chart(
    session: Session,
    snapshot: SymbolSnapshot,
    interval: str,
    span: int | None,
    studies: Collection[Study],
    compared: Sequence[str] = (),
) -> PriceSeries | RebasedSeries | None:
    """A symbol's bars up to its quote or, beside others that have bars, all rebased. None without bars."""
    engine, symbol, quote = session.engine, snapshot.symbol, snapshot.quote
    timezone = quote.timezone if quote else "UTC"
    if not (bars := engine.prices.stored(symbol, interval)):
        return None
    bars = charts.up_to_now(bars, snapshot)
    others = engine.snapshots.of([other for other in compared if other != symbol])
    if beside := [
        charts.up_to_now(own, each) for each in others if (own := engine.prices.stored(each.symbol, interval))
    ]:
        return charts.rebased([bars, *beside], span, timezone)
    series = replace(
        charts.price_series(bars, span, studies, timezone), decimals=quote.decimals if quote else None
    )
    if symbol in engine.holdings.contents().spans:
        profits = engine.holdings.profits()
        series = replace(series, cost=profits.average_cost(symbol), fills=profits.fills(symbol))
    if interval == "1d":
        earnings = engine.earnings_dates.stored(symbol, engine.prices.calendars.of(bars))
        series = replace(series, earnings=earnings)
        with suppress(StocktuiError):  # The line beneath the chart has the reason.
            forecast = engine.forecasts.latest(symbol)
            if forecast.as_of == bars.finished().when(-1):
                series = replace(series, forecast=forecast)
    return series


def sentiment_chart(session: Session, snapshot: SymbolSnapshot, count: int) -> SentimentSeries:
    """A symbol's last daily bars up to its quote, with the sentiment and the number of their headlines."""
    engine = session.engine
    if not (bars := engine.prices.stored(snapshot.symbol)):
        raise StocktuiError(f"No bars of {snapshot.symbol} are stored yet.")
    bars = charts.up_to_now(bars[-count:], snapshot)
    ends = engine.prices.calendars.of(bars).ends(bars)
    scores, counts = daily_sentiment(
        *engine.archive.scores_so_far(snapshot.symbol, int(ends[0].astype(np.int64))), ends
    )
    live = bars.unfinished and charts.live_price(snapshot) is not None
    return SentimentSeries(bars, np.where(counts > 0, scores, np.nan), counts, live)
