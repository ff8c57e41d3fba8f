"""Forecasts, their records and their reasons."""

import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

import numpy as np

from stocktui.engine.features.histories import Histories, InputFiles
from stocktui.engine.features.history import History
from stocktui.engine.forecast import live_record, record, store
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.drivers import Drivers, explain
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.model import first_after, first_unseen
from stocktui.engine.forecast.next_days import RECORD, has_edge, hit_rate
from stocktui.engine.forecast.periods import with_periods
from stocktui.engine.forecast.quantile_batch import QuantileBatch
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import (
    BUILT_IN,
    DEFAULT,
    HEADLINE_HORIZONS,
    TIME_OF_DAY,
    Forecast,
    HitRate,
)
from stocktui.engine.forecast.score_rows import LiveScore
from stocktui.engine.forecast.targets import bars_between
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.market.quote import Trade
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.runtime.database import StoreError
from stocktui.errors import Cancelled, StocktuiError
from stocktui.version import __version__

T = TypeVar("T")
EVERY_HORIZON = tuple(range(1, limits.HORIZON + 1))
_AT_ONCE = 25  # Symbols to a write.
_MOST_KEPT = 500


class Forecasts:
    """Runs models on histories, keeps each symbol's latest forecast, and scores past ones."""

    def __init__(
        self,
        context: Context,
        histories: Histories,
        catalogue: Catalogue,
        trade_of: Callable[[str], Trade | None],
    ) -> None:
        self._context = context
        self._models = catalogue
        self._histories = histories
        self._trade_of = trade_of
        self._kept: dict[Hashable, Any] = {}

    def history(self, symbol: str) -> History:
        """A symbol's history from the store, with whatever the symbol's model reads."""
        history = self._histories.stored(
            symbol, exogenous=self._models.exogenous(self._models.name_for(symbol))
        )
        if not history:
            raise StocktuiError(f"{symbol}: no finished daily bars are stored yet")
        return history

    def load(
        self, source: SymbolOrFile, model: str | None, interval: str | None, files: InputFiles, note: Note
    ) -> list[History]:
        """A source's histories, with the bars and the series that `model`, or else each one's own, reads."""
        models = self._models
        if isinstance(source, str):
            exogenous = set(models.exogenous(model or models.name_for(source)))
            if "headlines" in exogenous and not files.headlines:
                self._histories.refresh_headlines(source, note)
        else:  # A file's symbols are not known until it is read.
            exogenous = set(models.exogenous(model)) if model else models.exogenous_in_use()
        interval = interval or (models.interval(model) if model else None)
        found = self._histories.load(source, interval=interval, exogenous=exogenous, files=files, note=note)
        for history in found:
            name = model or models.name_for(history.bars.symbol)
            if "headlines" in models.exogenous(name) and "headlines" not in history.exogenous:
                note(f"{history.bars.symbol}: {name} reads headlines, and none are stored for these bars")
        return found

    def latest(self, symbol: str) -> Forecast:
        """A symbol's forecast at every horizon, from its latest price."""
        return self.live(self.at_close(symbol))

    def live(self, forecast: Forecast) -> Forecast:
        """A symbol's forecast from its last bar, brought up to its stored quote if that is later."""
        try:
            trade = self._trade_of(forecast.symbol)
            return from_price(forecast, trade) if trade else forecast
        except StocktuiError as error:
            return replace(forecast, why_not_live=f"{error}, so this is from the last close")

    def at_close(self, symbol: str) -> Forecast:
        """The stored forecast from the last close, made again only when the bars, dates or model change."""
        forecast, keep = self._latest(symbol)
        keep()
        return forecast

    def refresh(self, symbols: Sequence[str]) -> None:
        """Brings the stored forecasts up to date. Where there can be none, `at_close` says why."""
        for first in range(0, len(symbols), _AT_ONCE):
            if self._context.closing.is_set():
                raise Cancelled
            writes = []
            for symbol in symbols[first : first + _AT_ONCE]:
                with suppress(StocktuiError):
                    writes.append(self._latest(symbol)[1])
            with self._context.db.write():
                for write in writes:
                    write()

    def now(
        self, history: History, model: str | None, horizons: Sequence[int], from_file: bool = False
    ) -> Forecast:
        """The forecast from the last bar. It goes on the live record, at every horizon."""
        whole = self.as_of(history, None, model)
        forecast = self._narrowed(whole, history, model, horizons)
        try:
            self._issue(whole, history, from_file)
        except StoreError as error:
            return replace(forecast, notes=(*forecast.notes, f"not on the live record: {error}"))
        return forecast

    def as_of(
        self,
        history: History,
        day: date | None,
        model: str | None = None,
        horizons: Sequence[int] = EVERY_HORIZON,
    ) -> Forecast:
        """The forecast from the close of `day`, or the last one before it."""
        history = history[: _origins(history, None, day)[-1] + 1]
        (whole,) = self._quantiles(history, np.array([len(history) - 1]), model, EVERY_HORIZON).forecasts()
        return self._narrowed(self._completed(whole, history), history, model, horizons)

    def since(
        self,
        history: History,
        first: date,
        last: date | None,
        horizons: Sequence[int],
        model: str | None = None,
        for_odds: bool = False,
    ) -> Iterator[Forecast]:
        """The forecast from each bar of those days that has one. It is far quicker if not `for_odds`."""
        origins = _origins(history, first, last)
        if not for_odds:
            return self._quantiles(history, origins, model, horizons).forecasts()
        return (
            with_periods(forecast, history[: first_after(history.bars, forecast.as_of)])
            for forecast in self._quantiles(history, origins, model, EVERY_HORIZON).forecasts()
        )

    def log_returns(self, history: History, origins: Ints, horizons: Sequence[int]) -> Floats:
        """What `Model.quantiles` gives for the symbol's own model, with others standing in as usual."""
        return self._quantiles(history, origins, None, horizons).returns

    def record(
        self,
        history: History,
        model: str | None = None,
        since: date | None = None,
        horizons: Sequence[int] = HEADLINE_HORIZONS,
        note: Note = no_note,
    ) -> record.Record:
        """Walks forward over the bars after the model's cut-off, beside each baseline."""
        bars = history.bars
        name = self._models.name_for(bars.symbol)
        try:
            judged = self._models.model(model or (_default_for(history) if name == DEFAULT else name))
        except StocktuiError as error:
            if model:
                raise
            note(f"{error}; {DEFAULT} stands in")
            judged = self._models.model(DEFAULT)
        origins, unseen = _origins(history, since, None), first_unseen(judged, bars)
        if unseen >= len(bars):
            raise StocktuiError(f"{bars.symbol}: no bars after {judged.name}'s cut-off, {judged.cutoff}")
        if since and origins[0] < unseen:
            note(f"only bars after {judged.name}'s cut-off, {judged.cutoff}, count")
        origins = origins[origins >= unseen] if since or judged.cutoff else origins[-RECORD:]
        ours = judged.quantiles(history, origins, horizons)
        if skipped := np.count_nonzero(np.isnan(ours).all(axis=(1, 2))):
            note(f"{bars.symbol}: {judged.name} has no forecast from {skipped:,} of {len(origins):,} bars")
        found = {judged.name: ours} | self._models.baselines(history, origins, horizons, note)
        return replace(record.record(history, origins, horizons, found), old=self._models.is_old(judged.name))

    def hit_rate(self, forecast: Forecast) -> HitRate | None:
        """How the next-day range of the model behind a forecast has held in a year. None with too few."""
        with suppress(StocktuiError):
            return self.run_cached(hit_rate, forecast.model, self.history(forecast.symbol))
        return None

    def live_record(
        self, history: History, horizons: Sequence[int] = HEADLINE_HORIZONS, from_file: bool = False
    ) -> list[LiveScore]:
        return live_record.score(
            history, store.issued(self._context.db, _source(history, from_file)), horizons
        )

    def drivers(self, history: History, forecast: Forecast, horizon: int = 1) -> Drivers | None:
        """Why a range is as wide as it is. None unless it is from `quantile-lstm` or a refit of it."""
        name = forecast.model_at(horizon)
        if not isinstance(self._models.model(name), RangeModel):
            return None
        return self.run_cached(explain, name, history, first_after(history.bars, forecast.as_of) - 1, horizon)

    def run_cached(self, run: Callable[..., T], name: str, history: History, *more: Hashable) -> T:
        """Runs a model only if it or the history has changed, since a screen asks again at each quote."""
        key = (run, name, self._models.version(name), history.bars.symbol, _digest(history), more)
        kept = self._kept = self._kept if len(self._kept) < _MOST_KEPT else {}
        if key not in kept:
            kept[key] = run(self._models.model(name), history, *more)
        found: T = kept[key]
        return found

    def _quantiles(
        self, history: History, origins: Ints, model: str | None, horizons: Sequence[int]
    ) -> QuantileBatch:
        # Whoever asks for a built-in model by name wants its answer or its reason, and no other's.
        alone = model in BUILT_IN
        stand_ins = () if alone else (_default_for(history), "ewma")
        own = self._models.name_for(history.bars.symbol)
        names = [model or (_default_for(history) if own == DEFAULT else own), *stand_ins]
        return QuantileBatch.of(list(dict.fromkeys(names)), self._models.model, history, origins, horizons)

    def _narrowed(
        self, whole: Forecast, history: History, model: str | None, horizons: Sequence[int]
    ) -> Forecast:
        """A forecast from the last bar, at only some of its horizons."""
        steps = tuple(step for step in whole.steps if step.horizon in horizons)
        if steps == whole.steps or (len(steps) == len(horizons) and not whole.notes):
            return replace(whole, steps=steps)
        # The notes may be of horizons that are left out.
        (own,) = self._quantiles(history, np.array([len(history) - 1]), model, horizons).forecasts()
        edge = whole.edge and own.model == whole.model
        return replace(
            whole, model=own.model, steps=own.steps, in_sample=own.in_sample, notes=own.notes, edge=edge
        )

    def _completed(self, forecast: Forecast, history: History) -> Forecast:
        """The forecast with its edge, report and periods, which are too slow for each bar of `since`."""
        today = history.bars.time[-1].item().date()
        reports = [
            report
            for report in history.earnings or ()
            if report.day > today or (report.day == today and report.when != "before_open")
        ]
        report = reports[0] if reports and forecast.steps[-1].earnings else None
        edge = has_edge(self._models.model(forecast.model), history)
        return with_periods(replace(forecast, edge=edge, report=report), history)

    def _latest(self, symbol: str) -> tuple[Forecast, Callable[[], None]]:
        """The forecast, with the write that keeps it, so that many can share a transaction."""
        db, name = self._context.db, self._models.name_for(symbol)
        versions = " ".join(str(self._models.version(each)) for each in (name, DEFAULT))
        data = (
            _digest(self.history(symbol)) if self._models.exogenous(name) else self._histories.version(symbol)
        )
        stamp = f"{__version__} {name} {versions} {data}"
        if stored := store.latest(db, symbol, stamp):
            return stored, lambda: None
        history = self.history(symbol)
        try:
            # One pass gives the bar before too. If either needs a note, the last is asked for alone.
            both = list(
                self._quantiles(history, np.arange(len(history))[-2:], None, EVERY_HORIZON).forecasts()
            )
            forecast = self.as_of(history, None) if both[-1].notes else self._completed(both[-1], history)
        except StocktuiError:
            store.drop_latest(db, symbol)
            raise
        last = both[0].steps[0] if both[0].as_of < forecast.as_of else None
        summary = forecast.summary(last)

        def keep() -> None:
            with suppress(StoreError), db.write():  # A full disk need not hide the forecast.
                store.keep_latest(db, stamp, summary, forecast)
                self._issue(forecast, history, from_file=False)

        return forecast, keep

    def _issue(self, forecast: Forecast, history: History, from_file: bool) -> None:
        now = self._context.now()
        # The first range stands for good, so it waits for any report that it may not know of yet.
        awaited = (
            not from_file
            and history.earnings is None
            and self._histories.earnings_dates.awaited(history.bars.symbol)
        )
        if history.bars.interval == "1d" and not forecast.in_sample and not awaited:
            for issued in live_record.pending(forecast, history.calendar, now):
                store.issue(self._context.db, _source(history, from_file), issued, now)


def _default_for(history: History) -> str:
    return TIME_OF_DAY if history.bars.intraday and not history.bars.segment.any() else DEFAULT


def _origins(history: History, first: date | None, last: date | None) -> Ints:
    bars = history.bars
    origins = np.arange(len(bars))[bars_between(history, first, last)]
    if not len(origins):
        has = f"it has {bars.when(0)} to {bars.when(-1)}" if len(bars) else "it has none"
        raise StocktuiError(f"{bars.symbol}: no finished bars in those dates; {has}")
    return origins


def _source(history: History, from_file: bool) -> str:
    """The name of a series on the live record. A file may hold anything, so it has a record of its own."""
    return f"{history.bars.symbol} file" if from_file else history.bars.symbol


def _digest(history: History) -> int:
    digest = zlib.crc32(history.bars.rows.tobytes(), zlib.crc32(repr(history.earnings).encode()))
    for name in sorted(history.exogenous):
        digest = zlib.crc32(history.exogenous[name].tobytes(), digest)
    return digest
