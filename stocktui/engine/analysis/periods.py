"""Periods that are counted back by the calendar."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Literal

Period = Literal["1M", "3M", "6M", "1Y", "3Y", "5Y", "MAX"]
PortfolioPeriod = Literal["1W", "1M", "3M", "6M", "YTD", "1Y", "3Y", "5Y", "MAX"]
_MONTHS = {"1M": 1, "3M": 3, "6M": 6, "1Y": 12, "3Y": 36, "5Y": 60}


def first_day(period: str, last: date) -> date | None:
    """The day from whose close a period runs, or None for MAX. In a shorter month, that is its last."""
    if period == "MAX":
        return None
    if period == "1W":
        return last - timedelta(weeks=1)
    if period == "YTD":
        return date(last.year, 1, 1) - timedelta(days=1)
    year, month = divmod(12 * last.year + last.month - 1 - _MONTHS[period], 12)
    return date(year, month + 1, min(last.day, monthrange(year, month + 1)[1]))
