"""The parameters of GARCH and ARIMA. The only importer of arch and statsmodels, which add 75 MB."""

import warnings
from collections.abc import Callable, Sequence

from stocktui.engine.forecast.result import LEVELS
from stocktui.engine.market.bars import Floats

Estimator = Callable[[str, Sequence[Floats]], list[list[float]]]
"""A function that fits `garch` or `arima` to samples of returns with a mean square of 1."""


def estimate(kind: str, samples: Sequence[Floats]) -> list[list[float]]:
    fit = {"garch": _garch, "arima": _arima}[kind]
    return [[float(value) for value in fit(sample)] for sample in samples]


def _garch(sample: Floats) -> list[float]:
    """Omega, alpha and beta, then the quantiles of the fitted Student's t."""
    from arch import arch_model

    model = arch_model(sample, mean="Zero", dist="t", rescale=False)
    with warnings.catch_warnings(action="ignore"):
        *variance, degrees_of_freedom = model.fit(disp="off", show_warning=False).params
    return [*variance, *model.distribution.ppf(list(LEVELS), [degrees_of_freedom])]


def _arima(sample: Floats) -> list[float]:
    """The autoregressive and moving-average terms, and the variance of a shock."""
    from statsmodels.tsa.arima.model import ARIMA

    with warnings.catch_warnings(action="ignore"):
        return list(ARIMA(sample, order=(1, 0, 1), trend="n").fit(return_params=True))
