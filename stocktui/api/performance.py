"""The portfolio's returns over a period, beside a benchmark's."""

import datetime
import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from stocktui.api import arguments
from stocktui.api.holdings import missing_lots
from stocktui.api.risk import HoldingsRisk
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Session
from stocktui.engine import sample
from stocktui.engine.analysis.periods import PortfolioPeriod, first_day
from stocktui.engine.market import symbols
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.valuation import Valuation
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.runtime.context import no_note
from stocktui.engine.runtime.text import some
from stocktui.errors import StocktuiError, UsageError

if TYPE_CHECKING:
    from stocktui.engine.market.bars import Bars
    from stocktui.engine.portfolio.performance import Performance


class SummaryRow(msgspec.Struct, frozen=True, kw_only=True):
    """The whole portfolio. Sums are in `base`, and returns in per cent from `first` to `last`."""

    value: float | None  # With cash.
    twr: float | None = None  # Time-weighted, over the whole period, like the benchmark's.
    irr: float | None = None  # A year.
    benchmark: float | None = None
    max_drawdown: float | None = None
    beta: float | None
    bad_day: float | None
    first: datetime.date | None = None
    last: datetime.date | None = None
    benchmark_symbol: str
    gain: float | None = None  # Over the period: the change in value, less what was paid in.
    paid_in: float | None = None
    cash: float | None  # None if the period ends before today.
    day_profit: float | None  # From here on, as of today and over all time.
    profit: float | None
    price_profit: float | None
    currency_profit: float | None
    realised: float
    dividends: float
    interest: float
    fees: float  # Those that are in no trade.
    base: str


class DailyValueRow(msgspec.Struct, frozen=True, gc=False):
    """The portfolio at the end of a day. Returns are in per cent, since the start of the period."""

    date: datetime.date
    value: float
    paid_in: float
    twr: float
    benchmark: float | None
    drawdown: float


@dataclass(frozen=True)
class Returns:
    """A period's figures day by day, if there are any, with what they lack."""

    series: "Performance | None"
    benchmark_symbol: str
    notes: list[str]
    is_past: bool = False  # It ends before the latest prices do.


def benchmark_symbol(session: Session, given: str | None = None, fetching: Messages | None = None) -> str:
    """The one that was given, or else the settings'. With `fetching`, its bars are brought up to date."""
    engine = session.engine
    with arguments.naming("benchmark"):
        try:
            symbol = symbols.parse(given or session.settings.holdings.benchmark)
        except StocktuiError as error:
            raise UsageError(str(error)) from None
    if session.mode == "demo" and not given and not engine.quotes.stored([symbol]):
        return sample.BENCHMARK
    if fetching and len(engine.holdings.ledger):
        catch_up(engine, [symbol], fetching.note)
        rates = Rates(engine.context, engine.holdings.units([symbol]).values())
        catch_up(engine, rates.wanted, fetching.note)
    return symbol


def returns(
    session: Session,
    valuation: Valuation,
    benchmark: str,
    period: PortfolioPeriod,
    start: datetime.date | None = None,
    end: datetime.date | None = None,
) -> Returns:
    """From the store alone."""
    from stocktui.engine.portfolio.performance import performance

    profits, entries = valuation.profits, valuation.profits.book.entries
    if not entries:
        return Returns(None, benchmark, [])
    if end and end < entries[0].transaction.date:
        return Returns(None, benchmark, ["the ledger has nothing by that day"], is_past=True)
    latest = max(entries[-1].transaction.date, valuation.latest_day or datetime.date.min)
    last = min(end or latest, latest)
    first = start or first_day(period, last)
    if first and first > last:
        return Returns(None, benchmark, [f"nothing has happened since {last}"])
    if valuation.value is None and last == latest:
        return Returns(None, benchmark, ["no returns: nothing that is held has a value"])
    unit = session.engine.holdings.units([benchmark])[benchmark] or profits.rates.base
    bars = _bars(session, benchmark)
    against = (bars, Rates(session.engine.context, [unit]), unit) if bars else None
    series = performance(profits, partial(_in_todays_shares, session, valuation), against, first, last)
    notes = [missing_lots(profits.book)]
    if series.at_cost:
        notes.append(f"no prices, so counted at the price last traded: {listings.named(series.at_cost)}")
    if series.off_market:
        notes.append(
            f"cost far from its day's prices, so counted from that day's value: {some(series.off_market)}"
        )
    if series.benchmark is None:
        notes.append(f"{benchmark}, the benchmark, has no prices for the whole period")
    return Returns(series, benchmark, [*filter(None, notes)], last < latest)


