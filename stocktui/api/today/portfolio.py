"""The portfolio's day and its risk, as rows of `today`."""

from stocktui.api import risk
from stocktui.api.holdings import fresh_valuation
from stocktui.api.portfolio import portfolio_line, stored_valuation
from stocktui.api.rows import Messages
from stocktui.api.session import Session
from stocktui.api.today.rows import TodayRow
from stocktui.engine.portfolio.valuation import Valuation

_HOLDINGS = 5  # Those that made or lost the most today.


def fetch_portfolio(session: Session, messages: Messages) -> None:
    valuation = fresh_valuation(session, None, messages, whole=True)
    for note in _risk(session, valuation).notes if valuation.amounts else ():
        messages.note(note)


def portfolio_rows(session: Session, run_model: bool) -> list[TodayRow]:
    valuation = stored_valuation(session)
    if (line := portfolio_line(session, valuation)) is None:
        return []
    bad_day = line.bad_day
    if bad_day is None and valuation.amounts and run_model:
        bad_day = _risk(session, valuation).bad_day
    whole = TodayRow(
        "portfolio",
        change_pct=line.day_pct,
        currency=line.base,
        stale=any(each.stale for each in valuation.positions),
        message=f"{line.unvalued} of {line.positions} not valued" if line.unvalued else None,
        value=line.value,
        day_profit=line.day_profit,
        bad_day=bad_day,
    )
    moved = sorted(valuation.positions, key=lambda each: -abs(each.day_profit or 0))[:_HOLDINGS]
    return [
        whole,
        *(
            TodayRow(
                "holding",
                each.symbol,
                quote.name,
                change_pct=quote.change_pct,
                currency=line.base,
                stale=each.stale,
                holding=True,
                value=each.value,
                day_profit=each.day_profit,
            )
            for each in moved
            if each.day_profit and (quote := valuation.snapshots[each.symbol].quote)
        ),
    ]


def _risk(session: Session, valuation: Valuation) -> risk.HoldingsRisk:
    return risk.holdings_risk(session, valuation, session.settings.holdings.benchmark)
