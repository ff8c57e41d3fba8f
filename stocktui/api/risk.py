"""The range of a portfolio's profit: of the holdings, or of any amounts."""

import datetime
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Numbers
from stocktui.api.holdings import fresh_valuation
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.forecast.result import HEADLINE_HORIZONS, LEVEL_NAMES, LEVELS
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.valuation import Valuation
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError, UsageError

if TYPE_CHECKING:
    from stocktui.engine.features.history import History
    from stocktui.engine.portfolio.exposure import Exposure, TotalRisk
    from stocktui.engine.portfolio.risk import RiskModel

RiskView = Literal["range", "record"]
_RECORD = datetime.timedelta(days=730)


class RiskRow(msgspec.Struct, frozen=True, gc=False):
    """The quantiles of the profit, in money, from the close of `as_of` or later, to that of `target_date`."""

    as_of: datetime.date
    horizon: int
    target_date: datetime.date
    q025: float
    q05: float
    q10: float
    q25: float
    q50: float
    q75: float
    q90: float
    q95: float
    q975: float
    profit: float | None  # What came of it, once that is known.
    currency: str
    left_out: str | None  # The symbols that have no forecast, and so no part in these figures.
    price_time: datetime.datetime | None = None  # If they start from prices after the close of `as_of`.


class RiskRecordRow(msgspec.Struct, frozen=True):
    """How the ranges of the same amounts held on past days. The two shares should be near 0.8 and 0.05."""

    horizon: int
    first: datetime.date
    days: int
    coverage80: float
    below_q05: float


@dataclass(frozen=True)
class HoldingsRisk:
    """The risk of what is held, from the stored bars."""

    total: "TotalRisk | None" = None
    betas: dict[str, float] = field(default_factory=dict)
    beta: float | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def shares(self) -> dict[str, float]:
        return self.total.shares if self.total else {}

    @property
    def bad_day(self) -> float | None:
        return self.total.bad_day if self.total else None


class RiskApi(Api):
    @read_only
    def risk(
        self,
        *sources: SymbolOrFile,
        amounts: Sequence[float] | str | None = None,
        list: str | None = None,
        account: str | None = None,
        view: RiskView = "range",
        horizon: Numbers | None = None,
        as_of: Day | None = None,
        since: Day | None = None,
        earnings: File | None = None,
        day_first: bool | None = None,
    ) -> Rows[RiskRow | RiskRecordRow]:
        """How much the holdings, or any amounts, are likely to make or lose together.

        Parameters
        ----------
        sources
            Symbols or price files. With none, and no list, the holdings at their values now.
        amounts
            The money in each, in holdings.currency, as 5000,-2000. A negative one is a short.
        view
            The ranges, or how they held: over two years, unless since is given.
        horizon
            Days ahead, from 1 to 20. By default 1,5,20.
        as_of
            From this day's close, as 2024-01-31.
        since
            From every close from this day on.
        """
        from stocktui.engine.portfolio.exposure import TotalRisk
        from stocktui.engine.portfolio.risk import risk_model

        session, messages = self._session, self._session.messages()
        arguments.check_choice(view, RiskView, "view")
        first, last = arguments.days(since, as_of, "since as_of")
        horizons = arguments.horizons(horizon) or HEADLINE_HORIZONS

        def load(wanted: Sequence[SymbolOrFile], failures: Messages) -> "dict[str, History]":
            from stocktui.api.histories import histories

            found = [
                each for _, each in histories(session, [*wanted], None, "1d", earnings, day_first, failures)
            ]
            if len(by_symbol := {each.bars.symbol: each for each in found}) < len(found):
                raise UsageError("two of `symbols` have the same name")
            return by_symbol

        if sources or list is not None or amounts is not None:
            if account is not None:
                raise UsageError("`account` is for the holdings: leave it out, or `amounts`")
            sums, wanted = _amounts(amounts), arguments.sources(session, sources, list, messages)
            if messages.failures:  # The amounts no longer line up with their symbols.
                return Rows(RiskRow, [], messages)
            loaded = load(wanted, messages)
            failed = [each for each in wanted if str(each) in dict(messages.failures)]
            if failed and len(wanted) == len(sums):
                sums = [amount for each, amount in zip(wanted, sums, strict=True) if each not in failed]
            if not loaded:
                return Rows(RiskRow, [], messages)
            if len(sums) != len(loaded):
                raise UsageError("`amounts` takes one sum for each of `symbols`, and each of those only once")
            quoted = [each for each in wanted if isinstance(each, str)]
            exposure = _exposure(session, dict(zip(loaded, sums, strict=True)), quoted, messages.note)
            exposure.left_out |= dict.fromkeys(map(str, failed), "it has no prices")
        else:
            exposure, loaded = held_exposure(fresh_valuation(session, account, messages)), {}
            quoted = [*exposure.amounts]
            if not (exposure.amounts or exposure.left_out):
                raise StocktuiError("nothing is held: give `symbols` and `amounts`, or add to the holdings")
        loaded |= load([each for each in exposure.symbols if each not in loaded], Messages(messages.note))
        ordered = [loaded[symbol] for symbol in exposure.symbols if symbol in loaded]
        if not ordered:
            raise StocktuiError("; ".join(_left_out(exposure.left_out)) or "no daily bars are stored yet")
        if view == "record" and not first:
            first = (last or max(each.bars.when(-1) for each in ordered)) - _RECORD
        if session.remote and first:
            days = sum(len(each.bars.between(first, last)) for each in ordered)
            if days * len(horizons) > limits.REMOTE_FORECASTS:
                raise UsageError("that takes too many forecasts: give a later `since`, or fewer in `symbols`")
        total = TotalRisk(
            exposure, risk_model(ordered, self._engine.forecasts.log_returns, horizons, first, last)
        )
        for note in _left_out(total.left_out):
            messages.note(note)
        if view == "record":
            return record_rows(total, messages)
        if first or last:
            return risk_rows(session, total, messages)
        files = loaded.keys() & exposure.amounts.keys() - {*quoted}
        return risk_rows_now(session, total, messages, files, loaded if earnings else None)


