"""A terminal watchlist with range forecasts that show how they held.

with stocktui.open(demo=True) as desk:
    print(desk.forecast("AAPL").to_pandas())
"""

import os

from stocktui.version import __version__ as __version__

TYPE_CHECKING = False  # As in `typing`, which takes longer to import than all of this.
if TYPE_CHECKING:
    from stocktui.api.public import *  # noqa: F403
    from stocktui.api.public import Desk as Desk
else:

    def __getattr__(name):
        """The result types and the errors, which are loaded when one is first named."""
        if name[0].isupper():
            from stocktui.api import public

            if name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'stocktui' has no attribute '{name}'")


def open(*, offline: bool = False, demo: bool = False, home: str | os.PathLike[str] | None = None) -> "Desk":
    """Opens the user's store, for use from Python.

    `offline` uses the store alone, and `demo` the bundled sample. `home` is a folder for the settings and the
    store, in place of `STOCKTUI_HOME` or the platform's own.
    """
    from stocktui.api.desk import Desk
    from stocktui.api.session import Session, mode_of

    return Desk(Session(mode_of(offline, demo), home))
