"""From models' quantiles to Forecasts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.model import Model, first_unseen
from stocktui.engine.forecast.result import LEVELS, Forecast, Step, chance_above
from stocktui.engine.forecast.targets import close_times, reports_between, target_times
from stocktui.engine.market import intervals
from stocktui.engine.market.bars import Floats, Ints, Times, as_dates
from stocktui.errors import StocktuiError, UsageError


@dataclass(frozen=True, eq=False)
class QuantileBatch:
    """The quantiles from many bars of one history. Where one model has none, the next stands in."""

    history: History
    origins: Ints
    horizons: Sequence[int]
    returns: Floats  # Shaped (origin, horizon, LEVELS).
    models: list[Model]
    model_index: Ints  # Shaped (origin, horizon): an index into `models`, or -1 for none.
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        model_of: Callable[[str], Model],
        history: History,
        origins: Ints,
        horizons: Sequence[int],
    ) -> "QuantileBatch":
        """Runs the models of `names` in turn. Raises the first one's reason if none gives any forecast."""
        returns = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
        model_index = np.full(returns.shape[:2], -1)
        models: list[Model] = []
        reasons, notes = [], []
        for name in names:
            rows = np.flatnonzero((model_index < 0).any(axis=1))
            if not len(rows):
                break
            try:
                model = model_of(name)
                found = model.quantiles(history, origins[rows], horizons)
            except UsageError:
                raise
            except StocktuiError as error:
                reasons.append(str(error))
                continue
            filled = (model_index[rows] < 0) & np.isfinite(found).all(axis=-1)
            returns[rows] = np.where(filled[..., None], found, returns[rows])
            model_index[rows] = np.where(filled, len(models), model_index[rows])
            models.append(model)
            if reasons and filled.any():
                notes.append(f"{reasons[0]}; {name} stands in")
            reasons.append(f"{history.bars.symbol}: {name} {_gap(found, horizons)}")
        if (model_index < 0).all():
            raise StocktuiError(reasons[0])
        if skipped := np.count_nonzero((model_index < 0).all(axis=1)):
            notes.append(
                f"{history.bars.symbol}: no forecast from {skipped:,} of those bars, "
                "which have too little history before them or no close above 0"
            )
        return cls(history, origins, horizons, returns, models, model_index, tuple(notes))

    def forecasts(self) -> Iterator[Forecast]:
        """A Forecast for each origin that has any quantiles."""
        bars = self.history.bars
        ends = target_times(self.history, self.origins, np.asarray(self.horizons))
        days = as_dates(ends.ravel(), bars.intraday)
        closes = bars.close[self.origins]
        prices = (closes[:, None, None] * np.exp(self.returns)).tolist()
        closed, reports = close_times(self.history, self.origins).tolist(), self._reports(ends)
        unseen = [first_unseen(model, bars) for model in self.models]
        for row, origin in enumerate(self.origins.tolist()):
            indices, close = self.model_index[row].tolist(), float(closes[row])
            steps = tuple(
                Step(
                    horizon,
                    days[row * len(indices) + column],
                    tuple(prices[row][column]),
                    chance_above(prices[row][column], close),
                    reports[row][column],
                    self.models[index].name,
                )
                for column, (horizon, index) in enumerate(zip(self.horizons, indices, strict=True))
                if index >= 0
            )
            if steps:
                in_sample = any(origin < unseen[index] for index in indices if index >= 0)
                yield Forecast(
                    bars.symbol,
                    steps[0].model,
                    bars.when(origin),
                    close,
                    close,
                    closed[row].replace(tzinfo=UTC),
                    steps,
                    in_sample,
                    notes=self.notes,
                )

    def _reports(self, ends: Times) -> list[list[bool | None]]:
        """Whether a report falls inside each horizon."""
        bars = self.history.bars
        # A weekly or monthly bar is stamped with its first day, and closes on its last.
        extra_days = max(intervals.seconds(bars.interval) // intervals.DAY - 1, 0)
        start = bars.days[self.origins, None].astype(np.int64) + extra_days
        end = ends.astype("M8[D]").astype(np.int64) + extra_days
        return reports_between(self.history, start, end)


def _gap(quantiles: Floats, horizons: Sequence[int]) -> str:
    """What a model left out of its answer."""
    known = np.isfinite(quantiles[..., 0])
    if not np.all(known.any(axis=1)):
        return "has no forecast from some bars"
    own = np.compress(known.all(axis=0), horizons).tolist()
    return f"looks only {', '.join(map(str, own))} bar{'' if own == [1] else 's'} ahead"
