"""Positions, closed trades, returns and sectors: the views of the ledger."""

from collections import defaultdict
from datetime import date
from functools import partial
from typing import Literal

import msgspec

from stocktui.api import arguments, performance, risk
from stocktui.api.arguments import Day
from stocktui.api.holdings import (
    TransactionRow,
    account_named,
    as_float,
    fresh_valuation,
    missing_lots,
    transaction_rows,
)
from stocktui.api.performance import DailyValueRow, SummaryRow
from stocktui.api.risk import HoldingsRisk
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.periods import PortfolioPeriod, first_day
from stocktui.engine.market.quote import Quote
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import ClosedTrade
from stocktui.engine.portfolio.profits import Profits
from stocktui.engine.portfolio.transaction import multiplier
from stocktui.engine.portfolio.valuation import Valuation as Valuation

PortfolioView = Literal["positions", "summary", "closed", "transactions", "daily", "sectors"]
_SECTORS_BY_KIND = {
    "ETF": "Funds", "MUTUALFUND": "Funds", "MONEYMARKET": "Funds", "CRYPTOCURRENCY": "Crypto",
    "OPTION": "Options", "FUTURE": "Futures", "CURRENCY": "Currencies",
}  # fmt: skip


class PositionRow(msgspec.Struct, frozen=True):
    """All that is held of one symbol. Sums are in `base`, and `weight` and `risk_share` in per cent."""

    symbol: str
    quantity: float
    cost: float | None  # Of all of it, with fees.
    value: float | None
    weight: float | None  # Of longs and shorts together, without cash.
    profit: float | None  # Not yet realised.
    realised: float | None
    dividends: float | None
    risk_share: float | None
    average_cost: float | None
    price: float | None
    currency: str | None  # Of those two.
    day_profit: float | None
    profit_pct: float | None
    price_profit: float | None
    currency_profit: float | None
    bad_day: float | None
    beta: float | None
    sector: str | None
    report: date | None  # The next.
    accounts: str | None
    stale: bool
    problem: str | None
    base: str
    source: str | None
    delay: int | None
    decimals: int | None


class ClosedRow(msgspec.Struct, frozen=True, gc=False):
    """A part of a lot that was sold or covered. Sums are after fees, in the currency that was paid."""

    symbol: str
    opened: date | None
    closed: date
    quantity: float  # Negative for a short.
    profit: float | None
    currency: str | None
    open_price: float | None
    close_price: float | None
    profit_pct: float | None
    base_profit: float | None  # In the base currency, at the rates of the two days.
    account: str | None
    id: int  # Of the transaction that closed it.
    problem: str | None


class SectorRow(msgspec.Struct, frozen=True):
    """What is held of one sector. `weight` and `risk_share` are in per cent."""

    sector: str
    value: float
    weight: float
    risk_share: float | None
    symbols: str


class PortfolioLine(msgspec.Struct, frozen=True):
    """The portfolio at a glance. Sums are in `base`."""

    value: float | None  # With cash.
    day_profit: float | None
    day_pct: float | None
    profit: float | None
    realised: float
    dividends: float
    cash: float | None
    bad_day: float | None  # None until the risk of these very holdings has been worked out.
    positions: int
    unvalued: int
    base: str


AnyPortfolioRows = Rows[PositionRow | SummaryRow | ClosedRow | TransactionRow | DailyValueRow | SectorRow]


class PortfolioApi(Api):
    @read_only
    def portfolio(
        self,
        *,
        view: PortfolioView = "positions",
        account: str | None = None,
        period: PortfolioPeriod = "MAX",
        start: Day | None = None,
        end: Day | None = None,
        benchmark: str | None = None,
    ) -> AnyPortfolioRows:
        """Positions, returns, closed trades and transactions.

        Parameters
        ----------
        view
            The kind of rows.
        period
            Counted back by the calendar from the end, unless a start is given. Positions are always today's.
        start
            Returns count from the close of this day, as 2024-01-31.
        benchmark
            The symbol to compare with. By default holdings.benchmark in the settings.
        """
        session, messages = self._session, self._session.messages()
        arguments.check_choice(view, PortfolioView, "view")
        arguments.check_choice(period, PortfolioPeriod, "period")
        first, last = arguments.days(start, end)
        since = first or first_day(period, last or session.now().date())
        if view == "transactions":
            return ledger_rows(session, account_named(session, account), since, last)
        valuation = fresh_valuation(session, account, messages, whole=view != "closed")
        if view == "closed":
            return closed_rows(valuation, since, last, messages)
        against = performance.benchmark_symbol(session, benchmark, messages if view != "sectors" else None)
        returns = partial(performance.returns, session, valuation, against, period, first, last)
        if view == "daily":
            return performance.daily_rows(returns(), messages)
        held_risk = risk.holdings_risk(session, valuation, against)
        for note in held_risk.notes:
            messages.note(note)
        if view == "summary":
            return performance.summary_rows(valuation, returns(), held_risk, messages)
        positions = position_rows(session, valuation, held_risk, messages)
        return positions if view == "positions" else sector_rows(positions, messages)


def stored_valuation(session: Session, account: str | None = None) -> Valuation:
    return session.engine.holdings.valuation(account)


