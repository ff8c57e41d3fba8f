"""The saved models, which symbol uses which, and the recipes that make them."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows, with_fields
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.forecast import saved_models
from stocktui.engine.forecast.result import BASELINES, BUILT_IN, DEFAULT
from stocktui.engine.forecast.saved_models import ModelCard
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.training import form, recipes
from stocktui.engine.training.recipes import Recipe
from stocktui.errors import UsageError


class ModelRow(msgspec.Struct, frozen=True):
    """A saved model. It is `old` six months after training. Lists of symbols have spaces between them."""

    name: str
    recipe: str | None
    symbols: str
    interval: str
    cutoff: str
    trained: date | None
    old: bool
    used_by: str


SETTINGS = [name for name in Recipe.__struct_fields__ if name not in ModelRow.__struct_fields__]


@with_fields(dict.fromkeys(SETTINGS, str | None))
class ModelDetails(ModelRow, frozen=True):
    """A saved model, with each setting of its recipe as text."""

    first_bar: str

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...


class ModelChoice(msgspec.Struct, frozen=True):
    """The model that a symbol is forecast with."""

    symbol: str
    model: str


class RecipeRow(msgspec.Struct, frozen=True):
    """A recipe's main settings, as text."""

    name: str
    network: str
    units: str
    target: str
    window: str
    loss: str
    inputs: str


class SettingRow(msgspec.Struct, frozen=True):
    """One setting of a recipe, as text."""

    setting: str
    value: str
    help: str
    choices: str


class ModelsApi(Api):
    @read_only
    def models(self) -> Rows[ModelRow]:
        """The saved models, newest first."""
        messages, saved = self._session.messages(), self._engine.saved_models
        chosen = saved.chosen()
        return Rows(
            ModelRow,
            [_model_row(self._session, card, chosen) for card in saved.cards(messages.note)],
            messages,
        )

    @read_only
    def models_show(self, name: str, /, *, scores: bool = False) -> Rows[ModelDetails] | Rows[Score]:
        """What a model was trained on, and how.

        Parameters
        ----------
        name
            A saved model, or quantile-lstm for the shipped one.
        scores
            Give its scores on its test bars instead.
        """
        if scores:
            return model_scores(self._session, name)
        return Rows(ModelDetails, [model_details(self._session, name)], self._session.messages())

    def models_use(self, name: str, /, *symbols: str, list: str | None = None) -> Rows[ModelChoice]:
        """Forecast these symbols with a model or a baseline.

        Parameters
        ----------
        symbols
            By default, those that the model was trained on.
        """
        messages = self._session.messages()
        if not symbols and list is None:
            if name in BUILT_IN:
                raise UsageError(f"name the symbols that are to use {name}")
            symbols = self._engine.saved_models.load(name).card.symbols
        wanted = arguments.symbols(self._session, symbols, list, messages)
        return choose_models(self._session, dict.fromkeys(wanted, name), messages)

    def models_unuse(self, *symbols: str, list: str | None = None) -> Rows[ModelChoice]:
        """Go back to the default model for these symbols."""
        messages = self._session.messages()
        wanted = arguments.symbols(self._session, symbols, list, messages)
        return choose_models(self._session, dict.fromkeys(wanted), messages)

    def models_delete(self, *names: str) -> Rows[ModelChoice]:
        """Delete saved models. The rows are the symbols that used them, which go back to the default."""
        session, messages = self._session, self._session.messages()

        def delete(name: str) -> list[str]:
            users = users_of(session, name)
            self._engine.saved_models.delete(name)
            if name == session.settings.forecast.model:
                messages.note(f"forecast.model in the settings still names {name}, so {DEFAULT} stands in")
            return users

        users = messages.gather(arguments.at_least_one(names, "model"), delete)
        return choose_models(session, dict.fromkeys(users), messages)

    @read_only
    def models_recipes(
        self, name: str | None = None, /, *, as_published: bool = False
    ) -> Rows[RecipeRow] | Rows[SettingRow]:
        """The recipes, or one recipe's settings.

        Parameters
        ----------
        name
            The recipe whose settings to give.
        """
        messages = self._session.messages()
        if name is not None:
            with arguments.naming("name"):
                fields = form.fields(recipe(self._session, name, as_published))
            settings = [
                SettingRow(each.name, each.value, each.help, " ".join(each.choices)) for each in fields
            ]
            return Rows(SettingRow, settings, messages)
        keys = RecipeRow.__struct_fields__[1:]
        rows = [
            RecipeRow(each.name, *(form.as_text(getattr(each, key)) for key in keys))
            for each in known_recipes(self._session, as_published).values()
        ]
        return Rows(RecipeRow, rows, messages)


