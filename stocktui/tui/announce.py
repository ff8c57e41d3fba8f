"""Telling the user that an alert has fired."""

from collections.abc import Sequence

from textual.app import App

from stocktui.config import AlertsSettings
from stocktui.engine.runtime.text import printable
from stocktui.engine.watch.alerts.alert import FiredAlert

_MOST_NAMED = 4  # In one toast.


def announce(app: App[None], settings: AlertsSettings, fired: Sequence[FiredAlert]) -> None:
    lines = [event.message for event in fired[:_MOST_NAMED]]
    lines += [f"and {len(fired) - len(lines):,} more: press 7"] if len(fired) > len(lines) else []
    app.notify("\n".join(lines), title="Alert", severity="warning", timeout=30, markup=False)
    for event in fired:
        if settings.notify and app._driver and not app.is_headless:
            # OSC 9 reaches the desktop through SSH. Textual has no public way to send it.
            app._driver.write(f"\x1b]9;stocktui: {printable(event.message)}\x07")
    if settings.bell:
        app.bell()