def accounts(session: Session) -> list[str]:
    return session.engine.holdings.contents().accounts


def portfolio_line(session: Session, valuation: Valuation | None = None) -> PortfolioLine | None:
    """From the store alone, with no model run. None if the ledger is empty."""
    valuation = valuation or stored_valuation(session)
    profits, value, day = valuation.profits, valuation.value, valuation.day_profit
    if not profits.book.entries:
        return None
    before = valuation.capital - (day or 0)
    return PortfolioLine(
        value,
        day,
        100 * day / before if day is not None and before > 0 else None,
        valuation.total("profit"),
        float(sum(profits.realised.values())),
        float(sum(profits.dividends.values())),
        valuation.cash,
        session.engine.holdings.last_bad_day(valuation),
        len(valuation.positions),
        sum(each.value is None for each in valuation.positions),
        profits.rates.base,
    )


def position_rows(
    session: Session, valuation: Valuation, held_risk: HoldingsRisk | None, messages: Messages | None = None
) -> Rows[PositionRow]:
    """In the order of `valuation.positions`."""
    profits, gross = valuation.profits, valuation.gross
    shares, betas = (held_risk.shares, held_risk.betas) if held_risk else ({}, {})
    rows = []
    for each in valuation.positions:
        name, snapshot = each.symbol, valuation.snapshots[each.symbol]
        report = snapshot.quote and snapshot.quote.next_report(snapshot.taken)
        row = row_from(
            PositionRow,
            each,
            symbol=listings.spelled(name),
            currency=each.currency or profits.unit_of(name),
            weight=100 * each.value / gross if each.value is not None and gross else None,
            realised=None if name in profits.unconverted else float(profits.realised.get(name, 0)),
            dividends=None if name in profits.unconverted else float(profits.dividends.get(name, 0)),
            risk_share=100 * shares[name] if name in shares else None,
            beta=betas.get(name),
            sector=snapshot.quote and _sector(session, snapshot.quote),
            report=report[0] if report else None,
            accounts=", ".join(sorted({lot.account for lot in profits.held[name].lots} - {""})) or None,
            base=profits.rates.base,
        )
        rows.append(row)
    return Rows(PositionRow, rows, messages)


def sector_rows(positions: Rows[PositionRow], messages: Messages | None = None) -> Rows[SectorRow]:
    """The largest first."""
    by_sector = defaultdict(list)
    for row in positions:
        if row.value is not None:
            by_sector[row.sector or "Not known"].append(row)
    rows = []
    for sector, own in by_sector.items():
        value, weight = sum(row.value or 0 for row in own), sum(row.weight or 0 for row in own)
        shares = [row.risk_share for row in own if row.risk_share is not None]
        symbols = " ".join(row.symbol for row in own)
        rows.append(SectorRow(sector, value, weight, sum(shares) if shares else None, symbols))
    return Rows(SectorRow, sorted(rows, key=lambda row: -abs(row.weight)), messages)


def closed_rows(
    valuation: Valuation,
    first: date | None = None,
    last: date | None = None,
    messages: Messages | None = None,
) -> Rows[ClosedRow]:
    """Oldest first."""
    profits, first, last = valuation.profits, first or date.min, last or date.max
    trades = (each for each in profits.book.closed if first <= each.by.date <= last)
    rows = [_closed_row(profits, trade) for trade in sorted(trades, key=lambda trade: trade.by.date)]
    if messages and (note := missing_lots(profits.book)):
        messages.note(note)
    return Rows(ClosedRow, rows, messages)


def ledger_rows(
    session: Session,
    account: str | None,
    first: date | None = None,
    last: date | None = None,
) -> Rows[TransactionRow]:
    """The transactions as they were entered, oldest first."""
    every = session.engine.holdings.contents().transactions
    own = every if account is None else [row for row in every if row.account == account]
    rows = [row for row in own if (first or date.min) <= row.date <= (last or date.max)]
    rows.sort(key=lambda row: (row.date, row.sequence))
    return transaction_rows(session, rows, session.messages())


def _closed_row(profits: Profits, trade: ClosedTrade) -> ClosedRow:
    lot, by = trade.lot, trade.by
    (proceeds, unit), size = profits.as_paid(trade), lot.quantity * multiplier(lot.symbol)
    profit = None if proceeds is None or lot.cost is None else proceeds - lot.cost
    why = "cost not known" if lot.cost is None else f"no {unit} rate" if proceeds is None else None
    return ClosedRow(
        listings.spelled(lot.symbol),
        None if trade.missing_lot else lot.date,
        by.date,
        float(lot.quantity),
        as_float(profit),
        unit,
        as_float(lot.cost and lot.cost / size),
        as_float(proceeds and proceeds / size),
        float(100 * profit / abs(lot.cost)) if profit is not None and lot.cost else None,
        as_float(profits.in_base(trade)),
        by.account or None,
        by.id,
        "missing opening lot" if trade.missing_lot else why,
    )


def _sector(session: Session, quote: Quote) -> str | None:
    profile = session.engine.profiles.stored(quote)
    return _SECTORS_BY_KIND.get(quote.kind or "") or (profile.sector if profile else None)
