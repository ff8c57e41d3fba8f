"""A portfolio's value day by day, and its returns.

Money that comes or goes is taken at the prices of that day's trades, so it changes no return.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyxirr

from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.portfolio.book import BookEntry
from stocktui.engine.portfolio.profits import Profits
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.transaction import END_OF_DAY, TRADES, multiplier

_OFF_MARKET = 1.25  # A lot opened this far outside its day's prices has an older cost than its date.
_DUST = 1e-7  # Less money than this is rounding.


@dataclass(frozen=True, eq=False)
class Performance:
    """A portfolio at the end of each calendar day. Sums are in the base currency."""

    days: Times
    value: Floats
    paid_in: Floats  # That day, less what was taken out.
    growth: Floats  # What 1 had become since the start, time-weighted.
    opening: float  # The value that the period starts with.
    benchmark: Floats | None  # The same growth, with dividends put back in.
    at_cost: list[str]  # The symbols that have no prices, and are carried at their last trade's.
    off_market: list[str]  # Those with a lot that counts from its first day's value, and not its cost.

    @property
    def drawdown(self) -> Floats:
        fall: Floats = self.growth / np.maximum.accumulate(np.maximum(self.growth, 1)) - 1
        return fall

    @property
    def irr(self) -> float | None:
        """The yearly rate at which what was paid in would have grown to the last value."""
        flows = -self.paid_in
        flows[0] -= self.opening
        flows[-1] += self.value[-1]
        if len(paid := np.flatnonzero(abs(flows) > _DUST)) < 2 or self.value.min() < -_DUST:
            return None
        years = max(paid[-1] - paid[0], 30) / 365
        guess = float(np.clip(max(self.growth[-1], 0) ** (1 / years) - 1, -0.9, 10))
        rate = pyxirr.xirr(self.days[paid], flows[paid], guess=guess, silent=True)
        return rate if rate is not None and math.isfinite(rate) else None


def performance(
    profits: Profits,
    bars_of: Callable[[str], Bars | None],
    benchmark: tuple[Bars, Rates, str] | None,
    start: date | None,
    end: date,
) -> Performance:
    """From the close of `start`, or else the first transaction. `benchmark` has the rates of its unit."""
    entries = [entry for entry in profits.book.entries if entry.transaction.date <= end]
    ledger = _Days(profits, entries[0].transaction.date, end)
    by_symbol: defaultdict[str, list[BookEntry]] = defaultdict(list)
    for entry in entries:
        row = entry.transaction
        if row.type in (*TRADES, "transfer", "split"):
            by_symbol[row.symbol].append(entry)
        else:
            income = entry.cash if row.type in ("dividend", "fee") else -(row.fee or 0)
            ledger.income[ledger.place(row.date)] += float(income) * ledger.rate_of(entry)
    at_cost = [symbol for symbol, own in by_symbol.items() if not ledger.add(symbol, own, bars_of(symbol))]
    ledger.add_cash()
    growth = np.cumprod(ledger.returns(), dtype=np.float64)
    gain = ledger.overnight + ledger.after + ledger.trading + ledger.income
    paid_in = np.diff(ledger.value, prepend=0) - gain
    is_part = start is not None and ledger.place(start) >= 0
    first = ledger.place(start) if start and is_part else 0
    if is_part:
        growth, paid_in[first] = growth / (growth[first] or np.nan), 0
    return Performance(
        ledger.days[first:],
        ledger.value[first:],
        paid_in[first:],
        growth[first:],
        float(ledger.value[first]) if is_part else 0,
        benchmark and _benchmark(*benchmark, ledger.days[first:]),
        at_cost,
        ledger.off_market,
    )


class _Days:
    """Sums for each calendar day, to which the symbols and the cash are added in turn."""

    def __init__(self, profits: Profits, first: date, last: date) -> None:
        self._profits, self._first = profits, first
        self.days = np.arange(np.datetime64(first), np.datetime64(last) + np.timedelta64(1, "D"))
        self.value, self.shorts, self.bought = np.zeros((3, len(self.days)))
        # A day's gain has four parts: on what was held, up to the day's trades; on what was held after them;
        # within the trades, with their fees; and dividends, less other fees.
        self.overnight, self.after, self.trading, self.income = np.zeros((4, len(self.days)))
        self.off_market: list[str] = []
        self._with_cash = {account for account, _ in profits.cash.balances}
        self._rates: dict[str | None, Floats] = {}

    def place(self, day: date) -> int:
        return (day - self._first).days

    def rates(self, unit: str | None) -> Floats:
        """0 throughout for a unit that has none, which leaves its sums out."""
        if unit not in self._rates:
            self._rates[unit] = _daily(self._profits.rates, unit, self.days)
        return self._rates[unit]

    def rate_of(self, entry: BookEntry) -> float:
        row = entry.transaction
        return float(self.rates(self._profits.unit_of(row.symbol, row.currency))[self.place(row.date)])

    def add(self, symbol: str, entries: list[BookEntry], bars: Bars | None) -> bool:
        """Adds a symbol's value and gains. Says whether it had prices."""
        rows = [entry.transaction for entry in entries]
        at = np.array([self.place(row.date) for row in rows])
        shares = np.array([float(entry.shares) for entry in entries])
        rate = np.array([self.rate_of(entry) for entry in entries])
        cash = np.array([float(entry.cash - entry.missing) for entry in entries]) * rate
        costs = np.array([float(row.gross or 0) for row in rows]) * rate
        is_trade = np.array([row.type in TRADES and row.sequence != END_OF_DAY for row in rows]) & (cash != 0)
        is_trade |= np.array([row.type in TRADES and row.gross == 0 for row in rows])
        fees = np.array([float(row.fee or 0) for row in rows]) * rate * (shares != 0)
        with np.errstate(all="ignore"):
            price = np.where(is_trade, np.maximum(-(cash + fees) / shares, 0), costs / abs(shares))
        is_priced = np.isfinite(price) & (is_trade | (price > 0))
        close, low, high = self._prices(symbol, bars)
        has_prices = not np.isnan(close[-1])
        opens = np.array([row.type in ("buy", "short") for row in rows])
        # Where the cash is on record, what was paid is not in doubt.
        is_off = opens & np.array([row.account not in self._with_cash for row in rows])
        is_off &= (price > high[at] * _OFF_MARKET) | (price < low[at] / _OFF_MARKET)
        self.off_market += [symbol] if (is_trade & is_off).any() else []
        is_trade &= ~is_off
        fills = np.full(len(close), np.nan)
        fills[at[is_priced]] = price[is_priced]
        close = np.where(np.isnan(close), _carried(fills), close)
        # Shares that have had no price at all count from the first that they get.
        close = np.nan_to_num(_carried(close[::-1])[::-1])

        def daily(values: Floats) -> Floats:
            return np.bincount(at, values, len(close)).astype(float)

        held = np.cumsum(daily(shares))
        held[abs(held) < 1e-12 * abs(shares).max()] = 0
        traded = daily(abs(shares) * is_trade)
        turnover = daily(abs(shares) * np.where(is_trade & is_priced, price, 0))
        mark = np.divide(turnover, traded, out=close.copy(), where=traded > 0)
        moved = daily(shares * ~is_trade) * (close - mark)  # Shares that came or went, at the close.
        self.overnight[1:] += held[:-1] * (mark[1:] - close[:-1])
        self.after += held * (close - mark) - moved
        self.trading += daily(np.where(is_trade, cash + shares * mark[at], -fees))
        self.bought += daily(abs(cash) * (is_trade & opens))
        self.value += held * close
        self.shorts += np.maximum(-held * close, 0)
        return has_prices

    def add_cash(self) -> None:
        changes: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(self.days)))
        for day, currency, change in self._profits.cash.changes:
            if self.place(day) < len(self.days):
                changes[currency][self.place(day)] += float(change)
        for currency, daily in changes.items():
            balance, rates = np.cumsum(daily), self.rates(currency)
            self.value += balance * rates
            self.overnight[1:] += balance[:-1] * np.diff(rates)

    def returns(self) -> Floats:
        """Each day's growth. With no cash on record, a short ties up as much money as it is worth."""
        has_cash = bool(self._with_cash)
        capital = np.where(has_cash & (self.value > 0), self.value, self.value + 2 * self.shorts)
        before, after = np.append(0, capital[:-1]), capital - self.after
        during = np.maximum.reduce([before, after - self.trading, 0 * after if has_cash else self.bought])
        # A dividend that comes after the last sale was earned by what was held until then.
        earning = _carried(np.where(before > _DUST, before, np.where(during > _DUST, during, np.nan)))
        parts = ((self.overnight + self.income, earning), (self.trading, during), (self.after, after))
        growth = np.ones(len(self.days))
        for gain, base in parts:
            growth *= np.maximum(1 + np.divide(gain, base, out=np.zeros_like(gain), where=base > _DUST), 0)
        return growth

    def _prices(self, symbol: str, bars: Bars | None) -> Floats:
        """The close, low and high of one unit on each day, in the base currency. NaN before the first."""
        rates = self.rates(self._profits.unit_of(symbol)) * multiplier(symbol)
        if not bars or not rates.any():
            return np.full((3, len(self.days)), np.nan)
        latest = bars.days.searchsorted(self.days, "right") - 1
        columns = np.array([bars.close, np.fmin(bars.low, bars.close), np.fmax(bars.high, bars.close)])
        prices: Floats = np.where(latest >= 0, columns[:, latest], np.nan) * rates
        prices[1:, self.days > bars.days[-1] + np.timedelta64(5, "D")] = np.nan
        return prices


def _benchmark(bars: Bars, rates: Rates, unit: str, days: Times) -> Floats | None:
    """None if its prices do not span the period."""
    bars = bars[bars.close > 0]
    if not bars or bars.days[0] > days[0] or bars.days[-1] < days[-1] - np.timedelta64(10, "D"):
        return None
    wealth = np.append(1, (bars.close[1:] + bars.dividend[1:]) / bars.close[:-1]).cumprod()
    wealth = wealth[bars.days.searchsorted(days, "right") - 1] * _daily(rates, unit, days)
    return wealth / wealth[0] if wealth[0] else None


def _daily(rates: Rates, unit: str | None, days: Times) -> Floats:
    return np.array([float(rates.on(unit, day) or 0) for day in days.tolist()])


def _carried(values: Floats) -> Floats:
    """Each NaN replaced by the last number before it."""
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]
