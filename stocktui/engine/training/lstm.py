"""Keras's LSTM, run as one fused operation in place of a graph loop over time."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

# Weights. The fused gradient adds to all of theirs at every bar, which past this size is slower than a loop.
_LARGE = 30_000


class FusedLSTM(keras.layers.LSTM):
    """An LSTM with Keras's weights, outputs and gradients, for the default activations and no mask."""

    fused = True  # LiteRT lacks the operation, so export turns this off.

    def call(
        self, sequences: Any, initial_state: Any = None, mask: Any = None, training: bool = False
    ) -> Any:
        if not self.fused:
            return super().call(sequences, initial_state=initial_state, mask=mask, training=training)
        weights = _reordered(tf.concat([self.cell.kernel, self.cell.recurrent_kernel], axis=0))
        arguments = tf.transpose(sequences, [1, 0, 2]), weights, _reordered(self.cell.bias)
        outputs = _large(*arguments) if weights.shape.num_elements() > _LARGE else _block(*arguments).h
        return tf.transpose(outputs, [1, 0, 2]) if self.return_sequences else outputs[-1]


def _reordered(weights: Any) -> Any:
    entry, forget, cell, output = tf.split(weights, 4, axis=-1)
    return tf.concat([entry, cell, forget, output], axis=-1)


def _block(inputs: Any, weights: Any, bias: Any) -> Any:
    """Every gate and state, shaped like `inputs`: (bar, example, unit)."""
    bars, examples, _ = tf.unstack(tf.shape(inputs, tf.int64))
    state = tf.zeros([examples, bias.shape[0] // 4])
    unused = tf.zeros(bias.shape[0] // 4)  # Peepholes.
    # BlockLSTMV2 would take Keras's order of gates, but TensorFlow gives it wrong gradients, silently.
    return tf.raw_ops.BlockLSTM(
        seq_len_max=bars, x=inputs, cs_prev=state, h_prev=state, w=weights, b=bias,
        wci=unused, wcf=unused, wco=unused, forget_bias=0, cell_clip=0,
    )  # fmt: skip


@tf.custom_gradient
def _large(inputs: Any, weights: Any, bias: Any) -> tuple[Any, Callable[[Any], tuple[Any, Any, Any]]]:
    """`_block`'s outputs, with the gradient of the weights taken over all bars in one product."""
    block, columns = _block(inputs, weights, bias), inputs.shape[-1]

    def gradients(upstream: Any) -> tuple[Any, Any, Any]:
        gates = tf.reshape(_gate_gradients(block, upstream, weights, bias), [-1, bias.shape[0]])
        seen = tf.reshape(tf.concat([inputs, _before(block.h)], axis=-1), [-1, weights.shape[0]])
        of_inputs = tf.reshape(tf.matmul(gates, weights[:columns], transpose_b=True), tf.shape(inputs))
        return of_inputs, tf.matmul(seen, gates, transpose_a=True), tf.reduce_sum(gates, axis=0)

    return block.h, gradients


def _gate_gradients(block: Any, upstream: Any, weights: Any, bias: Any) -> Any:
    units, bars = bias.shape[0] // 4, tf.shape(upstream)[0]
    recurrent, cells_before = tf.transpose(weights[-units:]), _before(block.cs)
    # The cell's gradient checks the shapes of these, and reads none of them.
    state, row, matrix = tf.zeros_like(upstream[0]), tf.zeros(units), tf.zeros([2 * units, 4 * units])

    def step(bar: Any, of_output: Any, of_cell: Any, found: Any) -> tuple[Any, ...]:
        of_cell, of_gates, *_ = tf.raw_ops.LSTMBlockCellGrad(
            i=block.i[bar], f=block.f[bar], o=block.o[bar], ci=block.ci[bar], co=block.co[bar],
            cs_prev=cells_before[bar], cs_grad=of_cell, h_grad=upstream[bar] + of_output, use_peephole=False,
            x=state, h_prev=state, cs=state, w=matrix, b=bias, wci=row, wcf=row, wco=row,
        )  # fmt: skip
        return bar - 1, of_gates @ recurrent, of_cell, found.write(bar, of_gates)

    start = bars - 1, state, state, tf.TensorArray(tf.float32, bars)
    return tf.while_loop(lambda bar, *_: bar >= 0, step, start)[-1].stack()


def _before(states: Any) -> Any:
    return tf.pad(states[:-1], [[1, 0], [0, 0], [0, 0]])
