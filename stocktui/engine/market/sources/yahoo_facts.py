"""Company facts in Yahoo's answers. Any field can be absent, and a 0 stands for none."""

import math
from datetime import UTC, date, datetime
from typing import Any

from stocktui.engine.market.facts import AnalystTargets, CompanyProfile, KeyFigures
from stocktui.engine.market.quote import whole_currency
from stocktui.engine.runtime.text import plain

MODULES = (
    "assetProfile", "defaultKeyStatistics", "fundProfile", "calendarEvents", "financialData", "summaryDetail"
)  # fmt: skip
"""Of the quoteSummary route. Where two have a field, the later is believed."""
_SUMMARY_LENGTH = 4_000
_LATEST = 4e9  # Seconds since 1970.


def read_figures(row: dict[str, Any]) -> KeyFigures:
    """The figures in a row of the quote route.

    Its trailing dividend is never read: an ADR's is in the home currency, over a price in dollars.
    """
    pe, price = _positive(row, "trailingPE"), _positive(row, "regularMarketPrice")
    earned, parts = _positive(row, "epsTrailingTwelveMonths"), whole_currency(str(row.get("currency")))[1]
    if pe and price and earned and math.isclose(pe, price / earned, rel_tol=0.5):
        pe /= parts  # Some ratios are of a price in pence over earnings in pounds.
    return KeyFigures(
        market_cap=_positive(row, "marketCap"),
        assets=_positive(row, "netAssets"),
        dividend=_positive(row, "dividendRate"),
        dividend_yield=_positive(row, "dividendYield"),
        expense_ratio=_positive(row, "netExpenseRatio"),
        pe=pe,
        low_52w=_positive(row, "fiftyTwoWeekLow"),
        high_52w=_positive(row, "fiftyTwoWeekHigh"),
        dividend_date=_day(row, "dividendDate"),
    )


def read_profile(modules: dict[str, Any], now: datetime) -> CompanyProfile:
    """The result of the quoteSummary route, whose yields are fractions and not per cent."""
    fields = {name: value for each in MODULES for name, value in _fields(modules.get(each)).items()}
    fields |= _fields(fields.get("feesExpensesInvestment"))
    fraction = _positive(fields, "yield") or _positive(fields, "dividendYield") or 0
    as_in_a_quote = {
        "regularMarketPrice": fields.get("previousClose"),
        "epsTrailingTwelveMonths": fields.get("trailingEps"),
        "netAssets": fields.get("totalAssets"),
        "dividendYield": round(100 * fraction, 6),
        "netExpenseRatio": round(100 * (_positive(fields, "annualReportExpenseRatio") or 0), 6),
    }
    return CompanyProfile(
        now,
        currency=_text(fields, "currency"),
        sector=_text(fields, "sector"),
        industry=_text(fields, "industry") or _text(fields, "categoryName") or _text(fields, "category"),
        country=_text(fields, "country"),
        employees=_count(fields, "fullTimeEmployees"),
        summary=_text(fields, "longBusinessSummary") or _text(fields, "description"),
        ex_dividend_date=_day(fields, "exDividendDate"),
        targets=_targets(fields),
        figures=read_figures(fields | as_in_a_quote),
    )


def _targets(fields: dict[str, Any]) -> AnalystTargets | None:
    mean, low, high = (_positive(fields, f"target{name}Price") for name in ("Mean", "Low", "High"))
    rating = (_text(fields, "recommendationKey") or "none").replace("_", " ")
    analysts = _count(fields, "numberOfAnalystOpinions")
    return AnalystTargets(mean, low, high, analysts, None if rating == "none" else rating) if mean else None


def _fields(module: object) -> dict[str, Any]:
    """A module's fields that have a value. Some come as `{raw, fmt}` or `{}`, though not asked for so."""
    found = module.items() if isinstance(module, dict) else ()
    bare = {name: value.get("raw", value) if isinstance(value, dict) else value for name, value in found}
    return {name: value for name, value in bare.items() if value}


def _positive(fields: dict[str, Any], name: str) -> float | None:
    value: Any = fields.get(name)
    return float(value) if type(value) in (int, float) and 0 < value < 1e20 else None


def _count(fields: dict[str, Any], name: str) -> int | None:
    return int(number) if (number := _positive(fields, name)) and number < 1e9 else None


def _day(fields: dict[str, Any], name: str) -> date | None:
    """A field's date. It is stamped at midnight in UTC, which in New York is the day before."""
    seconds = _positive(fields, name)
    return datetime.fromtimestamp(seconds, UTC).date() if seconds and seconds < _LATEST else None


def _text(fields: dict[str, Any], name: str) -> str | None:
    return (plain(value, _SUMMARY_LENGTH) or None) if isinstance(value := fields.get(name), str) else None
