"""The fit loop. A whole epoch is one call into TensorFlow, and the graph serves any number of fits."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from stocktui.engine.market.bars import Ints
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Curves
from stocktui.errors import StocktuiError

LossFunction = Callable[[dict[str, Any], Any, bool], Any]
"""`loss(data, indices, training)`: the mean loss of those examples, which it gathers from `data`."""

_CHUNK = 128  # Examples validated at once.


class FitLoop:
    """Fits one Keras model to a loss, with AdamW and early stopping."""

    def __init__(self, model: keras.Model, loss: LossFunction, clip_norm: float | None = None) -> None:
        self.model = model
        self._loss = loss
        self._clip_norm = clip_norm
        self._weights = [weight.value for weight in model.trainable_variables]
        self._moments = [
            [tf.Variable(np.zeros(w.shape, np.float32)) for _ in range(2)] for w in self._weights
        ]
        self._graph: Any = None

    def fit(
        self,
        data: Mapping[str, NDArray[Any]],
        draw: Callable[[np.random.Generator], Ints],
        validation: Ints,
        recipe: Recipe,
        report: Callable[[Curves], None],
        burn_in: int = 0,
        min_gain: float = 0.0,
    ) -> Curves:
        """Trains with AdamW from the model's present weights; `draw` gives an epoch's examples in order.

        With early stopping the model is left with the weights of its best epoch on `validation`, out of
        those after the first `burn_in`. To count, an epoch must save `min_gain` of the first one's loss.
        """
        started = time.perf_counter()
        tensors = {name: tf.constant(array) for name, array in data.items()}
        held_out = tf.constant(validation, tf.int32)
        for pair in self._moments:
            for moment in pair:
                moment.assign(np.zeros(moment.shape, np.float32))
        rng = np.random.default_rng(recipe.seed)
        stops_early = recipe.patience > 0 and len(validation) > 0
        curves, best, steps, lowest = Curves(), None, 0, 0
        for epoch in range(1, recipe.epochs + 1):
            indices = draw(rng)
            count = math.ceil(len(indices) / recipe.batch)
            rates = _learning_rates(recipe, epoch, count)
            train, valid = self._run_epoch(tensors, indices, held_out, recipe, rates, steps)
            steps += count
            if not math.isfinite(train + valid):
                raise StocktuiError(f"the loss overflowed in epoch {epoch}: lower learning_rate")
            if not stops_early or valid < min(curves.validation[burn_in:], default=math.inf):
                lowest = epoch
            beyond_noise = (
                epoch == 1 or not (stops_early and min_gain) or valid < (1 - min_gain) * curves.validation[0]
            )
            improved = lowest == epoch and beyond_noise
            if improved and stops_early:
                best = self.model.get_weights()
            curves = Curves(
                (*curves.train, train),
                (*curves.validation, valid) if len(validation) else (),
                epoch if improved else curves.kept,
                time.perf_counter() - started,
            )
            report(curves)
            if stops_early and epoch - lowest >= recipe.patience:
                break
        if best is not None:
            self.model.set_weights(best)
        return curves

    def _run_epoch(
        self,
        data: dict[str, Any],
        indices: Ints,
        validation: Any,
        recipe: Recipe,
        rates: NDArray[Any],
        steps: int,
    ) -> tuple[float, float]:
        if self._graph is None:
            tables = {name: tf.TensorSpec([None, *rows.shape[1:]], rows.dtype) for name, rows in data.items()}
            ints, count = tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)
            floats, number = tf.TensorSpec([None]), tf.TensorSpec([])
            epoch = tf.function(self._epoch_graph, autograph=False)
            self._graph = epoch.get_concrete_function(tables, ints, ints, count, floats, number, number)
        train, valid = self._graph(
            data,
            tf.constant(indices, tf.int32),
            validation,
            tf.constant(recipe.batch),
            tf.constant(rates, tf.float32),
            tf.constant(recipe.weight_decay, tf.float32),
            tf.constant(steps, tf.float32),
        )
        return float(train), float(valid)

    def _epoch_graph(
        self,
        data: dict[str, Any],
        indices: Any,
        validation: Any,
        batch: Any,
        rates: Any,
        decay: Any,
        steps: Any,
    ) -> tuple[Any, Any]:
        def train_step(index: Any, chunk: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = self._loss(data, chunk, True)
            self._update(tape.gradient(loss, self._weights), rates[index], decay, steps + _float(index + 1))
            return loss

        train = _mean_over(indices, batch, train_step)
        return train, _mean_over(validation, _CHUNK, lambda _, chunk: self._loss(data, chunk, False))

    def _update(self, gradients: list[Any], rate: Any, decay: Any, step: Any) -> None:
        if self._clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self._clip_norm)
        beta1_power, beta2_power, shrink = 0.9**step, 0.999**step, 1 - rate * decay
        for weight, (mean, square), gradient in zip(self._weights, self._moments, gradients, strict=True):
            with tf.control_dependencies(gradients):
                if weight.shape.rank > 1:  # Biases do not decay.
                    weight.assign(weight * shrink)
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle, m=mean.handle, v=square.handle, grad=gradient, lr=rate, epsilon=1e-7,
                    beta1=0.9, beta2=0.999, beta1_power=beta1_power, beta2_power=beta2_power,
                )  # fmt: skip


def _mean_over(indices: Any, size: Any, loss_of: Callable[[Any, Any], Any]) -> Any:
    """The mean loss over `indices`, taken `size` at a time; 0 if there are none."""

    def step(index: Any, total: Any) -> tuple[Any, Any]:
        chunk = indices[index * size : (index + 1) * size]
        return index + 1, total + loss_of(index, chunk) * _float(tf.size(chunk))

    count = tf.size(indices)
    _, total = tf.while_loop(lambda index, _: index * size < count, step, (0, 0.0), parallel_iterations=1)
    return total / _float(tf.maximum(count, 1))


def _float(count: Any) -> Any:
    return tf.cast(count, tf.float32)


def _learning_rates(recipe: Recipe, epoch: int, steps: int) -> NDArray[Any]:
    if recipe.schedule == "constant":
        return np.full(steps, recipe.learning_rate)
    done = (epoch - 1 + np.arange(steps) / steps) / recipe.epochs
    return np.asarray(recipe.learning_rate * (1 + np.cos(np.pi * done)) / 2)
