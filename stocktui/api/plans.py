"""The plan for a trade: its size, and the chances of its stop and its target."""

import builtins
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Moment
from stocktui.api.forecasts import held_on_reports
from stocktui.api.histories import StartingPoint, histories, quote_of
from stocktui.api.holdings import as_float
from stocktui.api.risk import bad_day_with
from stocktui.api.rows import BarTime, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.features.history import History
from stocktui.engine.forecast.model import first_after
from stocktui.engine.forecast.odds import Gap, TradeOdds, trade_odds
from stocktui.engine.forecast.plan_terms import DAYS, PlanRequest, PlanTerms
from stocktui.engine.forecast.result import Forecast, ReportRecord
from stocktui.engine.forecast.service import EVERY_HORIZON
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.symbols import SymbolOrFile, asset_class
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.refresh.catch_up import catch_up, catch_up_ledger
from stocktui.engine.runtime.context import Note, no_note
from stocktui.errors import StocktuiError, UsageError

_MOST_IN_FULL = 3  # Plans that a call keeps the bars of.
_PARTS_OF_A_COIN = 10**6


class PlanRow(msgspec.Struct, frozen=True):
    """A trade at `price`, and how it may end in `days` closes. Money is in `currency`."""

    symbol: str
    price: float
    stop: float
    target: float | None
    days: int
    shares: int | None
    p_stop_first: float
    p_target_first: float
    p_neither: float
    side: str
    price_time: datetime
    target_date: BarTime
    currency: str
    risk: float | None
    quantity: float | None  # The shares, or of a coin a fraction too. The amounts of money are for so many.
    value: float | None
    p_gap: float  # That the stop comes first, and at an open beyond it.
    gap_price: float | None  # The mean of those opens,
    gap_loss: float | None  # and what the shares would lose there.
    earnings: bool | None
    p_report_gap: float | None  # The same three for the gap that a report opens.
    report_gap_price: float | None
    report_gap_loss: float | None
    noise_stop: float
    model: str
    portfolio_bad_day: float | None = None  # The 1-in-20 day of the holdings,
    portfolio_bad_day_after: float | None = None  # and of them with these shares.


@dataclass(frozen=True)
class Plan:
    """A plan's row, with all that is shown beside it."""

    row: PlanRow
    forecast: Forecast
    odds: TradeOdds
    bars: Bars
    quote: Quote | None
    rate: float | None  # What one of the listing's own unit is worth in the row's currency.
    on_reports: ReportRecord | None  # If a report lies inside the trade.


class PlanRows(Rows[PlanRow]):
    """The rows of `plan`. With only a few, `plans` has each in full."""

    plans: list[Plan]


class PlansApi(Api):
    @read_only
    def plan(
        self,
        *sources: SymbolOrFile,
        stop: str | float,
        target: str | float | None = None,
        short: bool = False,
        days: int = DAYS,
        risk: str | float | None = None,
        list: str | None = None,
        model: str | None = None,
        as_of: Day | None = None,
        last: float | None = None,
        at: Moment | None = None,
        earnings: File | None = None,
        day_first: bool | None = None,
    ) -> PlanRows:
        """A trade's size, and the chance that its stop or its target comes first.

        Parameters
        ----------
        stop
            A price, or a distance such as 5%. One above the price makes the trade a short.
        target
            A price, or a distance.
        short
            The trade is a short, so a stop of 5% is above the price.
        days
            Closes to hold it for, from 1 to 20. In a session, the first is that session's.
        risk
            The money to lose at the stop, in holdings.currency. It gives the number of shares.
        as_of
            Plan from this day's close, as 2024-01-31.
        """
        session, messages = self._session, self._session.messages()
        request = PlanRequest.of(stop, target, short or None, days, risk)
        self._engine.catalogue.horizons(model)
        wanted = arguments.sources(session, sources, list, messages)
        start = StartingPoint.of(arguments.day(as_of, "as_of"), last, at, wanted)
        rows: builtins.list[PlanRow] = []
        plans: builtins.list[Plan] = []
        for source, history in histories(session, wanted, model, "1d", earnings, day_first, messages):
            try:
                _, forecast = start.forecasts(session, source, history, model, EVERY_HORIZON)
                terms, quote = request.at(forecast.price), quote_of(session, source)
                if terms.risk:
                    fetch_rate(session, quote, messages.note)
                plan = _plan(session, history, forecast, terms, quote)
                if plan.row.quantity and as_of is None and at is None and self._engine.holdings.symbols():
                    if not rows:
                        catch_up_ledger(self._engine, messages.note, whole=True)
                    plan = _with_portfolio(session, plan)
            except StocktuiError as error:
                if isinstance(error, UsageError) and len(wanted) == 1:
                    raise
                messages.fail(history.bars.symbol, error)
                continue
            for note in filter(None, (*forecast.notes, forecast.why_not_live, why_no_shares(plan))):
                messages.note(note)
            rows.append(plan.row)
            plans = [*plans, plan] if len(rows) <= _MOST_IN_FULL else []
        found = PlanRows(PlanRow, rows, messages)
        found.plans = plans
        return found


def latest_plan(session: Session, forecast: Forecast, terms: PlanTerms) -> Plan:
    """The plan on a symbol's latest forecast, from the store alone."""
    history = session.engine.forecasts.history(forecast.symbol)
    quote = quote_of(session, forecast.symbol)
    return _with_portfolio(session, _plan(session, history, forecast, terms.checked(forecast.price), quote))


