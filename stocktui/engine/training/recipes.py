"""Recipes: the settings of a model and of its training. Free of numpy, so that listing them is quick."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from stocktui import config
from stocktui.engine.forecast.result import BUILT_IN
from stocktui.engine.forecast.saved_models import check_name
from stocktui.engine.market import intervals
from stocktui.engine.runtime import limits
from stocktui.errors import UsageError

Input = Literal[
    "close", "sentiment", "ma10", "ma20", "ma50", "rsi", "bollinger", "vix", "yield",
    "inflation", "unemployment", "gdp",
]  # fmt: skip
NetworkName = Literal["lstm", "attention", "mlp", "rnn", "cnn", "autoencoder", "quantile"]
ScalerName = Literal["min-max", "robust", "standard"]
SpanName = Literal["headlines", "all"]
RecipeScorer = Literal["auto", "vader"]
LossName = Literal["mse", "mae", "mape", "dmae", "pinball"]
InputList = tuple[Input, ...]
HorizonList = tuple[Annotated[int, Meta(ge=1, le=limits.HORIZON)], ...]
DropoutRates = tuple[Annotated[float, Meta(ge=0, lt=1)], ...]
LayerSizes = tuple[Annotated[int, Meta(ge=1, le=1024)], ...]


def _help(description: str, **bounds: Any) -> Meta:
    return Meta(description=description, **bounds)


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The settings of a model and of its training. The defaults are those of `sentiment-lstm`."""

    name: str
    network: Annotated[NetworkName, _help("the kind of network")] = "lstm"
    inputs: Annotated[InputList, _help("what it sees of each bar", min_length=1)] = ("close", "sentiment")
    target: Annotated[Literal["price", "return"], _help("forecast the close, or its log return")] = "return"
    by_volatility: Annotated[bool, _help("read and forecast returns in units of recent volatility")] = True
    span: Annotated[SpanName, _help("the bars to use: those that headlines cover, or all")] = "headlines"
    scorer: Annotated[RecipeScorer, _help("what scores the headlines; auto is as in the settings")] = "auto"
    horizons: Annotated[HorizonList, _help("bars ahead", min_length=1)] = (1,)
    interval: Annotated[str, _help("1d, 4h, 1h, 5m, 1s...; auto is daily, or a file's own")] = "auto"
    window: Annotated[int, _help("bars that it looks back", ge=1, le=1000)] = 60
    units: Annotated[LayerSizes, _help("the size of each layer", min_length=1, max_length=8)] = (64, 32)
    dense: Annotated[LayerSizes, _help("linear layers before the output", max_length=4)] = ()
    dropout: Annotated[DropoutRates, _help("the share dropped after each layer in turn")] = (0.2,)
    scaler: Annotated[ScalerName, _help("fitted on the training bars")] = "standard"
    cap: Annotated[float, _help("cap returns at this many deviations; 0 is off", ge=0, le=100)] = 3.0
    loss: Annotated[LossName, _help("what training minimises")] = "mse"
    wrong_way: Annotated[float, _help("dmae's weight on a wrong direction", ge=1, le=1000)] = 2.0
    epochs: Annotated[int, _help("passes over the training bars, at most", ge=1, le=10_000)] = 100
    batch: Annotated[int, _help("examples to a step", ge=1, le=4096)] = 32
    patience: Annotated[int, _help("stop after so many epochs with no gain; 0 is off", ge=0, le=10_000)] = 10
    learning_rate: Annotated[float, _help("Adam's step size", gt=0, le=1e30)] = 0.001
    schedule: Annotated[Literal["constant", "cosine"], _help("how the step size falls")] = "constant"
    weight_decay: Annotated[float, _help("AdamW's pull towards zero", ge=0, le=10)] = 0.0
    validation: Annotated[float, _help("the share of bars that decides when to stop", ge=0, le=0.4)] = 0.2
    test: Annotated[float, _help("the share of bars, the latest, kept for the scores", ge=0, le=0.5)] = 0.2
    warm_start: Annotated[bool, _help("start from the shipped weights")] = True
    seed: Annotated[int, _help("the same seed gives the same model", ge=0, lt=2**31)] = 0

    @property
    def about(self) -> str:
        """What the recipe does, in a line."""
        return _BUILT_IN[self.name].about if self.name in _BUILT_IN else "A recipe from your settings"

    @property
    def kind(self) -> Literal["point", "range"]:
        """The kind of model: one of ranges for all the sources, or a point model for each."""
        return "range" if self.network == "quantile" else "point"

    @property
    def scales_by_volatility(self) -> bool:
        """Whether `by_volatility` is on and has an effect."""
        return self.by_volatility and self.target == "return"

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that have an effect on this recipe."""
        unused = _POINT_ONLY if self.kind == "range" else ("warm_start",)
        return {
            key: value for key, value in msgspec.structs.asdict(self).items() if key not in ("name", *unused)
        }

    @property
    def step_bytes(self) -> int:
        """A step's memory, roughly: 16 floats for each unit, bar and example, and validation takes 128."""
        bars = 1 if self.network in ("mlp", "autoencoder") else self.window
        return 64 * sum(self.units) * bars * max(self.batch, 128)

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with other settings, checked. Any may be text, and one value stands for a list of one."""
        own = msgspec.structs.asdict(self)
        named = {name.strip().replace("-", "_"): value for name, value in changes.items()}
        values = {key: _parsed(value, isinstance(own.get(key), tuple)) for key, value in named.items()}
        try:
            recipe = msgspec.convert(own | values, Recipe, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(config.explain(error, Recipe)) from None
        for key in values:
            if key not in self.settings and getattr(recipe, key) != own[key]:
                raise UsageError(f"{key} is no setting of {self.name}")
        if recipe.kind != self.kind:
            raise UsageError("bad value for network: for a quantile network, start from quantile-lstm")
        if (size := recipe.step_bytes) > _MAX_STEP_BYTES:
            raise UsageError(
                f"window, units and batch need about {size / 1e9:.0f} GB for one step: lower one of them"
            )
        if recipe.interval != "auto":
            try:
                intervals.seconds(recipe.interval)
            except UsageError as error:
                raise UsageError(f"bad value for interval: {error}") from None
        return msgspec.structs.replace(
            recipe, horizons=tuple(sorted(set(recipe.horizons))), inputs=tuple(dict.fromkeys(recipe.inputs))
        )


def _parsed(value: Any, many: bool) -> Any:
    """A setting's value as msgspec takes it, which does not include a number such as .2."""
    if isinstance(value, str):
        text = re.sub(r"(?<!\w)\.(?=\d)", "0.", value)
        return text.replace(",", " ").split() if many else text.strip()
    return [value] if many and not isinstance(value, list | tuple) else value


