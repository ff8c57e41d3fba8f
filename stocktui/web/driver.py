"""The app's end of the pipe to the server. Textual loads it by the name in TEXTUAL_DRIVER."""

import os
import signal

from textual.drivers.web_driver import WebDriver


class Tethered(WebDriver):
    """Quits when its input ends. Textual's own would run on for ever after a server that was killed."""

    def start_application_mode(self) -> None:
        handler = signal.getsignal(signal.SIGTERM)  # Textual puts one in its place that needs the event loop.
        super().start_application_mode()
        signal.signal(signal.SIGTERM, handler)

    def run_input_thread(self) -> None:
        super().run_input_thread()
        if not self.exit_event.is_set():
            os.kill(os.getpid(), signal.SIGTERM)
