"""Keras's LSTM, run as one fused operation in place of a graph loop over time."""

from typing import Any

import keras
import tensorflow as tf


class FusedLSTM(keras.layers.LSTM):
    """The same weights, outputs and gradients as its parent, for the default activations and no mask."""

    fused = True  # LiteRT lacks the operation, so export turns this off.

    def call(
        self, sequences: Any, initial_state: Any = None, mask: Any = None, training: bool = False
    ) -> Any:
        if not self.fused:
            return super().call(sequences, initial_state=initial_state, mask=mask, training=training)
        state = tf.zeros([tf.shape(sequences)[0], self.units])
        no_peephole = tf.zeros([self.units])
        # BlockLSTMV2 would take Keras's order of gates, but TensorFlow gives it wrong gradients, silently.
        *_, outputs = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.cast(sequences.shape[1] or tf.shape(sequences)[1], tf.int64),
            x=tf.transpose(sequences, [1, 0, 2]),
            cs_prev=state,
            h_prev=state,
            w=_reordered(tf.concat([self.cell.kernel, self.cell.recurrent_kernel], axis=0)),
            b=_reordered(self.cell.bias),
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            forget_bias=0,
            cell_clip=0,
        )
        return tf.transpose(outputs, [1, 0, 2]) if self.return_sequences else outputs[-1]


def _reordered(weights: Any) -> Any:
    entry, forget, cell, output = tf.split(weights, 4, axis=-1)
    return tf.concat([entry, cell, forget, output], axis=-1)
