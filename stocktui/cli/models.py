from cyclopts import App

from stocktui.cli.common import Common, Row, Run, running
from stocktui.engine.forecast.result import DEFAULT
from stocktui.engine.forecast.saved_models import BUILT_IN, ModelCard, SavedModels
from stocktui.engine.market import symbols
from stocktui.engine.training import form, recipes
from stocktui.errors import StocktuiError, UsageError

app = App(name="models", help="List, inspect, use and delete saved models.")

_COLUMNS = ("name", "recipe", "symbols", "interval", "cutoff", "trained", "old", "used_by")
_SCORES = ("symbol", "model", "horizon", "n_test", "mae", "rmse", "mape", "accuracy", "pinball", "coverage80")
_MOST_NAMED = 3  # Symbols in a row of the table.


@app.default
@app.command(name="list")
def list_models(*, common: Common = Common()) -> None:
    """The saved models, newest first."""
    with running(common) as run:
        saved = _saved(run)
        chosen = saved.chosen()
        rows = [_row(run, card, chosen) for card in saved.cards(run.note)]
        if not rows:
            run.note("no saved models: `stocktui train SYMBOL` makes one")
        run.print(rows, columns=_COLUMNS)


@app.command(alias="inspect")
def show(name: str, /, *, scores: bool = False, common: Common = Common()) -> None:
    """What a model was trained on, and how.

    Parameters
    ----------
    name
        A saved model, or quantile-lstm for the shipped one.
    scores
        Print its scores on its test bars instead.
    """
    with running(common) as run:
        saved = _saved(run)
        card = (run.engine.forecasts.shipped() if name == DEFAULT else saved.load(name)).card
        if scores:
            brief = run.format == "table"
            run.print({key: row.get(key) for key in _SCORES} if brief else row for row in card.scores)
            return
        facts = _row(run, card, saved.chosen()) | {"first_bar": card.first_bar}
        settings = card.recipe | {"inputs": card.inputs}
        row = facts | {key: form.as_text(value) for key, value in settings.items() if key not in facts}
        run.print(
            [{"field": key, "value": value} for key, value in row.items()] if run.format == "table" else [row]
        )


@app.command
def use(name: str, /, *symbol: str, common: Common = Common()) -> None:
    """Forecast these symbols with a model or a baseline. By default, the symbols that it was trained on."""
    if name in BUILT_IN and not symbol:
        raise UsageError(f"name the symbols that are to use {name}")
    with running(common) as run:
        saved = _saved(run)
        for each in [symbols.parse(text) for text in symbol] or saved.load(name).card.symbols:
            saved.use(each, name)
            run.note(f"{each} now uses {name}")


@app.command
def unuse(symbol: list[str], /, *, common: Common = Common()) -> None:
    """Go back to the default model for these symbols."""
    with running(common) as run:
        for text in symbol:
            _saved(run).stop_using(symbols.parse(text))


@app.command
def delete(name: list[str], /, *, common: Common = Common()) -> None:
    """Delete saved models. Symbols that used them go back to the default."""
    with running(common) as run:
        for each in name:
            try:
                _saved(run).delete(each)
            except StocktuiError as error:
                run.fail(each, error)


@app.command(name="recipes")
def list_recipes(name: str | None = None, /, *, common: Common = Common()) -> None:
    """The recipes or, given a name, that recipe's settings."""
    with running(common) as run:
        context = run.engine.context
        known = recipes.load(context.settings.recipes, context.home.config)
        if name is not None:
            described = form.fields(recipes.pick(known, name))
            run.print(
                {"setting": f.name, "value": f.value, "help": f.help, "choices": " ".join(f.choices)}
                for f in described
            )
            return
        keys = ("name", "network", "units", "target", "window", "loss", "inputs")
        run.print(
            {key: form.as_text(getattr(recipe, key)) for key in keys} | {"name": recipe.name}
            for recipe in known.values()
        )


def _saved(run: Run) -> SavedModels:
    """Not the engine's own, which would load numpy and LiteRT."""
    return SavedModels(run.engine.context.home.models, run.engine.context.db)


def _row(run: Run, card: ModelCard, chosen: dict[str, str]) -> Row:
    many = run.format == "table" and len(card.symbols) > _MOST_NAMED
    values = (
        card.name,
        card.recipe.get("name"),
        f"{len(card.symbols)} symbols" if many else " ".join(card.symbols),
        card.interval,
        card.last_bar,
        card.trained and card.trained.date(),
        card.is_old(run.engine.context.now()),
        " ".join(symbol for symbol, name in chosen.items() if name == card.name),
    )
    return dict(zip(_COLUMNS, values, strict=True))
