"""Fits a point model. Runs in the child process."""

import math
import random
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import keras
import msgspec
import numpy as np
import tensorflow as tf

from stocktui.engine.training import export, losses, networks
from stocktui.engine.training.loop import Loop
from stocktui.engine.training.plan import Curves, Fitted
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.split import Examples
from stocktui.errors import StocktuiError

_CHUNK = 128  # Windows forecast at once.
_SETTLING_STEPS = 150
# The settings that shape the graph. Fits that differ only in others share one, and skip tracing it.
_GRAPH = ("network", "target", "horizons", "window", "units", "dense", "dropout", "loss", "wrong_way")


def fit(examples: Examples, recipe: Recipe, report: Callable[[Curves], None]) -> Fitted:
    rows, parts = examples.arrays["rows"], examples.split
    shape = msgspec.structs.replace(Recipe(name=""), **{key: getattr(recipe, key) for key in _GRAPH})
    graph = _graph(shape, rows.shape[1])
    graph.restart(recipe.seed)
    curves = graph.loop.fit(
        examples.arrays,
        lambda chance: chance.permutation(parts.train),
        parts.validation,
        recipe,
        report,
        _settling(recipe, len(parts.train)),
    )
    outputs = graph.forecast(rows, np.concatenate([parts.validation, parts.test]))
    if not np.isfinite(outputs).all():
        raise StocktuiError("the network's forecasts are not numbers: lower learning_rate")
    network = export.to_litert(graph.forecaster, (recipe.window, rows.shape[1])) if examples.export else b""
    return Fitted(curves, network, outputs=outputs)


def _settling(recipe: Recipe, examples: int) -> int:
    """Epochs that early stopping overlooks.

    A new network's output swings through every price level. On a short history it can pass the few
    validation bars by luck, and that untrained epoch would be kept.
    """
    epochs = _SETTLING_STEPS // math.ceil(examples / recipe.batch)
    return min(epochs, recipe.epochs // 3) if recipe.target == "price" else 0


class _Graph:
    def __init__(self, recipe: Recipe, columns: int) -> None:
        self._recipe, self._columns = recipe, columns
        self._model = networks.build(recipe, columns)
        self.forecaster = keras.Model(self._model.input, self._model.outputs[0])
        self.loop = Loop(self._model, self._loss)
        self._forecast = tf.function(
            lambda rows, origins: self.forecaster(self._windows(rows, origins)),
            input_signature=[tf.TensorSpec([None, columns]), tf.TensorSpec([None], tf.int32)],
            autograph=False,
        )

    def restart(self, seed: int) -> None:
        """Take the weights and the dropout state of a new network."""
        # Keras seeds its layers from `random`. Its own `set_random_seed` would also discard compiled graphs.
        random.seed(seed)
        fresh = networks.build(self._recipe, self._columns)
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
        loss = losses.mean_loss(self._recipe, predicted, actual, unchanged, data["scaling"])
        return loss + tf.reduce_mean(tf.square(rebuilt[0] - windows)) if rebuilt else loss


_graph = lru_cache(maxsize=16)(_Graph)
