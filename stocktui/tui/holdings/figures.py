"""What the Holdings screen reads, on workers: first what is quick, and then returns and risk."""

from collections.abc import Sequence
from dataclasses import dataclass

from stocktui.api import performance, portfolio, risk
from stocktui.api.holdings import TransactionRow
from stocktui.api.performance import Returns
from stocktui.api.portfolio import ClosedRow, PortfolioLine, PositionRow, Valuation
from stocktui.api.risk import HoldingsRisk, RiskRecordRow, RiskRow
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.engine.analysis.periods import PortfolioPeriod


@dataclass(frozen=True)
class Standing:
    """The portfolio at the stored quotes."""

    valuation: Valuation
    account: str | None
    line: PortfolioLine | None
    positions: Rows[PositionRow]
    listed: Sequence[TransactionRow] | Sequence[ClosedRow] | None  # Newest first, if they were asked for.


@dataclass(frozen=True)
class Analysis:
    """What takes every symbol's bars to work out."""

    account: str | None
    risk: HoldingsRisk
    returns: Returns
    ranges: Sequence[RiskRow]
    past_ranges: Sequence[RiskRow] = ()
    record: Sequence[RiskRecordRow] = ()


def standing(
    session: Session, account: str | None, known: Analysis | None, listing: str, wanted: str
) -> Standing:
    """`listing` is the view whose rows to read, if any, and `wanted` the filter for them."""
    account = account if account in portfolio.accounts(session) else None
    valuation = portfolio.stored_valuation(session, account)
    held_risk = known.risk if known and known.account == account else None
    listed: Sequence[TransactionRow] | Sequence[ClosedRow] | None = None
    if listing == "transactions":
        listed = [row for row in portfolio.ledger_rows(session, account)[::-1] if matches(row, wanted)]
    elif listing == "closed":
        listed = [row for row in portfolio.closed_rows(valuation)[::-1] if matches(row, wanted)]
    positions = portfolio.position_rows(session, valuation, held_risk)
    return Standing(valuation, account, portfolio.portfolio_line(session, valuation), positions, listed)


def analysis(session: Session, of: Standing, period: PortfolioPeriod, with_record: bool) -> Analysis:
    valuation, benchmark = of.valuation, performance.benchmark_symbol(session)
    held_risk = risk.holdings_risk(session, valuation, benchmark)
    returns = performance.returns(session, valuation, benchmark, period)
    if held_risk.total is None:
        return Analysis(of.account, held_risk, returns, ())
    ranges = risk.risk_rows_now(session, held_risk.total)
    if not with_record:
        return Analysis(of.account, held_risk, returns, ranges)
    past = risk.past_risk(session, valuation, ranges[0].as_of)
    next_days = [row for row in risk.risk_rows(session, past) if row.horizon == 1 and row.profit is not None]
    return Analysis(of.account, held_risk, returns, ranges, next_days, risk.record_rows(past))


def matches(row: TransactionRow | ClosedRow, wanted: str) -> bool:
    """Whether each word is the row's symbol, its type, a word of its account or the start of its date."""
    if not wanted:
        return True
    day, kind = (row.closed, "") if isinstance(row, ClosedRow) else (row.date, row.type)
    words = f"{row.symbol or ''} {kind} {row.account or ''}".lower().split()
    return all(word in words or str(day).startswith(word) for word in wanted.lower().split())
