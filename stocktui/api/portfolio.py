"""Positions, closed trades, returns and sectors: the views of the ledger."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import msgspec

from stocktui.api import arguments, performance, risk
from stocktui.api.arguments import Day
from stocktui.api.holdings import TransactionRow, as_float, fresh_valuation, missing_lots, transaction_rows
from stocktui.api.performance import DailyValueRow, SummaryRow
from stocktui.api.risk import HoldingsRisk
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.periods import Period, first_day
from stocktui.engine.market.quote import Quote
from stocktui.engine.portfolio import listings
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
    report: datetime.date | None  # The next.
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
    opened: datetime.date | None
    closed: datetime.date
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
        period: Period = "MAX",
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
            Calendar months or years back from the end, unless a start is given. Positions are always today's.
        start
            Returns count from the close of this day, as 2024-01-31.
        benchmark
            The symbol to compare with. By default holdings.benchmark in the settings.
        """
        session, messages = self._session, self._session.messages()
        arguments.check_choice(view, PortfolioView, "view")
        arguments.check_choice(period, Period, "period")
        first, last = arguments.days(start, end)
        if view == "transactions":
            with arguments.naming("account"):
                name = None if account is None else self._engine.holdings.account_named(account)
            return ledger_rows(session, name, first or first_day(period, last or session.now().date()), last)
        valuation = fresh_valuation(session, account, messages, whole=view != "closed")
        if view == "closed":
            return closed_rows(
                valuation, first or first_day(period, last or session.now().date()), last, messages
            )
        against = performance.benchmark_symbol(session, benchmark, messages if view != "sectors" else None)
        if view == "daily":
            return performance.daily_rows(
                performance.returns(session, valuation, against, period, first, last), messages
            )
        held_risk = risk.holdings_risk(session, valuation, against)
        for note in held_risk.notes:
            messages.note(note)
        if view == "summary":
            returns = performance.returns(session, valuation, against, period, first, last)
            return performance.summary_rows(valuation, returns, held_risk, messages)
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
        float(sum(amount for symbol, amount in profits.dividends.items() if symbol)),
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
    rows = [
        SectorRow(
            sector,
            sum(row.value or 0 for row in own),
            sum(row.weight or 0 for row in own),
            sum(shares)
            if (shares := [row.risk_share for row in own if row.risk_share is not None])
            else None,
            " ".join(row.symbol for row in own),
        )
        for sector, own in by_sector.items()
    ]
    return Rows(SectorRow, sorted(rows, key=lambda row: -abs(row.weight)), messages)


def closed_rows(
    valuation: Valuation,
    first: datetime.date | None = None,
    last: datetime.date | None = None,
    messages: Messages | None = None,
) -> Rows[ClosedRow]:
    """Oldest first."""
    profits = valuation.profits

    def rows() -> Iterator[ClosedRow]:
        for trade in sorted(profits.book.closed, key=lambda trade: trade.by.date):
            lot, by = trade.lot, trade.by
            if not (first or by.date) <= by.date <= (last or by.date):
                continue
            (proceeds, unit), size = profits.as_paid(trade), lot.quantity * multiplier(lot.symbol)
            profit = None if proceeds is None or lot.cost is None else proceeds - lot.cost
            why = "cost not known" if lot.cost is None else f"no {unit} rate" if proceeds is None else None
            yield ClosedRow(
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

    if messages and (note := missing_lots(profits.book)):
        messages.note(note)
    return Rows(ClosedRow, list(rows()), messages)


def ledger_rows(
    session: Session,
    account: str | None,
    first: datetime.date | None = None,
    last: datetime.date | None = None,
) -> Rows[TransactionRow]:
    """The transactions as they were entered, oldest first."""
    rows = (
        row
        for row in session.engine.holdings.contents().transactions
        if account in (None, row.account) and (first or row.date) <= row.date <= (last or row.date)
    )
    return transaction_rows(sorted(rows, key=lambda row: (row.date, row.sequence)), session.messages())


def _sector(session: Session, quote: Quote) -> str | None:
    profile = session.engine.profiles.stored(quote)
    return _SECTORS_BY_KIND.get(quote.kind or "") or (profile.sector if profile else None)
