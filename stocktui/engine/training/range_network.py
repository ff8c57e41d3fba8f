"""The network of `quantile-lstm`, its loss and its fit. Runs in the child process."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from stocktui.engine import limits
from stocktui.engine.features.ranges import BLOCK, WARM_UP
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.training.export import to_litert
from stocktui.engine.training.loop import Loop
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.plan import Curves, Fitted
from stocktui.engine.training.range_examples import Examples
from stocktui.engine.training.ranges import Lesson
from stocktui.engine.training.recipes import Recipe

# From the median outwards, in usual swings: about right for a share before any training.
_STEPS = np.array([0.75, 0.75, 0.55, 0.55], np.float32)
_DRIFT = 0.035  # A share's median return over a day, in usual swings.
REPORT_WEIGHT = 3.0
GA = 1.0
GL = 1.0
GP = 1.0
LS = 1.0
NOISE = 0.0
DROP = ()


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
        self.skew = keras.layers.Dense(len(_STEPS), kernel_initializer="zeros")

    def quantiles(self, past: Any, ahead: Any, training: bool = False) -> Any:
        """In usual swings times the root of the horizon, shaped (example, bar, horizon, LEVELS)."""
        if DROP:
            past = past * np.array([i not in DROP for i in range(past.shape[-1])], np.float32)
        if training and NOISE:
            past = past + NOISE * tf.random.normal(tf.shape(past)) * np.float32(
                np.arange(past.shape[-1]) < past.shape[-1] - 4
            )
        state = tf.concat([LS * self.lstm(past), past], axis=-1)[:, WARM_UP:]
        state = self.dropout(state, training=training)
        mixed = tf.nn.relu(GP * self.from_past(state)[:, :, None] + self.from_ahead(ahead * GA))
        for layer in self.hidden:
            mixed = layer(mixed)
        level, shape = GL * self.level(state)[:, :, None], self.shape(mixed)
        horizon, report, equity = tf.exp(ahead[..., :1]), ahead[..., 1:2], past[:, WARM_UP:, None, -1:]

        # A report adds a variance of its own, so it always widens the range, and by less in a long horizon.
        jump = report * tf.exp(2 * (past[:, WARM_UP:, None, -2:-1] + level[..., 1:])) / horizon
        scale = tf.sqrt(tf.exp(2 * level[..., :1]) + jump) * tf.exp(shape[..., :1])
        # Quantiles are sums of positive steps, so they cannot cross.
        steps = scale * _STEPS * tf.exp(shape[..., 1:])
        # Only shares lean to one side, and by the horizon alone. Given the state, the lean learns by heart
        # which way the market went on each date.
        lean = equity * tf.tanh(self.skew(ahead[..., :2]))
        outwards = tf.tensordot(tf.concat([steps * (1 - lean), steps * (1 + lean)], axis=-1), _outwards(), 1)
        return outwards + equity * _DRIFT * tf.sqrt(horizon)

    def call(self, rows: Any, training: bool = False) -> Any:
        """Each row holds a bar's own inputs, then those of every horizon."""
        ahead = rows[:, WARM_UP:, self.past_inputs :]
        ahead = tf.reshape(ahead, [1, BLOCK, limits.HORIZON, ahead.shape[-1] // limits.HORIZON])
        return self.quantiles(rows[..., : self.past_inputs], ahead)

    def pinball(self, data: dict[str, Any], picks: Any, training: bool) -> Any:
        def block(name: str, first: int = 0) -> Any:
            return tf.cast(tf.gather(data[name], picks[:, None] + np.arange(first, BLOCK)), tf.float32)

        ahead = block("ahead")
        miss = block("outcome")[..., None] - self.quantiles(block("past", -WARM_UP), ahead, training)
        losses = tf.reduce_mean(tf.nn.relu(-miss) + np.float32(LEVELS) * miss, axis=-1)
        weights = block("taught" if training else "checked") * (
            1 + REPORT_WEIGHT * ahead[..., 1] * tf.exp(-ahead[..., 0])
        )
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
    loop = Loop(network, network.pinball, clip_norm=1.0)
    curves = loop.fit(examples.data, examples.draw, examples.validation, recipe, report)
    return Fitted(curves, to_litert(network, shape), network.get_weights())


def _outwards() -> Any:
    """The matrix that adds up steps into quantiles."""
    side = np.triu(np.ones((len(_STEPS),) * 2, np.float32))
    none = np.zeros((len(side), len(side) + 1), np.float32)
    return np.block([[-side[:, ::-1], none], [none, side]])
