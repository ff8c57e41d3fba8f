"""An Estimator that fits in a child process, and only what the store does not hold yet."""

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

_LINGER = 30  # Seconds that the child waits for another fit before it gives its memory back.


class StoredEstimates:
    def __init__(self, context: Context) -> None:
        self._db = context.db
        self._children = ProcessPool(context.closing)
        self._dismissal: threading.Timer | None = None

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
        if self._dismissal:
            self._dismissal.cancel()
        try:
            return list(self._children.call("stocktui.engine.forecast.estimates:estimate", kind, samples))
        finally:
            self._dismissal = dismissal = threading.Timer(_LINGER, self._children.rest)
            dismissal.daemon = True
            dismissal.start()