def held_exposure(valuation: Valuation) -> "Exposure":
    """Of the positions at their values now."""
    from stocktui.engine.portfolio.exposure import Exposure

    units = {each.symbol: each.currency for each in valuation.positions}
    exposure = Exposure.of(valuation.amounts, units, valuation.profits.rates)
    exposure.cash = valuation.foreign_cash
    exposure.left_out |= {
        each.symbol: each.problem or "" for each in valuation.positions if each.value is None
    }
    return exposure


def holdings_risk(session: Session, valuation: Valuation, benchmark: str) -> HoldingsRisk:
    engine, exposure = session.engine, held_exposure(valuation)
    try:
        total = engine.stored_risk.of(exposure)
    except StocktuiError as error:
        reasons = _left_out(exposure.left_out) + [f"no total risk: {error}"] * bool(exposure.amounts)
        return HoldingsRisk(notes=reasons)
    engine.holdings.keep_bad_day(valuation, total.bad_day)
    bars = engine.prices.stored(benchmark)
    betas = engine.stored_risk.betas(exposure, bars.finished()) if bars else {}
    known = sum(abs(exposure.amounts[symbol]) for symbol in betas)
    capital = valuation.capital - valuation.gross + known
    with_market = sum(exposure.amounts[symbol] * own for symbol, own in betas.items())
    beta = with_market / capital if known and capital > 0 else None
    return HoldingsRisk(total, betas, beta, _left_out(total.left_out))


def bad_day_with(session: Session, symbol: str, amount: float) -> tuple[float, float] | tuple[None, None]:
    """The 1-in-20 day of the holdings, without and with more money in a symbol. From the store alone."""
    from stocktui.engine.portfolio.exposure import Exposure

    engine = session.engine
    valuation = engine.holdings.valuation()
    amounts = valuation.amounts | {symbol: valuation.amounts.get(symbol, 0) + amount}
    units = engine.holdings.units(amounts)
    exposure = Exposure.of(amounts, units, Rates(engine.context, units.values()))
    exposure.cash = valuation.foreign_cash
    try:
        before, after = engine.stored_risk.of(held_exposure(valuation)), engine.stored_risk.of(exposure)
    except StocktuiError:
        return None, None
    return (None, None) if symbol in after.left_out else (before.bad_day, after.bad_day)


