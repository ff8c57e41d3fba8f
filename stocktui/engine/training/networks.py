"""The networks of the point models, in Keras."""

from itertools import zip_longest
from typing import Any

import keras
from keras import layers

from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.recipes import Recipe

_MOST_UNROLLED = 40  # Bars. Unrolled, a step is twice as quick, but tracing grows with the window.


def build(recipe: Recipe, columns: int) -> keras.Model:
    """Its first output is the forecast, shaped (level, horizon). An autoencoder's second is its input."""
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
    outputs = [_linear(summary, (levels, len(recipe.horizons)))]
    if recipe.network == "autoencoder":
        outputs.append(_linear(hidden, (recipe.window, columns)))
    return keras.Model(window, outputs)


def _layer(network: str, below: Any, units: int, last: bool) -> Any:
    if network in ("lstm", "attention"):
        return FusedLSTM(units, return_sequences=network == "attention" or not last)(below)
    if network == "rnn":
        unroll = below.shape[1] <= _MOST_UNROLLED
        return layers.SimpleRNN(units, activation="relu", return_sequences=not last, unroll=unroll)(below)
    if network == "cnn":
        filtered = layers.Conv1D(units, 3, padding="causal", activation="relu")(below)
        return layers.MaxPooling1D(2, padding="same")(filtered)
    return layers.Dense(units, activation="relu")(below)


def _attend(states: Any) -> Any:
    """The last state, beside a mean of all states weighted by how much each resembles it."""
    last = states[:, -1:]
    return layers.Flatten()(layers.Concatenate()([last, layers.Attention(use_scale=True)([last, states])]))


def _linear(below: Any, shape: tuple[int, int]) -> Any:
    return layers.Reshape(shape)(layers.Dense(shape[0] * shape[1])(below))
