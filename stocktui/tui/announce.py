"""Telling the user that an alert has fired."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stocktui.engine.runtime.text import printable
from stocktui.engine.watch.alerts.alert import FiredAlert

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui


def announce(app: "Stocktui", fired: Sequence[FiredAlert]) -> None:
    settings = app.state.engine.context.settings.alerts
    for event in fired:
        app.notify(event.message, title="Alert", severity="warning", timeout=30, markup=False)
        if settings.notify and app._driver and not app.is_headless:
            # OSC 9 reaches the desktop through SSH. Textual has no public way to send it.
            app._driver.write(f"\x1b]9;stocktui: {printable(event.message)}\x07")
    if settings.bell:
        app.bell()
    app.changed("all")