def past_risk(session: Session, valuation: Valuation, as_of: datetime.date) -> "TotalRisk":
    """The risk that today's amounts had on each day of the two years to `as_of`."""
    return session.engine.stored_risk.of(held_exposure(valuation), as_of - _RECORD)


def risk_rows_now(
    session: Session,
    total: "TotalRisk",
    messages: Messages | None = None,
    files: Collection[str] = (),
    histories: "Mapping[str, History] | None" = None,
) -> Rows[RiskRow]:
    """From the stored quotes, which `files` have none of. `histories` take the place of the stored ones."""
    from stocktui.engine.portfolio.live_risk import from_prices

    forecasts = session.engine.forecasts
    model = from_prices(
        total.model,
        session.engine.snapshots.of([each for each in total.model.symbols if each not in files]),
        lambda symbol: forecasts.as_of(histories[symbol], None) if histories else forecasts.at_close(symbol),
    )
    return risk_rows(session, total, messages, model)


def risk_rows(
    session: Session, total: "TotalRisk", messages: Messages | None = None, model: "RiskModel | None" = None
) -> Rows[RiskRow]:
    """Under the total's own model, unless another of the same symbols is given."""
    model, base = model or total.model, session.settings.holdings.currency
    quantiles = total.quantiles if model is total.model else model.quantiles(total.amounts)
    arguments.check_size(session, model.targets.size)
    left_out = " ".join(map(listings.spelled, total.left_out)) or None
    columns = (model.days, model.targets, quantiles, model.profits(total.amounts))
    rows = [
        RiskRow(
            day,
            horizon,
            target,
            **dict(zip(LEVEL_NAMES, figures, strict=True)),
            profit=None if math.isnan(profit) else profit,
            currency=base,
            left_out=left_out,
            price_time=model.price_time,
        )
        for day, *by_horizon in zip(*(column.tolist() for column in columns), strict=True)
        for horizon, target, figures, profit in zip(model.horizons, *by_horizon, strict=True)
    ]
    return Rows(RiskRow, rows, messages)


def record_rows(total: "TotalRisk", messages: Messages | None = None) -> Rows[RiskRecordRow]:
    import numpy as np

    from stocktui.engine.forecast import scores

    model, rows = total.model, []
    for at, (horizon, profits) in enumerate(zip(model.horizons, model.profits(total.amounts).T, strict=True)):
        if (due := np.isfinite(profits)).any():
            quantiles, profits = total.quantiles[due, at], profits[due]
            below = float(np.mean(profits < quantiles[:, LEVELS.index(0.05)]))
            held = scores.coverage(quantiles, profits, 80)
            rows.append(RiskRecordRow(horizon, model.days[0].item(), len(profits), held, below))
    return Rows(RiskRecordRow, rows, messages)


def _amounts(given: Sequence[float] | str | None) -> list[float]:
    try:
        sums = [parse_number(word) for word in arguments.words(given)]
    except StocktuiError:
        sums = []
    if not any(sums) or max(map(abs, sums)) > limits.AMOUNT:
        raise UsageError("`amounts` takes the money in each of `symbols`, such as 5000,-2000")
    return sums


def _exposure(session: Session, amounts: dict[str, float], quoted: list[str], note: Note) -> "Exposure":
    """Of amounts that are not held, after asking for the exchange rates of the `quoted` symbols."""
    from stocktui.engine.portfolio.exposure import Exposure

    engine, units = session.engine, session.engine.holdings.units(quoted)
    catch_up(engine, Rates(engine.context, units.values()).wanted, note, bars=False)
    return Exposure.of(amounts, units, Rates(engine.context, units.values()))


def _left_out(reasons: Mapping[str, str]) -> list[str]:
    return [f"{listings.spelled(symbol)} is left out of the risk: {why}" for symbol, why in reasons.items()]
