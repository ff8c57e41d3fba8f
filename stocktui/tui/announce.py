"""Telling the user that an alert has fired."""

from collections.abc import Sequence

from textual.app import App

from stocktui.config import AlertsSettings
from stocktui.engine.runtime.text import printable
from stocktui.engine.watch.alerts.alert import FiredAlert


def announce(app: App[None], settings: AlertsSettings, fired: Sequence[FiredAlert]) -> None:
    for event in fired:
        app.notify(event.message, title="Alert", severity="warning", timeout=30, markup=False)
        if settings.notify and app._driver and not app.is_headless:
            # OSC 9 reaches the desktop through SSH. Textual has no public way to send it.
            app._driver.write(f"\x1b]9;stocktui: {printable(event.message)}\x07")
    if settings.bell:
        app.bell()
