from collections.abc import Iterator
from dataclasses import asdict, fields
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from stocktui.cli.common import Common, Row, Run, running
from stocktui.cli.lab import ALL_BARS, UNTUNED, Data, Tuning, status_line
from stocktui.engine.forecast import saved_models as models
from stocktui.engine.forecast.scores import Score
from stocktui.engine.forecast.targets import as_dates
from stocktui.engine.market import intervals
from stocktui.engine.training import form
from stocktui.engine.training.results import Result, TrainingRun
from stocktui.errors import UsageError

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_CHARTED = 4  # Symbols. With more, the table form leaves out the charts.


def train(
    *sources: str,
    recipe: str | None = None,
    loss: Annotated[str | None, Parameter(group="Settings")] = None,
    window: Annotated[str | None, Parameter(group="Settings")] = None,
    inputs: Annotated[str | None, Parameter(group="Settings")] = None,
    seed: Annotated[str | None, Parameter(group="Settings")] = None,
    name: str | None = None,
    use: bool = False,
    output: Path | None = None,
    show: Literal["scores", "losses", "predictions"] = "scores",
    data: Data = ALL_BARS,
    tuning: Tuning = UNTUNED,
    common: Common = Common(),
) -> None:
    """Train a model, save it, and score it beside the baselines on bars that it never saw.

    Parameters
    ----------
    sources
        Symbols, or price files. quantile-lstm fits one model to all; other recipes fit one to each.
    recipe
        One of `stocktui models recipes`.
    loss
        mse, mae, mape, dmae or pinball.
    window
        Bars that it looks back.
    inputs
        Any of close, sentiment, ma10, ma20, ma50, rsi, bollinger, vix and yield, with commas between.
    seed
        The same seed gives the same model.
    name
        What to save it as.
    use
        Forecast each symbol with its new model from now on.
    output
        Also write the model to this file.
    show
        The rows to print: scores, the loss in each epoch, or each test bar's actual and predicted close.
    """
    wanted = data.of(sources)
    with running(common) as run:
        lab = run.engine.training
        texts = tuning.texts(loss=loss, window=window, inputs=inputs, seed=seed)
        chosen = form.edited(lab.recipe(recipe), texts)
        if output and len(sources) > 1 and not chosen.pooled:
            raise UsageError("--output takes one model, and this recipe fits one to each source")
        with status_line(run) as (progress, note):
            training = lab.train(wanted, chosen, name=name, progress=progress, note=note)
        for failure in training.failures:
            run.fail(failure.subject, failure.message)
        _print(run, training, show)
        if output and training.results:
            first = training.results[0].model
            models.write(output, lab.models.load(first))
            if any(result.model != first for result in training.results):
                run.note(f"{output} holds only {first}, the model of the file's first symbol")
        for result in training.results if use else ():
            lab.models.use(result.symbol, result.model)


def _print(run: Run, training: TrainingRun, show: str) -> None:
    # A model that kept no test bars has one thing to say, however many symbols taught it.
    results = list({(each.model, each.scores): each for each in training.results}.values())
    if run.format != "table" or show != "scores":
        for result in results:
            subject = "" if result.card.kind == "range" else f"{result.symbol}: "
            for note in filter(None, (*result.notes, result.refusal)):
                run.note(subject + note.removeprefix(subject))
            if not result.scores:  # No row will name it.
                run.note(f"saved as {result.model}")

    def table() -> "RenderableType":
        from rich.console import Group

        from stocktui.display.training import report

        return Group(*(report(result, run.look, charts=len(results) <= _MOST_CHARTED) for result in results))

    if show == "scores":
        run.print(chain.from_iterable(map(_scores, results)), table, [field.name for field in fields(Score)])
    else:
        run.print(chain.from_iterable(map(_losses if show == "losses" else _predictions, results)))
    if training.tally:
        run.note(training.tally)


def _scores(result: Result) -> Iterator[Row]:
    for score in result.scores:
        first = score is result.scores[0]
        about = {
            "recipe": result.card.recipe["name"] if score.epochs else None,
            "verdict": result.verdict if first else None,
            "refit": result.refit.verdict if first and result.refit else None,
            "left_out": " ".join(result.left_out) if score.epochs else None,
            "news_share": result.news_share if score.epochs else None,
        }
        yield asdict(score) | about


def _losses(result: Result) -> Iterator[Row]:
    curves = result.curves
    for index, loss in enumerate(curves.train):
        validation = curves.validation[index] if curves.validation else None
        yield {
            "symbol": result.symbol,
            "model": result.model,
            "epoch": index + 1,
            "train": loss,
            "validation": validation,
        }


def _predictions(result: Result) -> Iterator[Row]:
    if track := result.track:
        own = {"symbol": result.symbol, "model": result.model, "horizon": track.horizon}
        days = as_dates(track.times, intervals.is_intraday(result.card.interval))
        prices = (column.tolist() for column in (track.actual, track.predicted, track.low, track.high))
        for day, actual, predicted, low, high in zip(days, *prices, strict=True):
            yield own | {"date": day, "actual": actual, "predicted": predicted, "q10": low, "q90": high}
