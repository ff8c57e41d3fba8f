"""Training a model, and scoring it on bars that it never saw."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeVar

import msgspec

from stocktui.api import arguments, models
from stocktui.api.arguments import Day, File, Words
from stocktui.api.rows import BarTime, Messages, Rows, row_from
from stocktui.api.session import Api, Session
from stocktui.engine.forecast import saved_models
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market import intervals
from stocktui.engine.market.bars import as_dates
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.refresh.catch_up import within_budget
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NewsCoverage, Result, TrainingRun, Watcher, unwatched
from stocktui.engine.training.sources import Sources
from stocktui.errors import Cancelled, UsageError

R = TypeVar("R", bound=msgspec.Struct)
Show = Literal["scores", "losses", "predictions"]


class TrainRow(Score, frozen=True):
    """A score on the test bars. The trained model's rows name its recipe, and its first has the verdicts."""

    recipe: str | None = None
    verdict: str | None = None
    refit: str | None = None
    left_out: str | None = None
    news_share: float | None = None
    headlines: str | None = None
    shipped: str | None = None
    backtest: str | None = None


class LossRow(msgspec.Struct, frozen=True):
    """The mean loss in one epoch."""

    symbol: str
    model: str
    epoch: int
    train: float
    validation: float | None


class PredictionRow(msgspec.Struct, frozen=True):
    """A test bar's close, and what the model forecast for it."""

    symbol: str
    model: str
    horizon: int
    date: BarTime
    actual: float
    predicted: float
    q10: float
    q90: float


class TrainRows(Rows[R]):
    """The rows of `train`, with each symbol's result in full."""

    results: Sequence[Result]


class TrainingApi(Api):
    def train(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        recipe: str | None = None,
        as_published: bool = False,
        name: str | None = None,
        use: bool = False,
        output: File | None = None,
        show: Show = "scores",
        start: Day | None = None,
        end: Day | None = None,
        headlines: File | None = None,
        earnings: File | None = None,
        day_first: bool | None = None,
        set: Words = (),
        progress: Watcher = unwatched,
        cancelled: Stop = never,
        **settings: object,
    ) -> TrainRows[TrainRow] | TrainRows[LossRow] | TrainRows[PredictionRow]:
        """Train a model, save it, and score it beside the baselines on bars that it never saw.

        Any setting of the recipe can be given too, such as epochs or window.

        Parameters
        ----------
        sources
            Symbols, or price files. quantile-lstm fits one model to all; other recipes fit one to each.
        recipe
            One of those that `stocktui models recipes` lists.
        name
            What to save it as.
        use
            Forecast each symbol with its new model from now on.
        output
            Also write the model to this file.
        show
            The rows: scores, the loss in each epoch, or each test bar's actual and predicted close.
        """
        session, messages = self._session, self._session.messages()
        arguments.check_choice(show, Show, "show")
        chosen = chosen_recipe(session, recipe, recipe_changes(set, settings), as_published, start)
        data = training_data(session, sources, list, start, end, headlines, earnings, day_first, messages)
        copy = arguments.optional_file(session, output)
        if copy and len(data.names) > 1 and chosen.kind == "point":
            raise UsageError("`output` takes one model, and this recipe fits one to each source")
        before = self._engine.saved_models.names()
        try:
            run = self._engine.training.train(
                data, chosen, name=name, progress=progress, cancelled=cancelled, note=messages.note
            )
        except (Cancelled, KeyboardInterrupt) as stop:
            if saved := [each for each in self._engine.saved_models.names() if each not in before]:
                stop.args = (f"Already saved: {', '.join(saved)}",)
                messages.note(str(stop))
            raise
        _tell(run, messages)
        if copy and run.results:
            first = run.results[0].model
            saved_models.write(copy, self._engine.saved_models.load(first))
            if any(result.model != first for result in run.results):
                messages.note(f"{copy} holds only {first}, the model of the file's first symbol")
        if use:
            use_results(session, run.results)
        return _train_rows(run, show, messages)


def training_data(
    session: Session,
    sources: Sequence[SymbolOrFile],
    list_name: str | None,
    start: Day | None,
    end: Day | None,
    headlines: File | None,
    earnings: File | None,
    day_first: bool | None,
    messages: Messages,
) -> Sources:
    """The arguments that `train` and `compare` share, checked."""
    first, last = arguments.days(start, end)
    stories, reports = (arguments.optional_file(session, each) for each in (headlines, earnings))
    names = arguments.sources(session, sources, list_name, messages)
    affordable = partial(within_budget, session.engine, names, messages.note, messages.fail, True)
    return Sources(tuple(names), first, last, stories, reports, day_first, affordable)


