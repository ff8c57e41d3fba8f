"""The parts that stand in for Keras's own, checked against Keras."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.training.loop import FitLoop
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.point_fit import mean_loss
from stocktui.engine.training.recipes import Recipe

CHANCE = np.random.default_rng(0)
INPUTS, TARGETS = CHANCE.normal(size=(50, 3)).astype("f4"), CHANCE.normal(size=(50, 1)).astype("f4")


@pytest.mark.parametrize("sequences", [True, False])
@pytest.mark.parametrize("units", [5, 96], ids=["fused gradient", "own gradient"])
def test_the_fused_lstm_has_the_outputs_and_gradients_of_keras(sequences, units):
    chance = np.random.default_rng(1)
    # Steady inputs drive the cell past 3, where the fused operation would clip it by default.
    windows = tf.constant(2 + chance.normal(size=(4, 12, 3)), tf.float32)
    weights = [chance.normal(0.2, 0.5, (3, 4 * units)), chance.normal(0, 1 / units, (units, 4 * units))]
    weights.append(chance.normal(0, 0.5, 4 * units))
    found = []
    for kind in (FusedLSTM, keras.layers.LSTM):
        layer = kind(units, return_sequences=sequences)
        layer.build(windows.shape)
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(windows)
            outputs = layer(windows)
            loss = tf.reduce_sum(tf.sin(3 * outputs))
        found.append([outputs, *tape.gradient(loss, [windows, *layer.trainable_variables])])
    for ours, theirs in zip(*found, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5 * np.abs(theirs).max())


def small_model():
    keras.utils.set_random_seed(0)
    return keras.Sequential([keras.Input((3,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])


def fit(model, train, validation, burn_in=0, **settings):
    def loss(data, indices, training):
        return tf.reduce_mean(tf.square(model(tf.gather(data["x"], indices)) - tf.gather(data["y"], indices)))

    recipe = Recipe(name="test", batch=16, **settings)
    return FitLoop(model, loss).fit(
        {"x": INPUTS, "y": TARGETS}, lambda _: train, validation, recipe, lambda _: None, burn_in
    )


def test_the_loop_takes_the_steps_of_keras_fit():
    ours, theirs = small_model(), small_model()
    curves = fit(
        ours, np.arange(40), np.arange(40, 50), epochs=4, patience=0, weight_decay=0.5, learning_rate=0.01
    )
    optimizer = keras.optimizers.AdamW(0.01, weight_decay=0.5)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    theirs.compile(optimizer, "mse")
    held_out = INPUTS[40:], TARGETS[40:]
    log = theirs.fit(
        INPUTS[:40], TARGETS[:40], 16, 4, verbose=0, shuffle=False, validation_data=held_out
    ).history
    assert curves.train == pytest.approx(log["loss"], rel=1e-4)
    assert curves.validation == pytest.approx(log["val_loss"], rel=1e-4)
    for our_weights, their_weights in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(our_weights, their_weights, atol=1e-5)


def test_early_stopping_keeps_the_best_epoch():
    model = small_model()
    curves = fit(model, np.arange(20), np.arange(20, 50), epochs=500, patience=4, learning_rate=0.03)
    assert len(curves.train) == curves.kept + 4 < 500
    assert curves.kept == np.argmin(curves.validation) + 1
    assert np.mean((model(INPUTS[20:]) - TARGETS[20:]) ** 2) == pytest.approx(
        min(curves.validation), rel=1e-5
    )


def test_early_stopping_can_overlook_the_first_epochs():
    curves = fit(
        small_model(), np.arange(20), np.arange(20, 50), 40, epochs=500, patience=4, learning_rate=0.03
    )
    assert curves.kept == 41 + np.argmin(curves.validation[40:]) > np.argmin(curves.validation) + 1


def loss_of(name, predicted, actual, unchanged=0.5, target="price", scaling=(100.0, 20.0)):
    values = (
        tf.reshape(tf.constant(each, tf.float32), [1, -1, 1]) for each in (predicted, actual, unchanged)
    )
    return float(mean_loss(Recipe(name="test", loss=name, target=target), *values, tf.constant(scaling)))


def test_dmae_doubles_a_wrong_direction_and_counts_unchanged_as_down():
    assert loss_of("dmae", 0.6, 0.9) == pytest.approx(0.3)
    assert loss_of("dmae", 0.6, 0.3) == pytest.approx(0.6)
    assert loss_of("dmae", 0.6, 0.5) == pytest.approx(0.2)
    assert loss_of("dmae", 0.4, 0.5) == pytest.approx(0.1)


def test_mape_is_on_true_prices_even_where_the_scaled_target_is_zero():
    assert loss_of("mape", 0.25, 0.0) == pytest.approx(5)
    assert loss_of("mape", np.log(1.05), 0.0, target="return", scaling=(0.0, 1.0)) == pytest.approx(
        5, rel=1e-4
    )


def test_pinball_charges_a_low_quantile_most_for_being_too_high():
    lowest_too_high = [1.0] + [0.0] * (len(LEVELS) - 1)
    assert loss_of("pinball", lowest_too_high, 0.0) == pytest.approx(0.975 / len(LEVELS))
