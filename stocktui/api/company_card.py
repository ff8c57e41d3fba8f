"""All that a company's card shows, from the store alone."""

from dataclasses import dataclass
from datetime import datetime

from stocktui.api import charts, forecasts
from stocktui.api.company import CompanyRow
from stocktui.api.session import Session
from stocktui.engine.analysis.charts import PriceSeries
from stocktui.engine.forecast.result import Forecast, HitRate
from stocktui.engine.market.quote import Quote
from stocktui.errors import StocktuiError


@dataclass(frozen=True)
class CompanyCard:
    """A company's row, with its chart and its range."""

    row: CompanyRow
    quote: Quote
    now: datetime
    series: PriceSeries | None
    forecast: Forecast | str  # Or why there is none.
    held: HitRate | None


def company_card(session: Session, row: CompanyRow, interval: str, span: int | None) -> CompanyCard:
    (snapshot,) = session.engine.snapshots.of([row.symbol])
    if snapshot.quote is None:
        raise StocktuiError(session.engine.quotes.why_missing(row.symbol))
    series = charts.price_chart(session, snapshot, interval, span, ())
    assert series is None or isinstance(series, PriceSeries)
    forecast: Forecast | str
    try:
        forecast = forecasts.latest_forecast(session, row.symbol)
        held = forecasts.recent_hit_rate(session, forecast)
    except StocktuiError as error:
        forecast, held = str(error).removeprefix(f"{row.symbol}: "), None
    return CompanyCard(row, snapshot.quote, session.now(), series, forecast, held)
