"""The parameters of GARCH and ARIMA, kept in the store."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from stocktui.engine.forecast import store
from stocktui.engine.market.bars import Floats
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.processes import ProcessPool

_IDLE_SECONDS = 30  # The child waits so long for another fit before it gives its memory back.


class StoredEstimates:
    """An Estimator that fits in a child process, and only what the store does not hold yet."""

    def __init__(self, context: Context) -> None:
        self._db = context.db
        self._children = ProcessPool(context.closing)
        self._idle_timer: threading.Timer | None = None

    def __call__(self, kind: str, samples: Sequence[Floats]) -> list[list[float]]:
        digests = (hashlib.sha256(sample.astype(np.float32).tobytes()).hexdigest() for sample in samples)
        keys = [f"{kind} {digest[:32]}" for digest in digests]
        known = {key: found for key in keys if (found := store.estimate(self._db, key))}
        if missing := {key: sample for key, sample in zip(keys, samples, strict=True) if key not in known}:
            fitted = dict(zip(missing, self._fit(kind, list(missing.values())), strict=True))
            with suppress(StoreError):  # On a full disk they are only fitted again.
                store.keep_estimates(self._db, fitted)
            known |= fitted
        return [known[key] for key in keys]

    def _fit(self, kind: str, samples: list[Floats]) -> list[list[float]]:
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            return list(self._children.call("stocktui.engine.forecast.estimates:estimate", kind, samples))
        finally:
            self._idle_timer = timer = threading.Timer(_IDLE_SECONDS, self._children.rest)
            timer.daemon = True
            timer.start()
