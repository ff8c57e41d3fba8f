"""The yardstick of benchmarks/training.py: the same networks in plain Keras `fit`, on every core.

It is given no validation bars, scores nothing and saves nothing, so it does less than `stocktui train`.
Prints seconds as JSON: a whole fit for each FILE, or with `--recipes` an epoch of each recipe on one FILE.
"""

import json
import sys
import time
from pathlib import Path

import keras
import numpy as np
from keras import layers
from numpy.lib.stride_tricks import sliding_window_view

TRAINING_SHARE = 0.69  # What is left after the test, the validation and the gaps between them.


def examples(file: str, window: int, horizons: int = 1) -> tuple[np.ndarray, np.ndarray]:
    close = np.loadtxt(file, delimiter=",", skiprows=1, usecols=1, dtype=np.float32)
    spans = sliding_window_view((close - close.min()) / np.ptp(close), window + horizons)
    spans = spans[: int(TRAINING_SHARE * len(spans))]
    return spans[:, :window, None], spans[:, window:]


def sentiment_lstm(file: str) -> float:
    model = keras.Sequential(
        [
            keras.Input((60, 1)),
            layers.LSTM(64, return_sequences=True),
            layers.Dropout(0.2),
            layers.LSTM(32),
            layers.Dense(1),
        ]
    )
    model.compile("adam", "mse")
    started = time.perf_counter()
    model.fit(*examples(file, 60), batch_size=32, epochs=100, verbose=0)
    return time.perf_counter() - started


def epochs(file: str) -> dict[str, float]:
    from stocktui.engine.training import point_fit, recipes
    from stocktui.engine.training.lstm import FusedLSTM

    FusedLSTM.fused = False
    seconds = {}
    for name, recipe in recipes.load({}, Path()).items():
        if recipe.kind == "point":
            windows, targets = examples(file, recipe.window, len(recipe.horizons))
            model = point_fit.build_network(recipe, 1)
            model.compile("adam", "mse")
            wanted = [targets[:, None], windows][: len(model.outputs)]
            ends = []
            clock = keras.callbacks.LambdaCallback(
                on_epoch_end=lambda *_, ends=ends: ends.append(time.perf_counter())
            )
            model.fit(windows, wanted, batch_size=recipe.batch, epochs=2, verbose=0, callbacks=[clock])
            seconds[name] = ends[1] - ends[0]
    return seconds


if __name__ == "__main__":
    if sys.argv[1] == "--recipes":
        print(json.dumps(epochs(sys.argv[2])))
    else:
        print(json.dumps([sentiment_lstm(file) for file in sys.argv[1:]]))
