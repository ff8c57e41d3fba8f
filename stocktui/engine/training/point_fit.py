"""A point model's part in the child process: its fit, its network and its loss."""

import math
import random
from collections.abc import Callable
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import keras
import msgspec
import numpy as np
import tensorflow as tf
from keras import layers

from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.training.export import to_litert
from stocktui.engine.training.loop import FitLoop
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Curves
from stocktui.errors import StocktuiError

_CHUNK = 128  # Windows forecast at once.
_BURN_IN_STEPS = 150
_SIGNIFICANT, _ENOUGH_GAIN = 2.5, 0.5  # A z-score; and a share of the loss that is never put down to luck.
_MAX_UNROLLED = 40  # Bars. Unrolled, a step is twice as quick, but tracing grows with the window.
# The settings that shape the graph. Fits that differ only in others share one, and skip tracing it.
_TRACED = (
    "network", "target", "by_volatility", "horizons", "window", "units", "dense", "dropout", "loss",
    "wrong_way",
)  # fmt: skip


def fit(
    arrays: dict[str, Floats],
    train: Ints,
    validation: Ints,
    test: Ints,
    recipe: Recipe,
    export: bool,
    report: Callable[[Curves], None],
) -> tuple[Curves, bytes, Floats]:
    """Fits, and returns the losses, the network if exported, and its outputs on validation and test.

    `arrays` have a row for each bar. Windows are gathered from them a batch at a time.
    """
    rows = arrays["rows"]
    graph = _graph(recipe, rows.shape[1])
    graph.reset(recipe.seed)
    burn_in = _burn_in(recipe, len(train))
    # Luck alone saves about z² / n of a squared loss on n bars, and a model kept for that is worse than none.
    min_gain = _SIGNIFICANT**2 / len(validation) if recipe.scales_by_volatility else 0
    curves = graph.loop.fit(
        arrays,
        lambda rng: rng.permutation(train),
        validation,
        recipe,
        report,
        burn_in,
        min(min_gain, _ENOUGH_GAIN),
    )
    outputs = graph.forecast(rows, np.concatenate([validation, test]))
    if not np.isfinite(outputs).all():
        raise StocktuiError("the network's forecasts overflowed: lower learning_rate")
    return curves, to_litert(graph.forecaster, (recipe.window, rows.shape[1])) if export else b"", outputs


def rehearse(arrays: dict[str, Floats], examples: Ints, recipe: Recipe) -> None:
    """Traces the graph for a fit that may come, by taking one step of it."""
    one_epoch = msgspec.structs.replace(recipe, epochs=1)
    fit(arrays, examples, examples, examples, one_epoch, False, lambda _: None)


def _graph(recipe: Recipe, columns: int) -> "_TracedNetwork":
    shape = msgspec.structs.replace(Recipe(name=""), **{key: getattr(recipe, key) for key in _TRACED})
    return _traced(shape, columns)


