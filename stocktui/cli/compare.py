from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from stocktui.cli.common import Common, Row, Run, running
from stocktui.cli.lab import ALL_BARS, UNTUNED, Data, Tuning, status_line
from stocktui.engine.forecast.scores import Score
from stocktui.engine.training import form
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.leaderboard import MEASURES, SORTS, Comparison
from stocktui.errors import UsageError

if TYPE_CHECKING:
    from rich.console import RenderableType

_AXES = ("loss", "window", "inputs", "seed", "verdict")


def _axis(*names: str) -> Any:
    return Parameter(name=names, group="Grid")


def compare(
    *sources: str,
    recipes: Annotated[tuple[str, ...], _axis("--recipes", "--recipe")] = (),
    losses: Annotated[tuple[str, ...], _axis("--losses", "--loss")] = (),
    windows: Annotated[tuple[str, ...], _axis("--windows", "--window")] = (),
    inputs: Annotated[tuple[str, ...], _axis("--inputs")] = (),
    seeds: Annotated[tuple[str, ...], _axis("--seeds", "--seed")] = (),
    sort: str = "mape",
    scheduler: str | None = None,
    data: Data = ALL_BARS,
    tuning: Tuning = UNTUNED,
    common: Common = Common(),
) -> None:
    """Train every combination and rank them on the same bars. A rerun does only the fits that are missing.

    Parameters
    ----------
    sources
        Symbols, or price files.
    recipes
        Such as sentiment-lstm,returns-cnn.
    losses
        Such as mse,mae,mape,dmae.
    windows
        Such as 10,30,60.
    inputs
        One set of inputs, such as close,sentiment. Repeat the flag for each set.
    seeds
        Such as 1,2,3.
    sort
        The table's order: mape, mae, rmse, rmse_return, accuracy, f1, pinball, coverage80, fit_seconds,
        model, loss or window.
    scheduler
        The address of a Dask scheduler to run the fits on.
    """
    wanted = data.of(sources)
    if sort not in SORTS:
        raise UsageError(f"--sort takes one of {', '.join(SORTS)}")
    with running(common) as run:
        lab = run.engine.training
        chosen = [form.edited(lab.recipe(name), tuning.texts()) for name in _items(*recipes) or [""]]
        grid = Grid(
            chosen, _items(*losses), _items(*windows), [_items(each) for each in inputs], _items(*seeds)
        )
        with status_line(run, log=True) as (progress, note):
            comparison = lab.compare(wanted, grid, scheduler=scheduler, progress=progress, note=note)
        for failure in comparison.failures:
            run.fail(failure.subject, failure.message)
        if comparison.reused:
            run.note(f"{comparison.reused} of the fits were kept from an earlier run")
        run.print(_rows(comparison), lambda: _table(run, comparison, sort), [f.name for f in fields(Score)])


def _items(*texts: str) -> list[str]:
    return " ".join(texts).replace(",", " ").split()


def _rows(comparison: Comparison) -> Iterator[Row]:
    """Each symbol's fits and then, once, its baselines; shortest horizon first."""
    places: dict[tuple[str, str], list[Row]] = {}
    baselines: dict[tuple[str, str, int, str], Row] = {}
    for entry in comparison.entries:
        recipe, interval = entry.recipe, {"interval": entry.interval}
        for score in entry.scores:
            if score.epochs is None:
                # These figures set a baseline against one model.
                alone = replace(score, gain=None, p_pinball=None, p_error=None)
                row = asdict(alone) | interval | dict.fromkeys(_AXES)
                baselines[score.symbol, entry.interval, score.horizon, score.model] = row
            else:
                verdict = entry.verdict if score is entry.scores[0] else None
                window = recipe.settings.get("window")
                axes = (recipe.loss, window, " ".join(entry.inputs), recipe.seed, verdict)
                row = asdict(score) | interval | dict(zip(_AXES, axes, strict=True))
                places.setdefault((score.symbol, entry.interval), []).append(row)
    for place, rows in places.items():
        rows += [row for key, row in baselines.items() if key[:2] == place]
        yield from sorted(rows, key=lambda row: row["horizon"])


def _table(run: Run, comparison: Comparison, sort: str) -> "RenderableType":
    from rich.console import Group

    from stocktui.display.training import leaderboard_table, window_chart
    from stocktui.engine.runtime.text import printable

    standings = comparison.leaderboard(sort)
    measures = ("mape", sort if sort in MEASURES and sort != "mape" else "accuracy")
    parts: list[RenderableType] = []
    for place in dict.fromkeys((row.symbol, row.interval) for row in standings):
        rows = [row for row in standings if (row.symbol, row.interval) == place]
        parts += [f"{printable(place[0])}: {rows[0].n_test:,} test bars of {place[1]}"]
        parts += [leaderboard_table(rows, run.look, measures), ""]
        if chart := window_chart(rows, run.look, height=12):
            parts += [chart, ""]
    return Group(*parts)
