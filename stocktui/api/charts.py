"""The series behind the charts of the Watch and News screens, from the store alone."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from stocktui.api.session import Session
from stocktui.config import Study
from stocktui.engine.analysis import charts
from stocktui.engine.analysis.charts import PriceSeries, RebasedSeries
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.features.history import History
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
    if quote and snapshot.trading and not quote.stale and snapshot.near_stored_closes:
        bars = bars.ending_at(quote.price)
    others = (engine.prices.stored(other, interval) for other in compared if other != symbol)
    if beside := list(filter(None, others)):
        return charts.rebased([bars, *beside], span, timezone)
    series = charts.price_series(bars, span, studies, timezone)
    if interval == "1d":
        earnings = engine.earnings_dates.stored(symbol, engine.prices.calendars.of(bars))
        series = replace(series, earnings=earnings)
        with suppress(StocktuiError):  # The line beneath the chart has the reason.
            forecast = engine.forecasts.latest(symbol)
            if forecast.as_of == bars.finished().when(-1):
                series = replace(series, forecast=forecast)
    return series


def sentiment_chart(session: Session, symbol: str, bars: int) -> History:
    """A symbol's last daily bars, with the sentiment and the number of each one's headlines."""
    if not (history := session.engine.histories.stored(symbol, exogenous=("sentiment",), last=bars)):
        raise StocktuiError(f"No bars of {symbol} are stored yet.")
    return history