def summary_rows(
    valuation: Valuation, period: Returns, risk: HoldingsRisk | None, messages: Messages | None = None
) -> Rows[SummaryRow]:
    """One row, or none if the ledger is empty."""
    profits = valuation.profits
    _tell(period, messages)
    unvalued = listings.named(each.symbol for each in valuation.positions if each.value is None)
    if messages and unvalued and not period.is_past:
        messages.note(f"the value leaves out {unvalued}")
    row = SummaryRow(
        value=None if period.is_past else valuation.value,
        beta=risk.beta if risk else None,
        bad_day=risk.bad_day if risk else None,
        benchmark_symbol=period.benchmark_symbol,
        cash=None if period.is_past else valuation.cash,
        day_profit=valuation.day_profit,
        profit=valuation.total("profit"),
        price_profit=valuation.total("price_profit"),
        currency_profit=valuation.total("currency_profit"),
        realised=float(sum(profits.realised.values())),
        dividends=float(sum(profits.dividends.values())),
        interest=float(profits.interest),
        fees=float(profits.fees),
        base=profits.rates.base,
    )
    if series := period.series:
        paid_in, irr = float(series.paid_in.sum()), series.irr
        row = replace(
            row,
            value=float(series.value[-1]) if period.is_past else row.value,
            twr=_per_cent(series.growth[-1]),
            irr=None if irr is None else 100 * irr,
            benchmark=None if series.benchmark is None else _per_cent(series.benchmark[-1]),
            max_drawdown=_per_cent(1 + series.drawdown.min()),
            first=series.days[0].item(),
            last=series.days[-1].item(),
            gain=round(float(series.value[-1]) - series.opening - paid_in, 8),
            paid_in=round(paid_in, 8),
        )
    return Rows(SummaryRow, [row] if profits.book.entries else [], messages)


def daily_rows(period: Returns, messages: Messages | None = None) -> Rows[DailyValueRow]:
    """A row for each calendar day."""
    _tell(period, messages)
    if (series := period.series) is None:
        return Rows(DailyValueRow, [], messages)
    against = [None] * len(series.days) if series.benchmark is None else map(_per_cent, series.benchmark)
    own = (series.days, series.value, series.paid_in.round(8) + 0.0, 100 * series.growth - 100)
    rows = zip(*(each.tolist() for each in own), against, (100 * series.drawdown).tolist(), strict=True)
    return Rows(DailyValueRow, [DailyValueRow(*row) for row in rows], messages)


def _tell(period: Returns, messages: Messages | None) -> None:
    if messages:
        for note in period.notes:
            messages.note(note)


def _per_cent(growth: float) -> float | None:
    return round(100 * (float(growth) - 1), 10) + 0.0 if math.isfinite(growth) else None


def _in_todays_shares(session: Session, valuation: Valuation, symbol: str) -> "Bars | None":
    """A symbol's bars, after the splits that only the ledger has."""
    from stocktui.engine.market.splits import apply_splits

    bars, splits = _bars(session, symbol), valuation.own_splits(symbol)
    if not (bars and splits):
        return bars
    # No step shows a split that is later than every bar.
    later = math.prod(ratio for day, ratio in splits if day > bars.days[-1].item())
    return apply_splits(bars, splits, no_note).scaled(1 / later)


def _bars(session: Session, symbol: str) -> "Bars | None":
    """A symbol's daily bars up to its quote, unless that is in doubt."""
    import numpy as np

    from stocktui.engine.market.bars import Bars

    (snapshot,) = session.engine.snapshots.of([symbol])
    bars, quote = session.engine.prices.stored(symbol), snapshot.quote
    if quote is None or (bars and (not snapshot.split_consistent or quote.day < bars.days[-1].item())):
        return bars
    today = Bars.of(
        symbol, "1d", [quote.day], close=[quote.price], low=[quote.low or np.nan], high=[quote.high or np.nan]
    )
    if not bars:
        return today
    earlier = bars.between(end=quote.day - datetime.timedelta(1)).rows
    if len(earlier) < len(bars):
        today.rows[["low", "high", "dividend"]] = bars.rows[["low", "high", "dividend"]][-1:]
    return Bars(symbol, "1d", np.concatenate([earlier, today.rows]))
