"""The losses of the point models. Each takes scaled values shaped (example, level, horizon)."""

from typing import Any

import tensorflow as tf

from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.training.recipes import Recipe


def mean_loss(recipe: Recipe, predicted: Any, actual: Any, unchanged: Any, scaling: Any) -> Any:
    """`unchanged` is the target if the price stood still; `scaling` holds the target's centre and spread."""
    miss = actual - predicted
    match recipe.loss:
        case "mse":
            losses = tf.square(miss)
        case "mae":
            losses = tf.abs(miss)
        case "mape":
            # On true prices: a scaled one can be 0.
            centre, spread = scaling[0], scaling[1]
            error = miss * spread
            share = error / (actual * spread + centre) if recipe.target == "price" else tf.exp(-error) - 1
            losses = 100 * tf.abs(share)
        case "dmae":
            wrong = tf.not_equal(predicted > unchanged, actual > unchanged)
            losses = tf.abs(miss) * tf.where(wrong, recipe.wrong_way, 1.0)
        case "pinball":
            levels = tf.constant(LEVELS)[:, None]
            losses = tf.maximum(levels * miss, (levels - 1) * miss)
    return tf.reduce_mean(losses)
