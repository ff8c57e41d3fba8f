"""A Keras network as a LiteRT file, which runs without TensorFlow."""

import keras
import tensorflow as tf

from stocktui.engine.training.lstm import FusedLSTM


def to_litert(model: keras.Model, shape: tuple[int, ...]) -> bytes:
    """The file, for one example of `shape` at a time: with a free batch size it would need TensorFlow."""
    recurrent = [layer for layer in model._flatten_layers() if isinstance(layer, FusedLSTM)]
    for layer in recurrent:
        layer.fused = False
    try:
        serve = tf.function(lambda example: model(example, training=False), autograph=False)
        graph = serve.get_concrete_function(tf.TensorSpec((1, *shape)))
    finally:
        for layer in recurrent:
            layer.fused = True
    # `model.export` does the same by way of a SavedModel on disk, more slowly.
    return bytes(tf.lite.TFLiteConverter.from_concrete_functions([graph]).convert())