def chosen_recipe(
    session: Session, name: str | None, changes: Mapping[str, object], as_published: bool, start: Day | None
) -> Recipe:
    """The recipe to train. A first day asks for all the bars from it, unless a span is named too."""
    recipe = models.recipe(session, name, as_published)
    span = {"span": "all"} if start and recipe.kind == "point" else {}
    return recipe.changed({**span, **changes})


def prepare_training(
    session: Session,
    sources: Sequence[SymbolOrFile],
    recipe: Recipe,
    progress: Watcher,
    cancelled: Stop,
    **options: Any,
) -> list[NewsCoverage]:
    """Loads TensorFlow and the data for a `train` that may follow, and counts each source's days of news."""
    start, end, headlines = options["start"], options["end"], options["headlines"]
    data = training_data(session, sources, None, start, end, headlines, None, None, Messages())
    return session.engine.training.prepare(data, recipe, progress, cancelled)


def recipe_changes(pairs: Words, settings: Mapping[str, object]) -> dict[str, object]:
    """The settings that were given by name, and then those given as NAME=VALUE."""
    changes = {"horizons" if name == "horizon" else name: value for name, value in settings.items()}
    for pair in [pairs] if isinstance(pairs, str) else pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"`set` takes NAME=VALUE, not {pair!r}")
        changes[name] = value
    return {name: value for name, value in changes.items() if value is not None}


def use_results(session: Session, results: Sequence[Result]) -> Rows[models.ModelChoice]:
    """Forecasts each symbol with the model that was just trained on it."""
    messages = Messages()
    for result in results:
        if result.refusal:
            messages.note(f"{result.model} cannot forecast from this price, so the default stands in.")
    return models.choose_models(session, {result.symbol: result.model for result in results}, messages)


def free_tensorflow(session: Session) -> None:
    """Gives back the memory of TensorFlow, unless it is at work."""
    session.engine.training.rest()


def _tell(run: TrainingRun, messages: Messages) -> None:
    messages.failures += run.failures
    for result in run.results:
        for warning in result.warnings:
            messages.note(warning)
        if not result.scores:  # No row will name it.
            messages.note(f"saved as {result.model}")
    if run.tally:
        messages.note(run.tally)


def _train_rows(run: TrainingRun, show: Show, messages: Messages) -> TrainRows[Any]:
    # A model that kept no test bars has one thing to say, however many symbols taught it.
    results = {(each.model, each.scores): each for each in run.results}.values()
    row_type, rows_of = _SHOWN[show]
    rows = TrainRows(row_type, [row for each in results for row in rows_of(each)], messages)
    rows.results = list(results)
    return rows


def _scores(result: Result) -> Iterator[TrainRow]:
    for score in result.scores:
        first, own = score is result.scores[0], score.epochs is not None
        yield row_from(
            TrainRow,
            score,
            recipe=result.card.recipe["name"] if own else None,
            verdict=result.verdict if first else None,
            refit=result.refit.verdict if first and result.refit else None,
            left_out=" ".join(result.left_out) if own else None,
            news_share=result.news.with_news / result.news.bars if own and result.news else None,
            headlines=result.headlines if first else None,
            backtest=result.backtest if first else None,
            shipped=result.shipped.verdict if first and result.shipped else None,
        )
    for score in result.shipped.scores if result.shipped else ():
        if score.epochs is None:  # On the bars after its cut-off, which may be fewer.
            yield TrainRow(**msgspec.structs.asdict(score))


def _losses(result: Result) -> Iterator[LossRow]:
    curves = result.curves
    for index, loss in enumerate(curves.train):
        validation = curves.validation[index] if curves.validation else None
        yield LossRow(result.symbol, result.model, index + 1, loss, validation)


def _predictions(result: Result) -> Iterator[PredictionRow]:
    if track := result.track:
        days = as_dates(track.times, intervals.is_intraday(result.card.interval))
        prices = (column.tolist() for column in (track.actual, track.predicted, track.low, track.high))
        for values in zip(days, *prices, strict=True):
            yield PredictionRow(result.symbol, result.model, track.horizon, *values)


_SHOWN: dict[Show, tuple[type[Any], Callable[[Result], Iterator[Any]]]] = {
    "scores": (TrainRow, _scores),
    "losses": (LossRow, _losses),
    "predictions": (PredictionRow, _predictions),
}
