"""The fitted encoder as LiteRT files with 8-bit weights, one for each stage."""

import numpy as np
import tensorflow as tf
from sentiment.encoder import HEADS, STAGE, WIDTH


class Graph:
    """`encoder.Encoder` in TensorFlow, for one text of any length."""

    def __init__(self, weights: dict[str, np.ndarray], subject: int) -> None:
        self._weights = weights
        self._subject = subject

    def to_litert(self, stage: int) -> bytes:
        """The first stage takes token ids, and each later one the states that the one before gave."""

        def run(x: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            x = x if stage else self._embed(x)
            for index in range(stage * STAGE, (stage + 1) * STAGE):
                x = self._layer(x, f"layers.{index}")
            pooled = tf.reduce_mean(tf.nn.gelu(self._linear(x, f"heads.{stage}.up")), 0, keepdims=True)
            return x, self._linear(pooled, f"heads.{stage}.out")

        given = tf.TensorSpec([None, WIDTH]) if stage else tf.TensorSpec([None], tf.int32)
        graph = tf.function(run, autograph=False).get_concrete_function(given)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        return bytes(converter.convert())

    def _embed(self, ids: tf.Tensor) -> tf.Tensor:
        # Counted from the ids, since reading their shape would keep LiteRT from its quick kernels.
        places = tf.cumsum(tf.minimum(ids, 0) + 1, exclusive=True)
        x = self._norm(self._look_up(ids, "words") + self._look_up(places, "places"), "norm")
        return x + tf.cast(tf.reshape(ids, [-1, 1]) == self._subject, tf.float32) * self._weights["mark"]

    def _look_up(self, rows: tf.Tensor, name: str) -> tf.Tensor:
        """Each row has a scale of its own. The converter would give the whole table one."""
        table = self._weights[f"{name}.weight"]
        scales = np.abs(table).max(1) / 127
        packed = tf.gather(np.round(table / scales[:, None]).astype(np.int8), rows)
        # Logarithms, so that the converter's rounding of this column costs each scale the same small share.
        return tf.cast(packed, tf.float32) * tf.reshape(tf.exp(tf.gather(np.log(scales), rows)), [-1, 1])

    def _layer(self, x: tf.Tensor, name: str) -> tf.Tensor:
        parts = (self._linear(x, f"{name}.qkv", slice(at, at + WIDTH)) for at in range(0, 3 * WIDTH, WIDTH))
        query, key, value = (
            tf.transpose(tf.reshape(part, [-1, HEADS, WIDTH // HEADS]), [1, 0, 2]) for part in parts
        )
        shares = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * (WIDTH // HEADS) ** -0.5)
        attended = tf.reshape(tf.transpose(tf.matmul(shares, value), [1, 0, 2]), [-1, WIDTH])
        x = self._norm(x + self._linear(attended, f"{name}.mix"), f"{name}.mix_norm")
        hidden = tf.nn.gelu(self._linear(x, f"{name}.up"))
        return self._norm(x + self._linear(hidden, f"{name}.down"), f"{name}.down_norm")

    def _linear(self, x: tf.Tensor, name: str, rows: slice = slice(None)) -> tf.Tensor:
        return tf.matmul(x, self._weights[f"{name}.weight"][rows].T) + self._weights[f"{name}.bias"][rows]

    def _norm(self, x: tf.Tensor, name: str) -> tf.Tensor:
        centred = x - tf.reduce_mean(x, -1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(centred * centred, -1, keepdims=True) + 1e-12)
        return centred * scale * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
