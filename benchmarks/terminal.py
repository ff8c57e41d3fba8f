"""A program on a pseudo-terminal, timed by what it writes there."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import psutil

_ESCAPE = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")


class Terminal:
    def __init__(self, command: list[str], env: dict[str, str], size: tuple[int, int] = (120, 40)) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | env
        self._since, self._seen = time.perf_counter(), b""
        self.process = psutil.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        """Closes the terminal, which sends the program no signal."""
        if self._ours >= 0:
            os.close(self._ours)
        self._ours = -1

    def resize(self, size: tuple[int, int]) -> None:
        fcntl.ioctl(self._ours, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.process.send_signal(signal.SIGWINCH)

    def wait(self, patience: float) -> int:
        """The program's exit code. What it writes until then is read, so that it is never held up."""
        deadline = time.perf_counter() + patience
        with suppress(OSError):  # It has closed its end.
            while self._ours >= 0 and self._read(deadline):
                pass
        return int(self.process.wait(max(deadline - time.perf_counter(), 0)))

    def abort(self) -> str:
        """Ends the program, and gives its threads' stacks if PYTHONFAULTHANDLER is set."""
        self._seen = b""
        self.process.send_signal(signal.SIGABRT)
        self.wait(20)
        return self._seen.decode(errors="ignore")

    def is_restored(self) -> bool:
        """Whether the program has left the alternate screen, and the terminal echoes again."""
        return b"1049l" in self._seen and bool(termios.tcgetattr(self._ours)[3] & termios.ECHO)

    def comes_to_rest(self, patience: int) -> bool:
        """Whether, within so many seconds, there is one in which it uses under a fifth of a core."""
        for _ in range(patience):
            before = self.cpu_seconds()
            self.rest(1)
            if self.cpu_seconds() - before < 0.2:
                return True
        return False

    def press(self, keys: str) -> None:
        self._since, self._seen = time.perf_counter(), b""
        os.write(self._ours, keys.encode())

    def until(self, pattern: str, patience: float = 120) -> float:
        """Seconds from the start, or from the last key, until text that matches was written."""
        while not re.search(pattern, text := _ESCAPE.sub("", self._seen.decode(errors="ignore"))):
            if not self._read(self._since + patience):
                raise subprocess.TimeoutExpired(f"waiting for {pattern!r} after {text[-2000:]!r}", patience)
        return self._written - self._since

    def rest(self, seconds: float) -> int:
        """Waits, and gives the bytes written meanwhile."""
        deadline, count = time.perf_counter() + seconds, 0
        while read := self._read(deadline):
            count, self._seen = count + read, b""
        return count

    def megabytes(self) -> float:
        """Its memory: what is resident, and what is in swap."""
        return _megabytes(self.process)

    def children_megabytes(self) -> float:
        """The same of its child processes. A library that several have loaded counts in each."""
        return sum(map(_megabytes, self.process.children(recursive=True)))

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def _read(self, deadline: float) -> int:
        left = deadline - time.perf_counter()
        if left <= 0 or not select.select([self._ours], [], [], left)[0]:
            return 0
        chunk = os.read(self._ours, 1 << 20)
        self._seen, self._written = self._seen + chunk, time.perf_counter()
        return len(chunk)


def _megabytes(process: psutil.Process) -> float:
    memory = process.memory_full_info()
    return float((memory.rss + getattr(memory, "swap", 0)) / 1e6)