_MAX_STEP_BYTES = 8_000 * limits.MB
_POINT_ONLY = (
    "network", "inputs", "target", "by_volatility", "span", "scorer", "interval", "window", "dense", "scaler",
    "cap", "loss", "wrong_way",
)  # fmt: skip
_CLOSE_ONLY: dict[str, Any] = {"inputs": ("close",), "dropout": ()}
_RETURNS = _CLOSE_ONLY | {"window": 20, "epochs": 20, "patience": 3}
# What the papers have in place of the defaults. A model of price levels fails once the price leaves them.
_PAPER = {"by_volatility": False, "span": "all", "validation": 0.1}
_RAW_RETURNS = _PAPER | {"cap": 0.0}
_LEVELS = _PAPER | {"target": "price", "scaler": "min-max", "scorer": "vader"}
_LEVELS_EVERY_EPOCH = _LEVELS | {"cap": 0.0, "patience": 0}


class _BuiltIn(NamedTuple):
    about: str
    settings: dict[str, Any]
    published: dict[str, Any]  # The settings in which its source differs.


_BUILT_IN = {
    "sentiment-lstm": _BuiltIn("An LSTM that reads prices and headlines, for the next close", {}, _LEVELS),
    "quantile-lstm": _BuiltIn("The default model of ranges, fitted again to your symbols", {
        "network": "quantile", "inputs": ("close",), "interval": "1d", "loss": "pinball",
        "horizons": (1, 5, 20), "units": (24, 32, 16), "dropout": (), "epochs": 8, "patience": 3,
        "schedule": "cosine", "learning_rate": 0.003, "weight_decay": 1.0, "validation": 0.1,
    }, {}),
    "multistep-lstm": _BuiltIn("An LSTM that reads prices, for the next three closes", _CLOSE_ONLY | {
        "window": 30, "scaler": "robust", "horizons": (1, 2, 3), "units": (60, 60), "dropout": (0.25, 0.25),
        "batch": 16, "epochs": 10, "patience": 3,
    }, _LEVELS_EVERY_EPOCH | {"scaler": "robust"}),
    "directional-lstm": _BuiltIn("A larger LSTM that reads prices, to call up or down", _CLOSE_ONLY | {
        "window": 30, "units": (128, 64), "dense": (25,), "epochs": 64, "patience": 5,
    }, _LEVELS_EVERY_EPOCH),
    **{
        f"returns-{network}": _BuiltIn(
            f"{about} that reads returns, for the next",
            _RETURNS | {"network": network, "units": units},
            _RAW_RETURNS,
        )
        for network, about, units in (
            ("mlp", "A plain network", (64, 64, 64, 64)),
            ("rnn", "A simple recurrent network", (64, 64)),
            ("lstm", "A deep LSTM", (64, 64, 64, 64)),
            ("cnn", "A convolutional network", (64,)),
            ("autoencoder", "An autoencoder", (32,)),
        )
    },
    "attention-lstm": _BuiltIn("An LSTM with attention that also reads indicators, VIX and yields", {
        "network": "attention", "inputs": ("close", "sentiment", "rsi", "bollinger", "vix", "yield"),
    }, _LEVELS),
}  # fmt: skip


def load(
    tables: Mapping[str, Mapping[str, Any]], path: Path, as_published: bool = False
) -> dict[str, Recipe]:
    """The built-in recipes, changed and added to by the `[recipes.NAME]` tables of the file at `path`."""
    recipes = {
        name: Recipe(name=name, **each.settings | (each.published if as_published else {}))
        for name, each in _BUILT_IN.items()
    }
    # Changes to built-in recipes come first, so that a new recipe inherits them wherever it stands.
    for name in sorted(tables, key=lambda name: name not in _BUILT_IN):
        changes = dict(tables[name])
        base = changes.pop("base", name)
        try:
            check_name(name)
            if name in BUILT_IN and name not in _BUILT_IN:
                raise UsageError("that is the name of a baseline")
            if not isinstance(base, str) or base not in recipes:
                raise UsageError(f"base must be one of {', '.join(recipes)}")
            recipes[name] = msgspec.structs.replace(recipes[base].changed(changes), name=name)
        except UsageError as error:
            raise UsageError(f"{path}: [recipes.{name}]: {error}") from None
    return recipes
