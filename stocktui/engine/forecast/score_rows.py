"""A model's scores as rows. Free of numpy, so that saved ones can be listed without it."""

import msgspec

NOISE = 0.05  # A p-value above this is noise.


class Score(msgspec.Struct, frozen=True):
    """One model at one horizon: a row of `train` and `evaluate`. Errors are the median's, on prices."""

    symbol: str
    model: str
    horizon: int
    epochs: int | None
    fit_seconds: float | None
    n_test: int
    mae: float
    mse: float
    rmse: float
    mape: float  # Per cent.
    rmse_return: float
    accuracy: float  # Of the call of up or down. An unchanged close counts as down.
    precision: float | None  # None if it never called a rise,
    recall: float | None  # or none came,
    f1: float | None  # or both.
    pinball: float  # On log returns, as a mean over LEVELS.
    coverage80: float
    coverage95: float
    always_up: float  # The accuracy of calling a rise every time.
    true_up: int
    false_up: int
    false_down: int
    true_down: int
    # On a baseline's row: the share of its pinball loss that the model saves, and the chance that noise
    # gives a difference as large, in pinball loss and in the median's absolute error.
    gain: float | None = None
    p_pinball: float | None = None
    p_error: float | None = None


class LiveScore(msgspec.Struct, frozen=True):
    """One model's issued forecasts at one horizon. The figures are None until a forecast is due."""

    symbol: str
    model: str
    horizon: int
    issued: int
    n_test: int  # Those whose day has come.
    coverage80: float | None
    coverage95: float | None
    pinball: float | None
