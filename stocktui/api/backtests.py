"""Backtests of a rule, or of a model's calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import repeat
from numbers import Real
from typing import Literal, TypeVar

import msgspec
import numpy as np

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.rows import BarTime, LazyRows, Messages, Rows
from stocktui.api.screens import benchmark_for, closed_by, saved_filter, stored_bars
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis import backtest
from stocktui.engine.analysis.backtest import USUAL_COST, Backtest, BacktestTrade
from stocktui.engine.analysis.evaluation import evaluate
from stocktui.engine.analysis.expressions import Expression, read_condition
from stocktui.engine.analysis.panel import Panel
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars, Floats, as_dates, day_span
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.refresh.catch_up import catch_up_for
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.engine.runtime.text import some
from stocktui.errors import StocktuiError, UsageError

R = TypeVar("R", bound=msgspec.Struct)
BacktestView = Literal["summary", "trades", "equity"]
_HIGHEST_COST = 10  # Per cent a side.


class BacktestRow(msgspec.Struct, frozen=True):
    """One symbol's backtest beside buying and holding. All but counts and ratios are in per cent."""

    symbol: str
    total_return: float
    hold_return: float
    trades: int
    exposure: float
    max_drawdown: float  # 0 or less, like the next.
    hold_drawdown: float
    win_rate: float | None
    average_win: float | None
    average_loss: float | None
    profit_factor: float | None  # The winning trades' returns over the losing ones'.
    average_bars: float | None
    p_value: float | None  # The chance of so large a difference from holding by noise alone.
    verdict: str
    first: BarTime
    last: BarTime
    dividends: bool


class EquityRow(msgspec.Struct, frozen=True, gc=False):
    """What 1 was worth at a close, by the signals and by holding, and the first's drawdown in per cent."""

    symbol: str
    date: BarTime
    equity: float
    hold: float
    drawdown: float


class BacktestRows(Rows[R]):
    """The rows of `backtest`, with each symbol's test in full."""

    tests: Sequence[Backtest]


AnyBacktestRows = BacktestRows[BacktestRow] | BacktestRows[BacktestTrade] | BacktestRows[EquityRow]


class BacktestsApi(Api):
    @read_only
    def backtest(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        rule: str | None = None,
        exit: str | None = None,
        model: str | None = None,
        start: Day | None = None,
        end: Day | None = None,
        cost: float = USUAL_COST,
        view: BacktestView = "summary",
        day_first: bool | None = None,
    ) -> AnyBacktestRows:
        """What a rule, or a model's calls, would have made beside buying and holding.

        A close's signal fills at the next open with all the equity, after costs, with dividends where known.

        Parameters
        ----------
        sources
            Symbols or price files. With none, and no list, those of the watchlist last in view.
        rule
            Hold while this condition is true, such as "close > sma(200)".
        exit
            Once the rule has bought, hold until this condition is true.
        model
            In place of a rule, hold while this saved model calls a rise. Only bars after its cut-off count.
        cost
            Per cent of each purchase and of each sale.
        view
            The kind of rows: one for each symbol, for each trade, or for each bar.
        """
        session, messages = self._session, self._session.messages()
        arguments.check_choice(view, BacktestView, "view")
        if (rule is None) == (model is None):
            raise UsageError("give either a `rule` or a `model`")
        if exit is not None and rule is None:
            raise UsageError("`exit` goes with a `rule`")
        tester = _Tester(session, *arguments.days(start, end), _checked_cost(cost), day_first, messages)
        rules = []
        for name, text in {"rule": rule, "exit": exit}.items():
            with arguments.naming(name):
                rules += [] if text is None else [checked_rule(text)]
        if model is not None:
            self._engine.catalogue.horizons(model)
        list = arguments.list_or_current(session, sources, list)
        wanted = arguments.sources(session, sources, list, messages)
        tests = tester.of_rules(wanted, rules) if model is None else tester.of_model(wanted, model)
        if without := [test.symbol for test in tests if not test.opens_known]:
            messages.note(f"where no open is known, signals fill at that bar's close: {some(without)}")
        if len(tests) > 1:
            messages.note(backtest.overall(tests))
        if tests and (saved := saved_filter(session, list)):
            messages.note(
                f"{saved.name} has those that pass {saved.filter} today, which is hindsight: "
                "to test that condition, put it in the rule"
            )
        if tests:
            messages.note(backtest.SURVIVORS)
        return backtest_rows(tests, view, messages)


def checked_rule(text: str) -> Expression:
    rule = read_condition(text)
    rule.require_history("in a backtest")
    return rule


def typed_cost(text: str) -> float:
    return _checked_cost(parse_number(text.removesuffix("%")))


def _checked_cost(cost: float) -> float:
    if not (isinstance(cost, Real) and 0 <= cost <= _HIGHEST_COST):
        raise UsageError(f"`cost` takes per cent a side, from 0 to {_HIGHEST_COST}")
    return float(cost)


