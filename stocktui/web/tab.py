"""One browser tab: an app process that lives exactly as long as the tab's socket."""

import asyncio
import contextlib
import json
import shlex
import sys
from asyncio.subprocess import PIPE, Process

from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from stocktui.api.session import Mode

_GRACE = 2  # Seconds for an app to quit before it is killed.
_MOST_CELLS = 1000  # To a side.
_ESCAPE = "\x1b[27u"  # Esc in kitty's protocol. Sent bare, it would make Alt of the next key.


class Tab(AppService):
    """Carries keys from a socket to an app process, and its screen back."""

    def __init__(self, socket: web.WebSocketResponse, mode: Mode) -> None:
        # -P keeps a numpy.py or a stocktui/ in the current directory from being imported.
        arguments = [sys.executable, "-P", "-m", "stocktui", *([] if mode == "live" else [f"--{mode}"])]
        super().__init__(
            shlex.join(arguments),
            write_bytes=self._show,
            write_str=self._show,
            close=self._exiting,
            download_manager=DownloadManager(),
        )
        self._arguments = arguments
        self._socket = socket

    async def attend(self, width: int, height: int) -> None:
        """Runs the app until it quits or the socket closes."""
        process = await self._open_app_process(_cells(width), _cells(height))
        showing, listening = asyncio.create_task(self.run()), asyncio.create_task(self._listen())
        try:
            await asyncio.wait([showing, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            listening.cancel()
            await _end(process)
            await showing

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Unlike textual-serve's own, with no shell between, so that a signal reaches the app itself."""
        self._process = process = await asyncio.create_subprocess_exec(
            *self._arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=self._build_environment(width, height) | {"TEXTUAL_DRIVER": "stocktui.web.driver:Tethered"},
            process_group=0,  # Ctrl+C is for the server to act on.
        )
        self._stdin = process.stdin
        return process

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type != WSMsgType.TEXT:
                continue
            with contextlib.suppress(ValueError):
                match json.loads(message.data):
                    case ["stdin", str(keys)]:
                        await self.send_bytes((_ESCAPE if keys == "\x1b" else keys).encode())
                    case ["resize", {"width": int(width), "height": int(height)}]:
                        await self.set_terminal_size(_cells(width), _cells(height))

    async def _show(self, output: bytes | str) -> None:
        # With the tab gone the app's output is still read, or it would block on its way out.
        with contextlib.suppress(ConnectionError):
            await (
                self._socket.send_str(output) if isinstance(output, str) else self._socket.send_bytes(output)
            )

    async def _exiting(self) -> None:
        """The app says so before it prints an error and ends, so it is left to finish."""


def _cells(count: int) -> int:
    return min(max(count, 1), _MOST_CELLS)


async def _end(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), _GRACE)
        except TimeoutError:
            process.kill()
    await process.wait()
