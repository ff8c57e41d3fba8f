"""The part of `quantile-lstm` in the child process: its fit, its examples, its network and its loss."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from msgspec import structs
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import BLOCK, NAMED_INPUTS, WARM_UP, RangeInputs, stack_columns
from stocktui.engine.features.reactions import DATE_ERRORS
from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.market.earnings import Earnings
from stocktui.engine.runtime import limits
from stocktui.engine.training.export import to_litert
from stocktui.engine.training.loop import FitLoop
from stocktui.engine.training.lstm import FusedLSTM
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Curves

# Each bar trains on the next day and one horizon from each band, which is a fifth of the work of all 20.
_HORIZON_BANDS = np.array([1, 2, 5, 11, limits.HORIZON + 1])
_VARIANT_SHARES = {"whole": 0.42, "prices": 0.33, "augmented": 0.25}
_AUGMENTATIONS = ("closes only", "no volume", "no gaps", "no share", "next date only", "vague dates")
_PIECE_BARS = 1_000  # An augmented history is also cut short, like a recent listing's.
_HALF_LIFE = 20 * 365  # Days of age that halve a bar's chance of being drawn.

# From the median outwards, in typical moves: about right for a share before any training.
_STEPS = np.array([0.75, 0.75, 0.55, 0.55], np.float32)
_DRIFT = 0.035  # A typical share's median return over a day, in typical moves.
_REPORT_WEIGHT = 3.0  # Extra on the next day when it follows a report, which is one day in sixty.
# Weight decay is the same for all layers, so these say which may grow: the plain sum that sets the level
# most, and least what mixes the state, which could learn the market's history by heart.
_LEVEL_GAIN, _AHEAD_GAIN, _STATE_GAIN = 3.0, 2.0, 0.4
# Ranges that fit the training years are a little narrow for later ones. Set on 2019 to 2022.
_MARGIN = 1.015 + 0.007 * np.log(np.arange(1, limits.HORIZON + 1, dtype=np.float32))[:, None]
_REFIT_RATE = 0.1  # Of the recipe's. At full rate a few symbols would undo the fit to hundreds.


def fit(
    histories: list[History],
    train_end: date,
    weights: list[NDArray[Any]],
    recipe: Recipe,
    report: Callable[[Curves], None],
) -> tuple[Curves, bytes, list[NDArray[Any]]]:
    """Fits from `weights`, or else from scratch. Returns the losses, the exported network and its weights."""
    keras.utils.set_random_seed(recipe.seed)
    examples = TrainingData.of(histories, train_end, recipe.seed)
    past_inputs, ahead_inputs = (examples.data[name].shape[-1] for name in ("past", "ahead"))
    shape = (WARM_UP + BLOCK, past_inputs + limits.HORIZON * ahead_inputs)
    network = RangeNetwork(recipe, past_inputs)
    network(np.zeros((1, *shape), np.float32))
    if weights:
        network.set_weights(weights)
        recipe = structs.replace(recipe, learning_rate=_REFIT_RATE * recipe.learning_rate)
    loop = FitLoop(network, network.pinball, clip_norm=1.0)
    curves = loop.fit(examples.data, examples.draw, examples.validation, recipe, report)
    return curves, to_litert(network, shape), network.get_weights()


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All series end to end, with blank rows between. An example is the row that its block starts on."""

    data: dict[str, NDArray[Any]]
    validation: Ints
    _cumulative: Floats  # The running total of each row's chance of being drawn.
    _epoch_size: int

    @classmethod
    def of(cls, histories: Sequence[History], train_end: date, seed: int) -> "TrainingData":
        """The data of histories whose bars after `train_end` are for validation."""
        rng, end = np.random.default_rng(seed), np.datetime64(train_end)
        parts, chances, row, bars = [], [], 0, 0
        validation: list[int] = []
        for history in histories:
            bars += len(history.bars.between(end=train_end))
            for kind, inputs, future in _variants(history, rng):
                part = _rows(inputs, future, end, rng)
                age = (end - inputs.history.bars.days).astype(float)
                chance = _VARIANT_SHARES[kind] * 0.5 ** (age / _HALF_LIFE) * (age >= 0)
                # A block is drawn by its middle bar, so that the first and last bars get their turn.
                chances += [np.zeros(BLOCK), chance]
                parts += [_padding(part), part]
                first, row = row + BLOCK, row + BLOCK + len(age)
                if kind == "whole":
                    validation += range(first + np.count_nonzero(age >= 0), row, BLOCK)
        parts.append(_padding(parts[0]))
        data = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        cumulative = np.cumsum(np.concatenate(chances))
        return cls(data, np.array(validation, np.int64), cumulative, bars // BLOCK + 1)

    def draw(self, rng: np.random.Generator) -> Ints:
        """An epoch: blocks that add up to as many bars as there are."""
        middles = self._cumulative.searchsorted(rng.random(self._epoch_size) * self._cumulative[-1])
        return np.asarray(middles - BLOCK // 2)


def _variants(history: History, rng: np.random.Generator) -> Iterator[tuple[str, RangeInputs, RangeInputs]]:
    """A history as it is, on prices alone, and with inputs taken away.

    Each comes with its kind, the inputs that its past is read from, and those for the days ahead.
    """
    whole, prices = RangeInputs(history), RangeInputs(replace(history, earnings=None))
    yield "whole", whole, whole
    yield "prices", prices, prices
    for start in range(0, len(history), _PIECE_BARS):
        piece = history[start : start + _PIECE_BARS]
        rows, symbol = piece.bars.rows.copy(), piece.bars.symbol
        augmentation = rng.choice(_AUGMENTATIONS)
        if augmentation == "closes only":
            rows["open"] = rows["high"] = rows["low"] = np.nan
        if augmentation == "no gaps":  # As in a market that never closes.
            rows["open"][1:] = rows["close"][:-1]
            rows["high"] = np.fmax(rows["high"], rows["open"])
            rows["low"] = np.fmin(rows["low"], rows["open"])
        if augmentation in ("closes only", "no volume"):
            rows["volume"] = np.nan
        bars = replace(piece.bars, rows=rows, symbol=f"{symbol}=F" if augmentation == "no share" else symbol)
        dated = augmentation in ("next date only", "vague dates") or rng.random() < 0.25
        earnings = _blur_dates(piece.earnings, rng) if dated else None
        future = RangeInputs(History(bars, piece.calendar, earnings))
        past = RangeInputs(History(bars, piece.calendar)) if augmentation == "next date only" else future
        yield "augmented", past, future


def _blur_dates(earnings: Earnings, rng: np.random.Generator) -> Earnings:
    """The reports, where some have lost their hour and some dates are estimates that may be wrong."""
    if not earnings:
        return earnings
    reports = []
    for report, draw in zip(earnings, rng.random(len(earnings)), strict=True):
        if draw < 0.2:
            report = replace(report, when="unknown")
        elif draw < 0.4:
            error = rng.choice(list(DATE_ERRORS), p=list(DATE_ERRORS.values()))
            moved = np.busday_offset(report.day, error, "forward")
            report = replace(report, day=date.fromisoformat(str(moved)), estimated=True)
        reports.append(report)
    return tuple(reports)


def _rows(
    inputs: RangeInputs, future: RangeInputs, end: np.datetime64, rng: np.random.Generator
) -> dict[str, NDArray[Any]]:
    bars = inputs.history.bars
    origins = np.arange(len(bars))
    horizons = rng.integers(_HORIZON_BANDS[:-1], _HORIZON_BANDS[1:], (len(bars), len(_HORIZON_BANDS) - 1))
    outcomes = returns.ahead(bars, origins, horizons) / inputs.unit(origins, horizons)
    known = np.isfinite(outcomes)
    in_train = origins[:, None] + horizons < np.count_nonzero(bars.days <= end)
    columns = {
        "past": stack_columns(inputs.past()),
        "ahead": stack_columns(future.ahead(origins, horizons)),
        "outcome": np.where(known, outcomes, 0).clip(-50, 50),
        "train": known & in_train,
        "validation": known & (bars.days > end)[:, None],
    }
    return {name: values.astype(np.float16) for name, values in columns.items()}


def _padding(part: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {name: np.zeros((BLOCK, *values.shape[1:]), values.dtype) for name, values in part.items()}


class RangeNetwork(keras.Model):
    """An LSTM over the bars, then a small network that meets its state with each horizon's inputs."""

    def __init__(self, recipe: Recipe, past_inputs: int) -> None:
        super().__init__()
        lstm_units, *hidden = recipe.units
        first, *others = hidden or [lstm_units]
        self.past_inputs = past_inputs
        self.lstm = FusedLSTM(lstm_units, return_sequences=True)
        self.dropout = keras.layers.Dropout(recipe.dropout[0] if recipe.dropout else 0)
        self.from_past = keras.layers.Dense(first)
        self.from_ahead = keras.layers.Dense(first, use_bias=False)
        self.hidden = [keras.layers.Dense(units, "relu") for units in others]
        self.level = keras.layers.Dense(2, kernel_initializer="zeros")
        self.shape = keras.layers.Dense(len(_STEPS) + 1, kernel_initializer="zeros")
        self.skew_of_horizon = keras.layers.Dense(len(_STEPS), kernel_initializer="zeros")
        self.skew_of_series = keras.layers.Dense(len(_STEPS), kernel_initializer="zeros", use_bias=False)

    def quantiles(self, past: Any, ahead: Any, training: bool = False) -> Any:
        """The quantiles in units of `RangeInputs.unit`, shaped (example, bar, horizon, LEVELS)."""
        state = self.dropout(tf.concat([self.lstm(past), past], axis=-1)[:, WARM_UP:], training=training)
        mixed = _STATE_GAIN * self.from_past(state)[:, :, None] + self.from_ahead(_AHEAD_GAIN * ahead)
        mixed = tf.nn.relu(mixed)
        for layer in self.hidden:
            mixed = layer(mixed)
        level, shape = _LEVEL_GAIN * self.level(state)[:, :, None], self.shape(mixed)
        named = past[:, WARM_UP:, None, -len(NAMED_INPUTS) :]
        relative_volatility, leverage_effect, jump, equity = tf.split(named, len(NAMED_INPUTS), axis=-1)
        horizon, report = tf.exp(ahead[..., :1]), ahead[..., 1:2]

        # A report adds a variance of its own, which counts for less in a longer horizon.
        variance = tf.exp(2 * level[..., :1]) + report * tf.exp(2 * (jump + level[..., 1:])) / horizon
        # Quantiles are sums of positive steps, so they cannot cross.
        steps = tf.sqrt(variance) * _STEPS * tf.exp(shape[..., :1] + shape[..., 1:])
        # Only shares are skewed, and only by long-run inputs. Given the state, the skew and the drift
        # would learn which way the market went on each date.
        series = self.skew_of_series(tf.concat([relative_volatility, leverage_effect], axis=-1))
        skew = equity * tf.tanh(self.skew_of_horizon(ahead[..., :2]) + series)
        drift = equity * _DRIFT * (1 - 0.6 * relative_volatility) * tf.sqrt(horizon)
        sides = tf.concat([steps * (1 - skew), steps * (1 + skew)], -1)
        return drift + tf.tensordot(sides, _steps_to_quantiles(), 1)

    def call(self, rows: Any, training: bool = False) -> Any:
        """The exported forecast. Each row holds a bar's own inputs, then those of every horizon."""
        ahead = rows[:, WARM_UP:, self.past_inputs :]
        ahead = tf.reshape(ahead, [1, BLOCK, limits.HORIZON, ahead.shape[-1] // limits.HORIZON])
        return _MARGIN * self.quantiles(rows[..., : self.past_inputs], ahead)

    def pinball(self, data: dict[str, Any], indices: Any, training: bool) -> Any:
        def block(name: str, first: int = 0) -> Any:
            return tf.cast(tf.gather(data[name], indices[:, None] + np.arange(first, BLOCK)), tf.float32)

        ahead = block("ahead")
        residual = block("outcome")[..., None] - self.quantiles(block("past", -WARM_UP), ahead, training)
        losses = tf.reduce_mean(tf.nn.relu(-residual) + tf.constant(LEVELS) * residual, axis=-1)
        emphasis = 1 + _REPORT_WEIGHT * ahead[..., 1] * tf.exp(-ahead[..., 0])
        weights = block("train" if training else "validation") * emphasis
        return tf.math.divide_no_nan(tf.reduce_sum(weights * losses), tf.reduce_sum(weights))


def _steps_to_quantiles() -> Any:
    """The matrix that adds up steps into quantiles."""
    side = np.triu(np.ones((len(_STEPS),) * 2, np.float32))
    none = np.zeros((len(side), len(side) + 1), np.float32)
    return np.block([[-side[:, ::-1], none], [none, side]])
