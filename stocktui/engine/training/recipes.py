"""Recipes: the settings of a model and of its training. Free of numpy, so that listing them is quick."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stocktui import config
from stocktui.engine.forecast.result import BUILT_IN
from stocktui.engine.forecast.saved_models import check_name
from stocktui.engine.market import intervals
from stocktui.engine.runtime import limits
from stocktui.errors import UsageError

Input = Literal["close", "sentiment", "ma10", "ma20", "ma50", "rsi", "bollinger", "vix", "yield"]
NetworkName = Literal["lstm", "attention", "mlp", "rnn", "cnn", "autoencoder", "quantile"]
ScalerName = Literal["min-max", "robust", "standard"]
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
    target: Annotated[Literal["price", "return"], _help("forecast the close, or its log return")] = "price"
    horizons: Annotated[HorizonList, _help("bars ahead", min_length=1)] = (1,)
    interval: Annotated[str, _help("1d, 4h, 1h, 5m, 1s...; auto is daily, or a file's own")] = "auto"
    window: Annotated[int, _help("bars that it looks back", ge=1, le=1000)] = 60
    units: Annotated[LayerSizes, _help("the size of each layer", min_length=1, max_length=8)] = (64, 32)
    dense: Annotated[LayerSizes, _help("linear layers before the output", max_length=4)] = ()
    dropout: Annotated[DropoutRates, _help("the share dropped after each layer in turn")] = (0.2,)
    scaler: Annotated[ScalerName, _help("fitted on the training bars")] = "min-max"
    cap: Annotated[float, _help("cap returns at this many deviations; 0 is off", ge=0, le=100)] = 3.0
    loss: Annotated[LossName, _help("what training minimises")] = "mse"
    wrong_way: Annotated[float, _help("dmae's weight on a wrong direction", ge=1, le=1000)] = 2.0
    epochs: Annotated[int, _help("passes over the training bars, at most", ge=1, le=10_000)] = 100
    batch: Annotated[int, _help("examples to a step", ge=1, le=4096)] = 32
    patience: Annotated[int, _help("stop after so many epochs with no gain; 0 is off", ge=0, le=10_000)] = 10
    learning_rate: Annotated[float, _help("Adam's step size", gt=0, le=1e30)] = 0.001
    schedule: Annotated[Literal["constant", "cosine"], _help("how the step size falls")] = "constant"
    weight_decay: Annotated[float, _help("AdamW's pull towards zero", ge=0, le=10)] = 0.0
    validation: Annotated[float, _help("the share of bars that decides when to stop", ge=0, le=0.4)] = 0.1
    test: Annotated[float, _help("the share of bars, the latest, kept for the scores", ge=0, le=0.5)] = 0.2
    warm_start: Annotated[bool, _help("start from the shipped weights")] = True
    seed: Annotated[int, _help("the same seed gives the same model", ge=0, lt=2**31)] = 0

    @property
    def kind(self) -> Literal["point", "range"]:
        """The kind of model: one of ranges for all the sources, or a point model for each."""
        return "range" if self.network == "quantile" else "point"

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
        """A copy with other settings, checked. A number may be text, and one value a list of one."""
        own = msgspec.structs.asdict(self)
        listed = {
            key: [value] if isinstance(own.get(key), tuple) and not isinstance(value, list | tuple) else value
            for key, value in changes.items()
        }
        try:
            recipe = msgspec.convert(own | listed, Recipe, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(config.explain(error, Recipe)) from None
        for key in changes:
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


_MAX_STEP_BYTES = 8_000 * limits.MB
_POINT_ONLY = (
    "network", "inputs", "target", "interval", "window", "dense", "scaler", "cap", "loss", "wrong_way",
)  # fmt: skip
_CLOSE_ONLY: dict[str, Any] = {"inputs": ("close",), "dropout": (), "cap": 0.0}
_RETURNS = _CLOSE_ONLY | {"target": "return", "scaler": "standard", "window": 20, "epochs": 20, "patience": 3}
_PUBLISHED: dict[str, dict[str, Any]] = {
    "sentiment-lstm": {},
    "quantile-lstm": {
        "network": "quantile", "inputs": ("close",), "target": "return", "interval": "1d", "loss": "pinball",
        "horizons": (1, 5, 20), "units": (24, 32, 16), "dropout": (), "epochs": 8, "patience": 3,
        "schedule": "cosine", "learning_rate": 0.003, "weight_decay": 1.0,
    },
    "multistep-lstm": _CLOSE_ONLY | {
        "window": 30, "scaler": "robust", "horizons": (1, 2, 3), "units": (60, 60), "dropout": (0.25, 0.25),
        "batch": 16, "epochs": 10, "patience": 0,
    },
    "directional-lstm": _CLOSE_ONLY | {
        "window": 30, "units": (128, 64), "dense": (25,), "epochs": 64, "patience": 0,
    },
    "returns-mlp": _RETURNS | {"network": "mlp", "units": (64, 64, 64, 64)},
    "returns-rnn": _RETURNS | {"network": "rnn", "units": (64, 64)},
    "returns-lstm": _RETURNS | {"network": "lstm", "units": (64, 64, 64, 64)},
    "returns-cnn": _RETURNS | {"network": "cnn", "units": (64,)},
    "returns-autoencoder": _RETURNS | {"network": "autoencoder", "units": (32,)},
    "attention-lstm": {
        "network": "attention", "inputs": ("close", "sentiment", "rsi", "bollinger", "vix", "yield"),
    },
}  # fmt: skip


def load(tables: Mapping[str, Mapping[str, Any]], path: Path) -> dict[str, Recipe]:
    """The built-in recipes, changed and added to by the `[recipes.NAME]` tables of the file at `path`."""
    recipes = {name: Recipe(name=name, **settings) for name, settings in _PUBLISHED.items()}
    # Changes to built-in recipes come first, so that a new recipe inherits them wherever it stands.
    for name in sorted(tables, key=lambda name: name not in _PUBLISHED):
        changes = dict(tables[name])
        base = changes.pop("base", name)
        try:
            check_name(name)
            if name in BUILT_IN and name not in _PUBLISHED:
                raise UsageError("that is the name of a baseline")
            if not isinstance(base, str) or base not in recipes:
                raise UsageError(f"base must be one of {', '.join(recipes)}")
            recipes[name] = msgspec.structs.replace(recipes[base].changed(changes), name=name)
        except UsageError as error:
            raise UsageError(f"{path}: [recipes.{name}]: {error}") from None
    return recipes


def pick(recipes: Mapping[str, Recipe], name: str) -> Recipe:
    if name not in recipes:
        raise UsageError(f"no recipe is called {name!r}: there are {', '.join(recipes)}")
    return recipes[name]
