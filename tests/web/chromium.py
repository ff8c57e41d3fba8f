"""Headless Chromium, driven over its DevTools protocol."""

import asyncio
import contextlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import tempfile

import aiohttp

PROGRAM = shutil.which("chromium")
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--remote-debugging-port=0",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# The terminal draws on a canvas and has no global name, so its text is reached through the heap.
_KEEP_TERMINAL = (
    "function () { window.terminal = this.find(each => Object.hasOwn(each, 'fitAddon')).terminal }"
)
_TEXT = """Array.from({length: terminal.rows},
    (_, row) => terminal.buffer.active.getLine(row).translateToString()).join("\\n")"""

_KEYS = {"Enter": ("\r", 13), "Escape": ("", 27), "+": ("+", 187)}


class Page:
    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count()
        self.events = []

    async def call(self, method, **params):
        asked = next(self._ids)
        await self._socket.send_json({"id": asked, "method": method, "params": params})
        while (message := await self._socket.receive_json(timeout=60)).get("id") != asked:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    async def value(self, expression):
        return (await self.call("Runtime.evaluate", expression=expression))["result"].get("value")

    async def until(self, expression):
        async with asyncio.timeout(30):
            while not await self.value(expression):
                await asyncio.sleep(0.02)

    async def open(self, address, typing=()):
        """Goes to the app, and types those keys as soon as its page has a script."""
        await self.call("Page.navigate", url=address)
        await self.until("typeof early === 'object'")
        for key in typing:
            await self.press(key)
        await self.until("document.body?.classList.contains('-loaded')")
        root = (await self.call("Runtime.evaluate", expression="Object.prototype"))["result"]
        heap = (await self.call("Runtime.queryObjects", prototypeObjectId=root["objectId"]))["objects"]
        await self.call(
            "Runtime.callFunctionOn", objectId=heap["objectId"], functionDeclaration=_KEEP_TERMINAL
        )

    async def shows(self, pattern):
        """Waits until the terminal's text matches."""
        text = ""
        try:
            async with asyncio.timeout(30):
                while not re.search(pattern, text := await self.value(_TEXT)):
                    await asyncio.sleep(0.02)
        except TimeoutError:
            raise AssertionError(f"no {pattern!r} in:\n{text}") from None

    async def paste(self, text):
        """Copies the text, and presses Ctrl+V."""
        await self.call(
            "Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"]
        )
        await self.call(
            "Runtime.evaluate", expression=f"navigator.clipboard.writeText({text!r})", awaitPromise=True
        )
        for kind in ("rawKeyDown", "keyUp"):
            await self.call(
                "Input.dispatchKeyEvent",
                type=kind,
                key="v",
                code="KeyV",
                modifiers=2,
                windowsVirtualKeyCode=86,
            )

    async def press(self, key):
        text, code = _KEYS.get(key) or (key, ord(key.upper()))
        for kind in ("keyDown", "keyUp"):
            await self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code
            )


@contextlib.asynccontextmanager
async def blank_page():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [PROGRAM, *_FLAGS, f"--user-data-dir={profile}", "--window-size=1280,860", "about:blank"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as browser:
            try:
                host = next(found[1] for line in browser.stderr if (found := re.search("ws://(.+?)/", line)))
                async with aiohttp.ClientSession() as client:
                    tab = await (await client.put(f"http://{host}/json/new")).json()
                    async with client.ws_connect(tab["webSocketDebuggerUrl"], max_msg_size=0) as socket:
                        page = Page(socket)
                        for domain in ("Network", "Log", "Runtime"):
                            await page.call(f"{domain}.enable")
                        yield page
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