def plan_rows(session: Session, forecast: Forecast, terms: PlanTerms) -> Rows[PlanRow]:
    return Rows(PlanRow, [latest_plan(session, forecast, terms).row])


def noise_terms(forecast: Forecast, short: bool, days: int, risk: float | None) -> PlanTerms:
    """Terms to start from: the stop that noise reaches one time in five, and a target as far away."""
    stop = trade_odds(forecast, forecast.price * (2 if short else 0.5), None, days).noise_stop
    return PlanTerms(short, stop, forecast.price**2 / stop, days, risk)


def fetch_rate(session: Session, quote: Quote | None, note: Note = no_note) -> None:
    """Asks for the exchange rate that sizing a trade in that listing takes, if it takes one."""
    if pairs := Rates(session.engine.context, [quote.currency] if quote else []).wanted:
        catch_up(session.engine, session.engine.quotes.outdated(pairs), note, bars=False)


def why_no_shares(plan: Plan) -> str:
    """Empty unless a risk was given, and no shares came of it."""
    row, unit = plan.row, plan.quote and plan.quote.currency
    if row.risk and plan.rate is None:
        return (
            f"{row.symbol}: no rate from {unit} to {row.currency} is known, so there is no number of shares"
        )
    if row.quantity == 0:
        return f"{row.symbol}: one share would lose more than {row.risk:,.10g} {row.currency} at the stop"
    return ""


def set_alerts(session: Session, symbol: str, terms: PlanTerms) -> list[str]:
    """Sets an alert at the stop and one at the target, unless it is set already. Gives their conditions."""
    alerts, kinds = session.engine.alerts, ("above", "below") if terms.short else ("below", "above")
    conditions = []
    # While the quote is in doubt, a plan is from the last close, and its levels may be in the old shares.
    session.engine.snapshots.trade(symbol)
    with session.engine.context.db.edit():
        own = [alert for alert in alerts.all() if alert.symbol == symbol]
        for kind, level in zip(kinds, filter(None, (terms.stop, terms.target)), strict=False):
            same = (alert for alert in own if alert.kind == kind and math.isclose(alert.level, level))
            conditions.append((next(same, None) or alerts.add(symbol, f"{kind} {level:.12f}")).condition)
    return conditions


def _plan(
    session: Session, history: History, forecast: Forecast, terms: PlanTerms, quote: Quote | None
) -> Plan:
    price, rate = forecast.price, _rate(session, quote)
    if (step := next((each for each in forecast.steps if each.horizon == terms.days), None)) is None:
        raise StocktuiError(f"{forecast.symbol}: {forecast.model} has no forecast for {terms.days} days")
    odds = trade_odds(forecast, terms.stop, terms.target, terms.days)
    stop_first, target_first = round(odds.stop_first[-1], 4), round(odds.target_first[-1], 4)
    shares = quantity = None
    if terms.risk and rate:  # With a hair more, so that 500 over 5.000000000000001 is still 100.
        exact = terms.risk / (abs(price - terms.stop) * rate) * (1 + 1e-9)
        parts = _PARTS_OF_A_COIN if asset_class(forecast.symbol) == "crypto" else 1
        shares, quantity = math.floor(exact), math.floor(exact * parts) / parts

    def money(per_share: float) -> float | None:
        return round(quantity * per_share * rate, 2) if quantity and rate else None

    gap_price, gap_loss = _filled(odds.gap, price, money)
    report_gap_price, report_gap_loss = _filled(odds.report_gap, price, money)
    row = PlanRow(
        symbol=forecast.symbol,
        price=price,
        stop=terms.stop,
        target=terms.target,
        days=terms.days,
        shares=shares,
        p_stop_first=stop_first,
        p_target_first=target_first,
        p_neither=max(round(1 - stop_first - target_first, 4), 0.0),
        side="short" if terms.short else "long",
        price_time=forecast.price_time,
        target_date=step.target,
        currency=session.settings.holdings.currency,
        risk=terms.risk,
        quantity=quantity,
        value=money(price),
        p_gap=round(odds.gap.chance, 4),
        gap_price=gap_price,
        gap_loss=gap_loss,
        earnings=step.earnings,
        p_report_gap=round(odds.report_gap.chance, 4) if odds.report_gap else None,
        report_gap_price=report_gap_price,
        report_gap_loss=report_gap_loss,
        noise_stop=odds.noise_stop,
        model=step.model,
    )
    seen = history[: first_after(history.bars, forecast.as_of)]
    on_reports = held_on_reports(session, forecast, seen) if step.earnings else None
    return Plan(row, forecast, odds, seen.bars, quote, rate, on_reports)


def _filled(
    gap: Gap | None, price: float, money: Callable[[float], float | None]
) -> tuple[float | None, float | None]:
    """The price that a gap would fill the stop at, and the loss there."""
    return (gap.price, money(abs(price - gap.price))) if gap and gap.price else (None, None)


def _with_portfolio(session: Session, plan: Plan) -> Plan:
    """The plan with what its shares would add to the risk of the holdings, if there are both."""
    row = plan.row
    if not (row.value and plan.quote):
        return plan
    amount = -row.value if row.side == "short" else row.value
    before, after = bad_day_with(session, row.symbol, amount)
    row = msgspec.structs.replace(row, portfolio_bad_day=before, portfolio_bad_day_after=after)
    return replace(plan, row=row)


def _rate(session: Session, quote: Quote | None) -> float | None:
    """A price whose currency is not known, such as a file's, is taken to be in the base currency."""
    unit = quote.currency if quote else None
    return as_float(Rates(session.engine.context, [unit]).now(unit)) if unit else 1
