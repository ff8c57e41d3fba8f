"""The network of `quantile-lstm`, its loss and its fit. Runs in the child process."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from msgspec import structs

from stocktui.engine.features.ranges import BLOCK, TRAITS, WARM_UP
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.runtime import limits
from stocktui.engine.training.export import to_litert
from stocktui.engine.training.loop import Loop
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.plan import Curves, Fitted
from stocktui.engine.training.range_examples import Examples
from stocktui.engine.training.range_training import Lesson
from stocktui.engine.training.recipes import Recipe

# From the median outwards, in usual swings: about right for a share before any training.
_STEPS = np.array([0.75, 0.75, 0.55, 0.55], np.float32)
_DRIFT = 0.035  # A typical share's median return over a day, in usual swings.
_REPORT_WEIGHT = 3.0  # Extra on the next day when it follows a report, which is one day in sixty.
# Weight decay is the same for all layers, so these say which may grow: the plain sum that sets the level
# most, and least what mixes the state, which could learn the market's history by heart.
_LEVEL_GAIN, _AHEAD_GAIN, _STATE_GAIN = 3.0, 2.0, 0.4
# Ranges that fit the training years are a little narrow for later ones. Set on 2019 to 2022.
_MARGIN = 1.015 + 0.007 * np.log(np.arange(1, limits.HORIZON + 1, dtype=np.float32))[:, None]
_REFIT_RATE = 0.1  # Of the recipe's. At full rate a few symbols would undo what hundreds taught.


class RangeNetwork(keras.Model):
    """An LSTM over the bars, then a small network that meets its state with each horizon's inputs."""

    def __init__(self, recipe: Recipe, past_inputs: int) -> None:
        super().__init__()
        memory, *hidden = recipe.units
        first, *others = hidden or [memory]
        self.past_inputs = past_inputs
        self.lstm = FusedLSTM(memory, return_sequences=True)
        self.dropout = keras.layers.Dropout(recipe.dropout[0] if recipe.dropout else 0)
        self.from_past = keras.layers.Dense(first)
        self.from_ahead = keras.layers.Dense(first, use_bias=False)
        self.hidden = [keras.layers.Dense(units, "relu") for units in others]
        self.level = keras.layers.Dense(2, kernel_initializer="zeros")
        self.shape = keras.layers.Dense(len(_STEPS) + 1, kernel_initializer="zeros")
        self.lean_ahead = keras.layers.Dense(len(_STEPS), kernel_initializer="zeros")
        self.lean_of_kind = keras.layers.Dense(len(_STEPS), kernel_initializer="zeros", use_bias=False)

    def quantiles(self, past: Any, ahead: Any, training: bool = False) -> Any:
        """In usual swings times the root of the horizon, shaped (example, bar, horizon, LEVELS)."""
        state = self.dropout(tf.concat([self.lstm(past), past], axis=-1)[:, WARM_UP:], training=training)
        mixed = _STATE_GAIN * self.from_past(state)[:, :, None] + self.from_ahead(_AHEAD_GAIN * ahead)
        mixed = tf.nn.relu(mixed)
        for layer in self.hidden:
            mixed = layer(mixed)
        level, shape = _LEVEL_GAIN * self.level(state)[:, :, None], self.shape(mixed)
        wild, stir, jump, equity = tf.split(past[:, WARM_UP:, None, -len(TRAITS) :], len(TRAITS), axis=-1)
        horizon, report = tf.exp(ahead[..., :1]), ahead[..., 1:2]

        # A report adds a variance of its own, which counts for less in a longer horizon.
        variance = tf.exp(2 * level[..., :1]) + report * tf.exp(2 * (jump + level[..., 1:])) / horizon
        # Quantiles are sums of positive steps, so they cannot cross.
        steps = tf.sqrt(variance) * _STEPS * tf.exp(shape[..., :1] + shape[..., 1:])
        # Only shares lean to one side, and only by their kind. Given the state, the lean and the drift
        # would learn which way the market went on each date.
        kind = self.lean_of_kind(tf.concat([wild, stir], axis=-1))
        lean = equity * tf.tanh(self.lean_ahead(ahead[..., :2]) + kind)
        drift = equity * _DRIFT * (1 - 0.6 * wild) * tf.sqrt(horizon)
        return drift + tf.tensordot(tf.concat([steps * (1 - lean), steps * (1 + lean)], -1), _outwards(), 1)

    def call(self, rows: Any, training: bool = False) -> Any:
        """Each row holds a bar's own inputs, then those of every horizon."""
        ahead = rows[:, WARM_UP:, self.past_inputs :]
        ahead = tf.reshape(ahead, [1, BLOCK, limits.HORIZON, ahead.shape[-1] // limits.HORIZON])
        return _MARGIN * self.quantiles(rows[..., : self.past_inputs], ahead)

    def pinball(self, data: dict[str, Any], picks: Any, training: bool) -> Any:
        def block(name: str, first: int = 0) -> Any:
            return tf.cast(tf.gather(data[name], picks[:, None] + np.arange(first, BLOCK)), tf.float32)

        ahead = block("ahead")
        miss = block("outcome")[..., None] - self.quantiles(block("past", -WARM_UP), ahead, training)
        losses = tf.reduce_mean(tf.nn.relu(-miss) + tf.constant(LEVELS) * miss, axis=-1)
        emphasis = 1 + _REPORT_WEIGHT * ahead[..., 1] * tf.exp(-ahead[..., 0])
        weights = block("taught" if training else "checked") * emphasis
        return tf.math.divide_no_nan(tf.reduce_sum(weights * losses), tf.reduce_sum(weights))


def fit(lesson: Lesson, recipe: Recipe, report: Callable[[Curves], None]) -> Fitted:
    keras.utils.set_random_seed(recipe.seed)
    examples = Examples.of(lesson.histories, lesson.last_taught, recipe.seed)
    past_inputs, ahead_inputs = (examples.data[name].shape[-1] for name in ("past", "ahead"))
    shape = (WARM_UP + BLOCK, past_inputs + limits.HORIZON * ahead_inputs)
    network = RangeNetwork(recipe, past_inputs)
    network(np.zeros((1, *shape), np.float32))
    if lesson.weights:
        network.set_weights(lesson.weights)
        recipe = structs.replace(recipe, learning_rate=_REFIT_RATE * recipe.learning_rate)
    loop = Loop(network, network.pinball, clip_norm=1.0)
    curves = loop.fit(examples.data, examples.draw, examples.validation, recipe, report)
    return Fitted(curves, to_litert(network, shape), network.get_weights())


def _outwards() -> Any:
    """The matrix that adds up steps into quantiles."""
    side = np.triu(np.ones((len(_STEPS),) * 2, np.float32))
    none = np.zeros((len(side), len(side) + 1), np.float32)
    return np.block([[-side[:, ::-1], none], [none, side]])