def choose_models(
    session: Session, choices: Mapping[str, str | None], messages: Messages | None = None
) -> Rows[ModelChoice]:
    """Gives each symbol its model, or for None the default, and forecasts it anew."""
    engine, default = session.engine, session.settings.forecast.model
    if default not in (*BUILT_IN, *engine.saved_models.names()):
        default = DEFAULT
    for symbol, name in choices.items():
        if name is None:
            engine.saved_models.stop_using(symbol)
        else:
            engine.saved_models.use(symbol, name)
    rows = [ModelChoice(symbol.upper(), name or default) for symbol, name in choices.items()]
    engine.forecasts.refresh([row.symbol for row in rows])
    return Rows(ModelChoice, rows, messages)


def models_for(session: Session, symbol: str) -> list[str]:
    """The names of the models that suit a symbol: built in, fitted to many symbols, or fitted to it."""
    cards = session.engine.saved_models.cards()
    return [
        DEFAULT,
        *BASELINES,
        *(card.name for card in cards if card.kind == "range" or symbol in card.symbols),
    ]


def model_of(session: Session, symbol: str) -> str:
    """The model chosen for a symbol, whether or not it can answer."""
    return session.engine.catalogue.name_for(symbol)


def users_of(session: Session, name: str) -> list[str]:
    """The symbols that a model was chosen for and, if it is the default, those on a list with no choice."""
    chosen, default = session.engine.saved_models.chosen(), session.settings.forecast.model
    listed = (symbol for each in session.engine.lists.all() for symbol in each.symbols)
    return [symbol for symbol in dict.fromkeys([*chosen, *listed]) if chosen.get(symbol, default) == name]


def model_details(session: Session, name: str) -> ModelDetails:
    card = _card(session, name)
    settings = card.recipe | {"inputs": card.inputs}
    facts = msgspec.structs.asdict(_model_row(session, card, session.engine.saved_models.chosen()))
    facts |= {key: form.as_text(settings[key]) if key in settings else None for key in SETTINGS}
    return ModelDetails(first_bar=card.first_bar, **facts)


def model_scores(session: Session, name: str) -> Rows[Score]:
    """A model's scores on its test bars."""
    return Rows(Score, [Score(**row) for row in _card(session, name).scores], session.messages())


def known_recipes(session: Session, as_published: bool = False) -> dict[str, Recipe]:
    """The built-in recipes and the user's own, by name."""
    return recipes.load(session.settings.recipes, session.home.config, as_published)


def recipe(session: Session, name: str | None = None, as_published: bool = False) -> Recipe:
    """A recipe by its name, or the one in the settings."""
    known, name = known_recipes(session, as_published), name or session.settings.training.recipe
    if name not in known:
        raise UsageError(f"no recipe is called {name!r}: there are {', '.join(known)}")
    return known[name]


def _model_row(session: Session, card: ModelCard, chosen: Mapping[str, str]) -> ModelRow:
    return ModelRow(
        card.name,
        card.recipe.get("name"),
        " ".join(card.symbols),
        card.interval,
        card.last_bar,
        card.trained.date() if card.trained else None,
        card.is_old(session.now()),
        " ".join(symbol for symbol, name in chosen.items() if name == card.name),
    )


def _card(session: Session, name: str) -> ModelCard:
    with arguments.naming("name"):
        saved = (
            saved_models.read(saved_models.SHIPPED)
            if name == DEFAULT
            else session.engine.saved_models.load(name)
        )
    return saved.card