def _burn_in(recipe: Recipe, examples: int) -> int:
    """The number of epochs that early stopping overlooks.

    A new network's output swings through every price level. On a short history it can pass the few
    validation bars by luck, and that untrained epoch would be kept.
    """
    epochs = _BURN_IN_STEPS // math.ceil(examples / recipe.batch)
    return min(epochs, recipe.epochs // 3) if recipe.target == "price" else 0


class _TracedNetwork:
    """A network with its traced graphs, which every fit of the same shape reuses."""

    def __init__(self, recipe: Recipe, columns: int) -> None:
        self._recipe, self._columns = recipe, columns
        self._model = build_network(recipe, columns)
        self.forecaster = keras.Model(self._model.input, self._model.outputs[0])
        self.loop = FitLoop(self._model, self._loss)
        self._forecast = tf.function(
            lambda rows, origins: self.forecaster(self._windows(rows, origins)),
            input_signature=[tf.TensorSpec([None, columns]), tf.TensorSpec([None], tf.int32)],
            autograph=False,
        )

    def reset(self, seed: int) -> None:
        """Takes the weights and the dropout state of a new network."""
        # Keras seeds its layers from `random`. Its own `set_random_seed` would also discard compiled graphs.
        random.seed(seed)
        fresh = build_network(self._recipe, self._columns)
        for variable, start in zip(self._model.variables, fresh.variables, strict=True):
            variable.assign(start)

    def forecast(self, rows: Any, origins: Any) -> Any:
        table = tf.constant(rows)
        chunks = np.split(origins.astype(np.int32), range(_CHUNK, len(origins), _CHUNK))
        return np.concatenate([self._forecast(table, chunk) for chunk in chunks])

    def _windows(self, rows: Any, origins: Any) -> Any:
        return tf.gather(rows, origins[:, None] + tf.range(1 - self._recipe.window, 1))

    def _loss(self, data: dict[str, Any], origins: Any, training: bool) -> Any:
        windows = self._windows(data["rows"], origins)
        predicted, *rebuilt = tf.nest.flatten(self._model(windows, training=training))
        actual, unchanged = (tf.gather(data[name], origins)[:, None] for name in ("targets", "unchanged"))
        units = tf.gather(data["units"], origins)[:, None, None]
        loss = mean_loss(self._recipe, predicted, actual, unchanged, data["scaling"], units)
        # Rebuilding the window is only a means, so it has no say in when to stop, except as published.
        rebuilds = rebuilt and (training or not self._recipe.scales_by_volatility)
        return loss + tf.reduce_mean(tf.square(rebuilt[0] - windows)) if rebuilds else loss


_traced = lru_cache(maxsize=16)(_TracedNetwork)


def build_network(recipe: Recipe, columns: int) -> keras.Model:
    """The network. Its outputs are the forecast, shaped (level, horizon), and an autoencoder's window."""
    window = keras.Input((recipe.window, columns))
    hidden = layers.Flatten()(window) if recipe.network in ("mlp", "autoencoder") else window
    for depth, (units, dropout) in enumerate(zip_longest(recipe.units, recipe.dropout[: len(recipe.units)])):
        hidden = _layer(recipe.network, hidden, units, last=depth == len(recipe.units) - 1)
        if dropout:
            hidden = layers.Dropout(dropout)(hidden)
    summary = _attend(hidden) if recipe.network == "attention" else layers.Flatten()(hidden)
    for units in recipe.dense:
        summary = layers.Dense(units)(summary)
    levels = len(LEVELS) if recipe.loss == "pinball" else 1
    # Starting from "no change", the forecast moves only as far as the data pulls it.
    start = "zeros" if recipe.scales_by_volatility else "glorot_uniform"
    outputs = [_linear(summary, (levels, len(recipe.horizons)), start)]
    if recipe.network == "autoencoder":
        outputs.append(_linear(hidden, (recipe.window, columns)))
    return keras.Model(window, outputs)


def _layer(network: str, below: Any, units: int, last: bool) -> Any:
    if network in ("lstm", "attention"):
        return FusedLSTM(units, return_sequences=network == "attention" or not last)(below)
    if network == "rnn":
        unroll = below.shape[1] <= _MAX_UNROLLED
        return layers.SimpleRNN(units, activation="relu", return_sequences=not last, unroll=unroll)(below)
    if network == "cnn":
        filtered = layers.Conv1D(units, 3, padding="causal", activation="relu")(below)
        return layers.MaxPooling1D(2, padding="same")(filtered)
    return layers.Dense(units, activation="relu")(below)


def _attend(states: Any) -> Any:
    """The last state, beside a mean of all states weighted by how much each resembles it."""
    last = states[:, -1:]
    return layers.Flatten()(layers.Concatenate()([last, layers.Attention(use_scale=True)([last, states])]))


def _linear(below: Any, shape: tuple[int, int], start: str = "glorot_uniform") -> Any:
    return layers.Reshape(shape)(layers.Dense(shape[0] * shape[1], kernel_initializer=start)(below))


def mean_loss(
    recipe: Recipe, predicted: Any, actual: Any, unchanged: Any, scaling: Any, units: Any = 1.0
) -> Any:
    """The recipe's loss, on scaled values shaped (example, level, horizon).

    `unchanged` is the target if the price stood still, and `scaling` holds its centre and spread. Once
    unscaled, a target of return is in `units`, one for each example.
    """
    residual = actual - predicted
    match recipe.loss:
        case "mse":
            losses = tf.square(residual)
        case "mae":
            losses = tf.abs(residual)
        case "mape":
            # On true prices: a scaled one can be 0.
            centre, spread = scaling[0], scaling[1]
            error = residual * spread * units
            share = error / (actual * spread + centre) if recipe.target == "price" else tf.exp(-error) - 1
            losses = 100 * tf.abs(share)
        case "dmae":
            wrong = tf.not_equal(predicted > unchanged, actual > unchanged)
            losses = tf.abs(residual) * tf.where(wrong, recipe.wrong_way, 1.0)
        case "pinball":
            levels = tf.constant(LEVELS)[:, None]
            losses = tf.maximum(levels * residual, (levels - 1) * residual)
    return tf.reduce_mean(losses)
