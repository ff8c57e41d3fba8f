"""What a source says of a company, a fund or a coin, beside its price."""

from datetime import date, datetime

import msgspec


class KeyFigures(msgspec.Struct, frozen=True, omit_defaults=True):
    """The figures that come with a quote as well as with a profile."""

    market_cap: float | None = None  # In whole currency, like the next two: pounds, where prices are pence.
    assets: float | None = None  # A fund's.
    dividend: float | None = None  # A share's, over a year.
    dividend_yield: float | None = None  # Per cent, like the next.
    expense_ratio: float | None = None
    pe: float | None = None  # On the last twelve months' earnings. None after a loss.
    low_52w: float | None = None
    high_52w: float | None = None
    dividend_date: date | None = None  # The day of payment.


class AnalystTargets(msgspec.Struct, frozen=True):
    """Analysts' price targets, in the listing's own unit."""

    mean: float
    low: float | None
    high: float | None
    analysts: int | None
    rating: str | None  # Such as "buy".


class CompanyProfile(msgspec.Struct, frozen=True, omit_defaults=True):
    """What takes a request of its own for each symbol, and changes slowly. An index's is empty."""

    fetched: datetime
    price: float | None = None  # The stored quote's at the time, by which a later split shows.
    currency: str | None = None
    sector: str | None = None
    industry: str | None = None  # For a fund, its category.
    country: str | None = None
    employees: int | None = None
    summary: str | None = None
    ex_dividend_date: date | None = None  # The last one, however old, until the next is declared.
    targets: AnalystTargets | None = None
    figures: KeyFigures = KeyFigures()
