"""Every model by its name: the shipped one, the baselines and the user's own."""

from collections.abc import Sequence
from functools import lru_cache

from stocktui.engine.features.history import History
from stocktui.engine.forecast.baselines import Baseline
from stocktui.engine.forecast.model import Model
from stocktui.engine.forecast.point import PointModel
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import BASELINES, BUILT_IN, DEFAULT, HEADLINE_HORIZONS, TIME_OF_DAY
from stocktui.engine.forecast.saved_models import SHIPPED, SavedModel, SavedModels, read
from stocktui.engine.forecast.stored_estimates import StoredEstimates
from stocktui.engine.forecast.time_of_day import TimeOfDay
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.context import Context, Note
from stocktui.errors import StocktuiError, UsageError

_OPEN_AT_ONCE = 16


class Catalogue:
    """Finds a model by its name, and keeps the last few open."""

    def __init__(self, context: Context, saved: SavedModels) -> None:
        self._context = context
        self.saved = saved
        self._estimates = StoredEstimates(context)
        self._opened = lru_cache(_OPEN_AT_ONCE)(self._open)

    def name_for(self, symbol: str) -> str:
        """The model chosen for the symbol, else the one in the settings."""
        return self.saved.chosen().get(symbol.upper(), self._context.settings.forecast.model)

    def horizons(self, name: str | None) -> tuple[int, ...]:
        """The horizons to show by default. This is also where a mistyped name is caught."""
        if name is None or name in BUILT_IN:
            return HEADLINE_HORIZONS
        if name not in (saved := self.saved.names()):
            known = ", ".join([*BUILT_IN, *saved[:20]])
            raise UsageError(f"`model`: no model is called {name[:100]}: try {known}")
        return point.encoding.horizons if (point := self._point(name)) else HEADLINE_HORIZONS

    def interval(self, name: str) -> str | None:
        """The interval of the bars to make for the model. None leaves a source its own."""
        return point.interval if (point := self._point(name)) and point.interval != "1d" else None

    def model(self, name: str) -> Model:
        if name in BASELINES:
            return Baseline(name, self._estimates)
        if name == TIME_OF_DAY:
            return TimeOfDay()
        return self._opened(name, self.version(name))

    def baselines(
        self, history: History, origins: Ints, horizons: Sequence[int], note: Note
    ) -> dict[str, Floats]:
        """The quantiles of each baseline. One that has no answer is named to `note`, and left out."""
        answers = {}
        for name in BASELINES if len(origins) else ():
            try:
                answers[name] = self.model(name).quantiles(history, origins, horizons)
            except StocktuiError as error:
                note(str(error))
        return answers

    def version(self, name: str) -> int:
        """A number that changes with the model's file, since a deleted model's name can come back."""
        try:
            return (SHIPPED if name == DEFAULT else self.saved.path(name)).stat().st_mtime_ns
        except (OSError, StocktuiError):
            return 0

    def exogenous(self, name: str) -> tuple[str, ...]:
        """The series of `History.exogenous` that the model reads."""
        return tuple(point.exogenous) if (point := self._point(name)) else ()

    def exogenous_in_use(self) -> set[str]:
        """The exogenous series that any symbol's own model reads."""
        in_use = {self._context.settings.forecast.model, *self.saved.chosen().values()}
        return {series for name in in_use for series in self.exogenous(name)}

    def is_old(self, name: str) -> bool:
        return name not in BUILT_IN and self.saved.load(name).card.is_old(self._context.now())

    def shipped(self) -> SavedModel:
        return read(SHIPPED)

    @staticmethod
    def open(saved: SavedModel) -> Model:
        return PointModel(saved) if saved.card.kind == "point" else RangeModel(saved)

    def _point(self, name: str) -> PointModel | None:
        try:
            model = self.model(name)
        except StocktuiError:
            return None  # Forecasting with it says why.
        return model if isinstance(model, PointModel) else None

    def _open(self, name: str, _version: int) -> Model:
        return self.open(self.shipped() if name == DEFAULT else self.saved.load(name))
