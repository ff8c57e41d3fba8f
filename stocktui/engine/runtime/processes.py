"""Work done in child processes, whose libraries are too heavy, too noisy or too hard to stop for a thread.

A job is a function named as "module:function", so the parent never imports it. Jobs and answers cross the
child's stdin and stdout. multiprocessing is no use here: its helpers fail once Textual has replaced
sys.stderr, and its children outlive a parent that is killed.
"""

import contextlib
import importlib
import logging
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any

from stocktui.errors import Cancelled, StocktuiError, in_words

Stop = Callable[[], bool]
"""Asked many times a second; true ends the work with `Cancelled`."""

_POLL = 0.05  # Seconds between looks at `Stop`.
# The arrays are small, so one thread to a process and one process to a core is quickest.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# glibc would return each step's tensors to the kernel and fault them in again, for up to a fifth of a fit.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


def never() -> bool:
    return False


class ProcessPool:
    """Processes that stay warm between jobs: one for each thread that calls at the same time.

    Each imports the module `preload` as it starts. All end when `closing` is set or this process dies.
    `task` is what messages call their work.
    """

    def __init__(
        self, closing: threading.Event, preload: str = "", task: str = "fit", niceness: int = 10
    ) -> None:
        self._niceness = niceness
        self._task = task
        self._closing = closing
        self._preload = preload
        self._lock = threading.Lock()
        self._all: list[_Child] = []
        self._idle: list[_Child] = []
        self._watcher = threading.Thread(target=self._close_when_told, daemon=True)

    def warm(self, count: int = 1) -> None:
        """Start processes until there are `count`, without waiting for them."""
        with self._lock:
            while len(self._all) < count and not self._closing.is_set():
                self._idle.append(self._start())

    def prime(self, target: str, *args: Any) -> None:
        """Has each idle process run `target(*args)` before its next job. Nobody waits, or gets the answer."""
        with self._lock:
            for child in self._idle:
                child.send((target, args, False))
                child.unwanted += 1

    def call(
        self, target: str, *args: Any, report: Callable[[Any], None] | None = None, cancelled: Stop = never
    ) -> Any:
        """The result of `target(*args)`. Given `report`, the target gets a `report=` that leads back to it.

        A failure of any kind is a StocktuiError with its cause. Cancelling kills the process.
        """
        child = self._take()
        try:
            child.send((target, args, report is not None))
            while True:
                kind, value = child.receive(lambda: cancelled() or self._closing.is_set())
                if kind != "report":
                    break
                if report:
                    report(value)
        except BaseException:
            self._end(child)
            raise
        with self._lock:
            self._idle.append(child)
        if kind == "crash":
            logging.getLogger(__name__).error("%s failed:\n%s", target, value[1])
            raise StocktuiError(f"the {self._task} failed with {value[0]}")
        if kind == "error":
            raise value
        return value

    def rest(self, keep: int = 0) -> None:
        """End all idle processes but `keep`, to give their memory back."""
        with self._lock:
            self._idle, spare = self._idle[:keep], self._idle[keep:]
        for child in spare:
            self._end(child)

    def _take(self) -> "_Child":
        while True:
            with self._lock:
                if self._closing.is_set():
                    raise Cancelled
                if not self._idle:
                    return self._start()
                child = self._idle.pop(0)
            if child.process.poll() is None:
                return child
            self._end(child)

    def _start(self) -> "_Child":
        if self._watcher.ident is None:
            self._watcher.start()
        self._all.append(_Child(self._preload, self._task, self._niceness))
        return self._all[-1]

    def _end(self, child: "_Child") -> None:
        child.end()
        with self._lock:
            self._all = [other for other in self._all if other is not child]

    def _close_when_told(self) -> None:
        self._closing.wait()
        with self._lock:
            for child in self._all:
                child.process.kill()
        self.rest()


class _Child:
    def __init__(self, preload: str, task: str, niceness: int) -> None:
        self._task = task
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, preload, str(niceness)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | _KEEP_MEMORY,
                process_group=0,  # Ctrl+C is for the parent to act on.
            )
        except OSError as error:
            raise StocktuiError(f"cannot start a process for the {task}: {in_words(error)}") from error
        assert self.process.stdin and self.process.stdout
        self.unwanted = 0  # Answers to come that nobody waits for.
        self._jobs = self.process.stdin
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()

    def send(self, job: object) -> None:
        with contextlib.suppress(OSError):  # It has died, and `receive` says how.
            _write(self._jobs, job)

    def receive(self, cancelled: Stop) -> tuple[str, Any]:
        while not cancelled():
            try:
                message = self._answers.get(timeout=_POLL)
            except queue.Empty:
                continue
            if message is not None and self.unwanted:
                self.unwanted -= 1
                continue
            if message is not None:
                answer: tuple[str, Any] = pickle.loads(message)
                return answer
            if not cancelled():
                raise StocktuiError(f"the process that ran the {self._task} {_fate(self.process.wait())}")
        raise Cancelled

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self._jobs.close()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            _read(stream, self._answers.put)
        self._answers.put(None)


def _fate(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    hint = ", perhaps for want of memory" if -status == signal.SIGKILL else ""
    return f"was killed (signal {-status}){hint}"


def _write(stream: IO[bytes], message: object) -> None:
    # Pickled twice, so that the thread that reads takes plain bytes and imports nothing.
    pickle.dump(pickle.dumps(message), stream)
    stream.flush()


def _read(stream: IO[bytes], deliver: Callable[[bytes], None]) -> None:
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(stream))


def _serve(preload: str, niceness: int) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print, some from C++.
    if hasattr(os, "nice"):
        os.nice(niceness)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        _read(sys.stdin.buffer, jobs.put)
        os._exit(0)  # The pipe closes however the parent ends.

    threading.Thread(target=listen, daemon=True).start()
    if preload:
        with contextlib.suppress(Exception):  # The first job meets the same failure, and reports it.
            importlib.import_module(preload)
    while True:
        _write(answers, _answer(jobs.get(), lambda value: _write(answers, ("report", value))))


def _answer(job: bytes, report: Callable[[Any], None]) -> tuple[str, Any]:
    try:
        target, args, reports = pickle.loads(job)
        return "result", pkgutil.resolve_name(target)(*args, **({"report": report} if reports else {}))
    except StocktuiError as error:
        return "error", error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return "crash", (f"{type(error).__name__}: {cause}", traceback.format_exc())


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
