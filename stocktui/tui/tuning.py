"""Settings of the process that keep an app of many threads quick and small."""

import asyncio
import ctypes
import sys
import threading

_M_ARENA_MAX = -8  # Of glibc's `mallopt`.
_TRIM_EVERY = 10  # Seconds.


def tune(loop: asyncio.AbstractEventLoop) -> None:
    # A worker that is busy with numpy or an import hands the keys back five times sooner.
    sys.setswitchinterval(0.001)
    # By default each thread reserves 8 MB of stack and, with glibc, a 64 MB heap that it never shares.
    threading.stack_size(2 * 2**20)
    libc = ctypes.CDLL(None)

    def trim() -> None:
        libc.malloc_trim(0)
        loop.call_later(_TRIM_EVERY, trim)

    if hasattr(libc, "malloc_trim"):
        libc.mallopt(_M_ARENA_MAX, 1)
        loop.call_later(_TRIM_EVERY, trim)
