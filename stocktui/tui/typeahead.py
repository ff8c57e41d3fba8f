"""Keys in the order typed. Over a slow link several arrive at once, and each must find what the last left."""

import asyncio

from textual.app import App
from textual.events import Key

_PATIENCE = 100  # Waits of 5 ms.


async def handled(app: App[None], key: Key) -> bool:
    """Runs the key's action to its end. False if the key is a text field's, or nobody's.

    Textual would pass the key to the focused widget's queue and go on to the next at once.
    """
    for _ in range(_PATIENCE):
        if app.screen.focused:  # A screen that has just been opened has no focus yet.
            break
        await asyncio.sleep(0.005)
    focused = app.screen.focused
    if focused is None or focused.check_consume_key("a", "a"):
        return False
    active = app.screen.active_bindings.get(key.key)
    return active is not None and await app.run_action(active.binding.action, active.node)
