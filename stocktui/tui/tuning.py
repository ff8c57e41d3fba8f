"""Settings of the process that keep an app of many threads quick and small."""

import asyncio
import ctypes
import gc
import sys
import threading

_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "malloc_trim")
_M_ARENA_MAX = -8  # Of glibc's `mallopt`.
_TRIM_EVERY = 10  # Seconds.
_STARTING = 3  # Seconds, within which most libraries are loaded.
_YOUNG = 2_000  # New objects between two collections, each of which holds up every thread.


def tune(loop: asyncio.AbstractEventLoop) -> None:
    # A worker that is busy with numpy or an import hands the keys back five times sooner.
    sys.setswitchinterval(0.001)
    shrink_threads()
    gc.disable()  # A collection would cost the first paint a tenth of its time.
    loop.call_later(_STARTING, _freeze_modules, loop)
    if _IS_GLIBC:
        loop.call_later(_TRIM_EVERY, _trim, loop)


def shrink_threads() -> None:
    """By default each thread reserves 8 MB of stack and, with glibc, a 64 MB heap that it never shares."""
    threading.stack_size(2 * 2**20)
    if _IS_GLIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def _trim(loop: asyncio.AbstractEventLoop) -> None:
    _LIBC.malloc_trim(0)
    loop.call_later(_TRIM_EVERY, _trim, loop)


def _freeze_modules(loop: asyncio.AbstractEventLoop, frozen: int = 0) -> None:
    """Keeps collections short, by taking what imports have made out of them whenever there are new ones."""
    if len(sys.modules) != frozen:
        gc.collect()
        gc.freeze()
        gc.set_threshold(_YOUNG)
        gc.enable()
    loop.call_later(_TRIM_EVERY, _freeze_modules, loop, len(sys.modules))
