"""Training a grid of models, and ranking them on the same bars."""

from collections.abc import Iterator, Sequence

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Numbers, Words
from stocktui.api.rows import Rows, row_from
from stocktui.api.session import Api, Session
from stocktui.api.training import chosen_recipe, recipe_changes, training_data
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.leaderboard import SORTS, Comparison
from stocktui.engine.training.results import Watcher, unwatched
from stocktui.errors import UsageError

InputSets = Sequence[Words] | str


class CompareRow(Score, frozen=True):
    """A score on the bars that the whole grid shares. A baseline has no loss, window, inputs or seed."""

    interval: str = "1d"
    loss: str | None = None
    window: int | None = None
    inputs: str | None = None
    seed: int | None = None
    verdict: str | None = None


class CompareRows(Rows[CompareRow]):
    """The rows of `compare`, with the comparison that ranks them over seeds."""

    comparison: Comparison
    sort: str


class ComparisonApi(Api):
    def compare(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        recipes: Words = (),
        as_published: bool = False,
        losses: Words = (),
        windows: Numbers = (),
        inputs: InputSets = (),
        seeds: Numbers = (),
        sort: str = "mape",
        scheduler: str | None = None,
        start: Day | None = None,
        end: Day | None = None,
        headlines: File | None = None,
        earnings: File | None = None,
        day_first: bool | None = None,
        set: Words = (),
        progress: Watcher = unwatched,
        cancelled: Stop = never,
        **settings: object,
    ) -> CompareRows:
        """Train every combination and rank them on the same bars. A rerun does only the missing fits.

        Any setting of the recipes can be given too, such as epochs.

        Parameters
        ----------
        recipes
            Such as sentiment-lstm,returns-cnn.
        losses
            Such as mse,mae,mape,dmae.
        windows
            Such as 10,30,60.
        inputs
            One set of inputs, such as close,sentiment. Give it again for each set.
        seeds
            Such as 1,2,3.
        sort
            The leaderboard's order: mape, mae, rmse, rmse_return, accuracy, f1, pinball, coverage80,
            fit_seconds, model, loss or window.
        scheduler
            The address of a Dask scheduler to run the fits on.
        """
        session, messages = self._session, self._session.messages()
        if sort not in SORTS:
            raise UsageError(f"`sort` takes one of {', '.join(SORTS)}")
        fits = grid(session, recipes, losses, windows, inputs, seeds, set, as_published, start, **settings)
        data = training_data(session, sources, list, start, end, headlines, earnings, day_first, messages)
        comparison = self._engine.training.compare(
            data, fits, scheduler=scheduler, progress=progress, cancelled=cancelled, note=messages.note
        )
        messages.failures += comparison.failures
        if comparison.reused:
            messages.note(f"{comparison.reused} of the fits were kept from an earlier run")
        rows = CompareRows(CompareRow, [*_rows(comparison)], messages)
        rows.comparison, rows.sort = comparison, sort
        return rows


def grid(
    session: Session,
    recipes: Words,
    losses: Words,
    windows: Numbers,
    inputs: InputSets,
    seeds: Numbers,
    set: Words = (),
    as_published: bool = False,
    start: Day | None = None,
    **settings: object,
) -> Grid:
    """The combinations to fit, each checked."""
    words, changes = arguments.words, recipe_changes(set, settings)
    chosen = [chosen_recipe(session, name, changes, as_published, start) for name in words(recipes) or [""]]
    sets = [words(each) for each in ([inputs] if isinstance(inputs, str) else inputs)]
    fits = Grid(chosen, words(losses), words(windows), sets, words(seeds))
    fits.cells()
    return fits


def _rows(comparison: Comparison) -> Iterator[CompareRow]:
    """Each symbol's fits and then, once, its baselines; shortest horizon first."""
    fitted: dict[tuple[str, str], list[CompareRow]] = {}
    baselines: dict[tuple[str, str, int, str], CompareRow] = {}
    # These figures set a baseline against one model, and here there are many.
    unset = dict.fromkeys(("gain", "p_pinball", "p_error", "loss", "window", "inputs", "seed", "verdict"))
    for entry in comparison.entries:
        recipe, interval = entry.recipe, entry.interval
        for score in entry.scores:
            if score.epochs is None:
                key = (score.symbol, interval, score.horizon, score.model)
                baselines[key] = row_from(CompareRow, score, interval=interval, **unset)
                continue
            row = row_from(
                CompareRow,
                score,
                interval=interval,
                loss=recipe.loss,
                window=recipe.settings.get("window"),
                inputs=" ".join(entry.inputs),
                seed=recipe.seed,
                verdict=entry.verdict if score is entry.scores[0] else None,
            )
            fitted.setdefault((score.symbol, interval), []).append(row)
    for place, rows in fitted.items():
        rows += [row for key, row in baselines.items() if key[:2] == place]
        yield from sorted(rows, key=lambda row: row.horizon)
