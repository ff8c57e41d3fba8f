"""What a company does, what it is valued at, and what it pays."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.market.facts import CompanyProfile, KeyFigures
from stocktui.engine.market.quote import Quote, whole_currency
from stocktui.engine.refresh.catch_up import catch_up, catch_up_bars
from stocktui.engine.runtime.budget import SPENT
from stocktui.engine.runtime.context import Note, noting_outage
from stocktui.engine.runtime.text import some

_UNIT_SLIP = 30  # A price this many times another is in pence beside pounds.
_NOT_IN_SAMPLE = "the sample has no market cap, P/E, dividends or analysts' targets"


class CompanyRow(msgspec.Struct, frozen=True):
    """A company, a fund or a coin, with null for what it does not have.

    Prices, targets and the yearly `dividend` are in `currency`, the listing's own unit. `market_cap` and a
    fund's `assets` are in `cap_currency`: for London, pence and pounds. Yields and ratios are in per cent.
    """

    symbol: str
    name: str | None
    sector: str | None
    market_cap: float | None
    pe: float | None
    dividend_yield: float | None
    target_mean: float | None
    kind: str | None
    exchange: str | None
    industry: str | None
    country: str | None
    employees: int | None
    price: float
    change_pct: float | None
    currency: str | None
    cap_currency: str | None
    time: datetime
    stale: bool
    low_52w: float | None
    high_52w: float | None
    dividend: float | None
    ex_dividend_date: date | None
    dividend_date: date | None
    target_low: float | None
    target_high: float | None
    analysts: int | None
    rating: str | None
    assets: float | None
    expense_ratio: float | None
    profile_fetched: datetime | None
    summary: str | None


class CompanyApi(Api):
    @read_only
    def company(self, *symbols: str, list: str | None = None) -> Rows[CompanyRow]:
        """What a company does, its valuation, its dividend and analysts' targets. It joins no list."""
        messages = self._session.messages()
        wanted = arguments.symbols(self._session, symbols, list, messages)
        catch_up(self._engine, wanted, messages.note, bars=False)
        self._fetch_profiles(wanted, messages.note)
        return company_rows(self._session, wanted, messages)

    def _fetch_profiles(self, symbols: Sequence[str], note: Note) -> None:
        engine, quotes = self._engine, self._engine.quotes.stored(symbols)
        due = [quotes[each] for each in symbols if each in quotes and engine.profiles.is_due(quotes[each])]
        for place, quote in enumerate(due):
            if place and not engine.yahoo.budget.has_room:
                left = some([each.symbol for each in due[place:]])
                note(f"{SPENT}, so the profiles of {left} were not fetched")
                break
            with noting_outage(note):
                engine.profiles.refresh(quote)


def company_rows(
    session: Session, symbols: Sequence[str], messages: Messages | None = None
) -> Rows[CompanyRow]:
    """The rows of `company`, by the store alone."""
    messages, quotes = messages or Messages(), session.engine.quotes.stored(symbols)
    for symbol in symbols:
        if symbol not in quotes:
            missing = session.engine.quotes.why_missing(symbol)
            messages.fail(symbol, "it is not in the sample" if session.mode == "demo" else missing)
    if session.mode == "demo" and quotes:
        messages.note(_NOT_IN_SAMPLE)
    return Rows(CompanyRow, [_row(session, quotes[each]) for each in symbols if each in quotes], messages)


def fetch_chart(session: Session, symbol: str, note: Note) -> None:
    """Fetches the bars that a company's card draws, and forecasts from them."""
    session.engine.context.db.retrying(lambda: catch_up_bars(session.engine, [symbol], note))


def _row(session: Session, quote: Quote) -> CompanyRow:
    stored = session.engine.profiles.stored(quote)
    profile = stored or CompanyProfile(quote.fetched)
    # The quote's own figures are of the same moment as its price.
    pairs = zip(*map(msgspec.structs.astuple, (quote.figures, profile.figures)), strict=True)
    figures = KeyFigures(*(own or other for own, other in pairs))
    whole, parts = whole_currency(quote.currency or "")
    low, high = _year_range(session, quote, figures)
    targets = profile.targets
    scale = parts / whole_currency(profile.currency or quote.currency or "")[1]
    return CompanyRow(
        symbol=quote.symbol,
        name=quote.name,
        sector=profile.sector,
        market_cap=figures.market_cap,
        pe=figures.pe,
        dividend_yield=figures.dividend_yield,
        target_mean=targets.mean * scale if targets else None,
        kind=quote.kind,
        exchange=quote.exchange,
        industry=profile.industry,
        country=profile.country,
        employees=profile.employees,
        price=quote.price,
        change_pct=quote.change_pct,
        currency=quote.currency,
        cap_currency=whole or None,
        time=quote.time,
        stale=quote.stale,
        low_52w=low,
        high_52w=high,
        dividend=_dividend(figures, quote.price, parts),
        ex_dividend_date=profile.ex_dividend_date,
        dividend_date=figures.dividend_date,
        target_low=targets.low * scale if targets and targets.low else None,
        target_high=targets.high * scale if targets and targets.high else None,
        analysts=targets.analysts if targets else None,
        rating=targets.rating if targets else None,
        assets=figures.assets,
        expense_ratio=figures.expense_ratio,
        profile_fetched=stored.fetched if stored else None,
        summary=profile.summary,
    )


def _dividend(figures: KeyFigures, price: float, parts: int) -> float | None:
    """The yearly dividend in the listing's unit, if some reading of it agrees with the yield."""
    if not (figures.dividend and figures.dividend_yield):
        return None
    readings = (round(figures.dividend * parts, 8), figures.dividend)
    implied = price * figures.dividend_yield / 100
    return next((each for each in readings if math.isclose(each, implied, rel_tol=0.75)), None)


def _year_range(session: Session, quote: Quote, figures: KeyFigures) -> tuple[float | None, float | None]:
    """The source's 52-week low and high or, if it has none in the price's unit, those of the stored bars."""
    low, high = figures.low_52w, figures.high_52w
    may_slip = quote.symbol.endswith((".L", ".JO", ".TA", ".KW"))
    if low and high and not (may_slip and max(high, quote.price) > _UNIT_SLIP * min(low, quote.price)):
        return low, high
    bars = session.engine.prices.stored(quote.symbol)
    if not bars or not (year := bars.between(quote.day - timedelta(weeks=52))):
        return None, None
    prices = [each for each in (*year.low, *year.high, *year.close) if math.isfinite(each)]
    return float(min(prices)), float(max(prices))
