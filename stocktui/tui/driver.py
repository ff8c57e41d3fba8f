"""Reading the terminal, so that no key is lost before the app sees it."""

import asyncio
import os
import re
import select
import signal
from codecs import getincrementaldecoder
from collections.abc import Collection, Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

_ESCAPE_DELAY = 0.1  # Seconds for the rest of an escape sequence to follow its start.
_UNFINISHED = re.compile(r"\x1b[\[O]?\Z")
_ESCAPE_KEY = r"\x1b(?!\[[\d<?\[A-Za-d]|O[A-Za-z]{alt})"  # An Esc that starts no sequence.


class KeyReader:
    """Turns the terminal's text into events. Textual's parser alone takes Esc and the next key for Alt."""

    def __init__(self) -> None:
        self._parser = XTermParser()
        self._held = ""

    def read(self, text: str, alt_keys: Collection[str] = ()) -> Iterator[Message]:
        """Empty `text` says that nothing has come for a while. After Esc, one of `alt_keys` does mean Alt."""
        unfinished = text and _UNFINISHED.search(self._held + text)
        text, self._held = self._held + text, unfinished[0] if unfinished else ""
        pattern = _ESCAPE_KEY.format(alt="".join(f"|{key}" for key in alt_keys))
        for place, part in enumerate(re.split(pattern, text.removesuffix(self._held))):
            if place:
                yield events.Key("escape", "\x1b")
            if part:
                yield from self._parser.feed(part)
        yield from self._parser.tick()


class TerminalDriver(LinuxDriver):
    """Textual's driver, reading through a `KeyReader`."""

    def start_application_mode(self) -> None:
        super().start_application_mode()
        # Textual reads the size inside its handler, where two signals close together can leave the older.
        asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, self._resized)

    def run_input_thread(self) -> None:
        reader, decode = KeyReader(), getincrementaldecoder("utf-8")("replace").decode
        early = True
        while not self.exit_event.is_set() and (data := self._read()) is not None:
            # Until the app took it over, the terminal made a line feed of Enter.
            text, early = decode(data.replace(b"\n", b"\r") if early else data), False
            alt_keys = re.findall(r"alt\+(\w)\b", ",".join(self._app._keymap.values()))
            for message in reader.read(text, alt_keys):
                self.process_message(message)

    def _resized(self) -> None:
        if not self._in_band_window_resize:
            self._app.post_message(events.Resize.from_dimensions(self._get_terminal_size(), None))

    def _read(self) -> bytes | None:
        """What has been typed, if anything. None once the terminal has gone."""
        if not select.select([self.fileno], [], [], _ESCAPE_DELAY)[0]:
            return b""
        try:
            return os.read(self.fileno, 4096) or None
        except OSError:
            return None
