"""The same fits on a Dask cluster. A job carries its own data, so workers need no shared disk."""

import logging
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from stocktui.engine.runtime.processes import ProcessPool, Stop
from stocktui.engine.training import STARTUP
from stocktui.errors import Cancelled, StocktuiError, UsageError, in_words

_POLL = 0.1  # Seconds.


class Cluster:
    """A `Runner` whose fits go to a Dask scheduler."""

    def __init__(self, address: str, timeout: float) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("a scheduler needs the cluster extra: pip install 'stocktui[cluster]'") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its own handler writes to the terminal.
        try:
            # A Client would take long to give up on a bad address.
            distributed.comm.get_address_host_port(address)
            self._client = distributed.Client(address, timeout=timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            raise StocktuiError(f"cannot reach the scheduler at {address}: {in_words(error)}") from None
        self.slots = sum(self._client.nthreads().values())
        if not self.slots:
            self.close()
            raise StocktuiError(f"the scheduler at {address} has no workers")

    def call(self, target: str, *args: Any, report: Callable[[Any], None], cancelled: Stop) -> Any:
        """The result of `target(*args)` on a worker. Nothing is reported before the end."""
        try:
            future = self._client.submit(_on_worker, target, _OpaqueArguments(args), pure=False)
            while not cancelled():
                try:
                    return future.result(timeout=_POLL)
                except TimeoutError:
                    continue
        except StocktuiError:
            raise
        except Exception as error:
            raise StocktuiError(f"the cluster failed the fit: {type(error).__name__}: {error}") from None
        raise Cancelled

    def close(self) -> None:
        self._client.close()


class _OpaqueArguments:
    """A wrapper that keeps Dask from reading the arguments as a graph of its own."""

    def __init__(self, args: tuple[Any, ...]) -> None:
        self.args = args


def _on_worker(target: str, job: _OpaqueArguments) -> Any:
    import distributed

    # Fits in a worker's own threads would share Keras's random state, and could not be stopped.
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return _children().call(
        target, *job.args, report=lambda _: None, cancelled=lambda: task.state == "cancelled"
    )


@cache
def _children() -> ProcessPool:
    return ProcessPool(threading.Event(), STARTUP)
