"""The flags that the app and every command take."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter


@Parameter(name="*")
@dataclass(frozen=True)
class ModeFlags:
    """Where the data comes from."""

    offline: Annotated[bool, Parameter(help="Use the store alone.")] = False
    demo: Annotated[bool, Parameter(help="Use the bundled sample.")] = False