def backtest_rows(
    tests: Sequence[Backtest], view: BacktestView, messages: Messages | None = None
) -> AnyBacktestRows:
    rows: AnyBacktestRows
    if view == "trades":
        rows = BacktestRows(BacktestTrade, [trade for test in tests for trade in test.trades()], messages)
    elif view == "equity":
        rows = BacktestRows(EquityRow, LazyRows(tests, (len(t.times) for t in tests), _equity_rows), messages)
    else:
        rows = BacktestRows(BacktestRow, [summary(test) for test in tests], messages)
    rows.tests = tests
    return rows


def summary(test: Backtest) -> BacktestRow:
    returns = test.trade_returns
    wins, losses = returns[returns > 0], returns[returns <= 0]
    first, last = as_dates(test.times[[0, -1]], test.intraday)
    chance, verdict = backtest.verdict(test.advantage)
    return BacktestRow(
        test.symbol,
        test.total_return,
        test.hold_return,
        trades=len(returns),
        exposure=test.exposure,
        max_drawdown=float(backtest.drawdown(test.equity).min()),
        hold_drawdown=float(backtest.drawdown(test.hold).min()),
        win_rate=100 * len(wins) / len(returns) if len(returns) else None,
        average_win=_mean(wins),
        average_loss=_mean(losses),
        profit_factor=float(wins.sum() / -losses.sum()) if losses.any() else None,
        average_bars=_mean((test.exits - test.entries).astype(float)),
        p_value=chance,
        verdict=verdict if len(returns) else "it never bought",
        first=first,
        last=last,
        dividends=test.dividends,
    )


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _equity_rows(test: Backtest, part: slice) -> Iterator[EquityRow]:
    figures = (each[part].tolist() for each in (test.equity, test.hold, backtest.drawdown(test.equity)))
    return map(EquityRow, repeat(test.symbol), as_dates(test.times[part], test.intraday), *figures)


@dataclass(frozen=True)
class _Tester:
    """Runs one call's backtests, a source at a time. One that fails is recorded."""

    session: Session
    start: date | None
    end: date | None
    cost: float
    day_first: bool | None
    messages: Messages

    def of_rules(self, wanted: Sequence[SymbolOrFile], rules: Sequence[Expression]) -> list[Backtest]:
        session, messages, undecided = self.session, self.messages, []
        catch_up_for(session.engine, wanted, rules, messages.note)
        benchmark = benchmark_for(session, rules, messages)

        def run(whole: Bars) -> list[Backtest]:
            bars = closed_by(session, whole, self.end)
            first = self._first(bars, whole)
            enter, *leave = (values[0, first:] for values in evaluate(rules, Panel([bars], benchmark)))
            if np.isnan(enter).all():
                undecided.append(bars.symbol)
            held = backtest.until(enter == 1, leave[0] == 1) if leave else enter == 1
            return [backtest.simulate(bars[first:], held, self.cost)]

        def run_source(source: SymbolOrFile) -> list[Backtest]:
            found = {bars.symbol: bars for bars in stored_bars(session, source, self.day_first, messages)}
            return messages.gather(found, lambda symbol: run(found[symbol]))

        tests = messages.gather(wanted, run_source)
        if undecided:
            messages.note(
                f"the rule lacks a value on every bar, as with too short a history: {some(undecided)}"
            )
        return tests

    def of_model(self, wanted: Sequence[SymbolOrFile], name: str) -> list[Backtest]:
        from stocktui.api.histories import histories

        tests = []
        for _, history in histories(
            self.session, list(wanted), name, None, None, self.day_first, self.messages
        ):
            try:
                tests.append(self._of_calls(history, name))
            except StocktuiError as error:
                self.messages.fail(history.bars.symbol, error)
        return tests

    def _of_calls(self, whole: History, name: str) -> Backtest:
        from stocktui.engine.forecast.model import first_unseen

        catalogue, symbol = self.session.engine.catalogue, whole.bars.symbol
        model, history = catalogue.model(name), whole[: len(closed_by(self.session, whole.bars, self.end))]
        first, unseen = self._first(history.bars, whole.bars), first_unseen(model, history.bars)
        if unseen >= len(history) - 1:
            raise StocktuiError(f"{symbol}: too few bars after {name}'s cut-off, {model.cutoff}")
        if first < unseen:
            self.messages.note(f"only bars after {name}'s cut-off, {model.cutoff}, count")
        origins = np.arange(max(first, unseen), len(history))
        quantiles = model.quantiles(history, origins, catalogue.horizons(name)[:1])
        if silent := np.count_nonzero(np.isnan(quantiles).all(axis=(1, 2))):
            self.messages.note(
                f"{symbol}: {name} has no call on {silent:,} of {len(origins):,} bars, so stays out"
            )
        return backtest.simulate_calls(history.bars, origins, quantiles, self.cost)

    def _first(self, bars: Bars, whole: Bars) -> int:
        """The index of the period's first bar among `bars`, which are `whole` up to its end."""
        days = (
            self.session.engine.prices.calendars.of(bars).days_of(bars)
            if bars and bars.intraday
            else bars.time
        )
        if (first := int(day_span(days, self.start, None).start)) >= len(bars):
            raise StocktuiError(
                f"no finished bars in those dates; it has {whole.when(0)} to {whole.when(-1)}"
            )
        return first
