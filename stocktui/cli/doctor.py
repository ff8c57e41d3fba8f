import os
import sys
from collections.abc import Iterator
from contextlib import closing

from rich.console import Console

from stocktui.cli import output
from stocktui.cli.common import Common, say
from stocktui.engine import doctor as checks
from stocktui.engine.doctor import Finding
from stocktui.engine.engine import Engine
from stocktui.engine.runtime.home import Home
from stocktui.errors import StocktuiError


def doctor(*, common: Common = Common()) -> None:
    """Paths, versions, the terminal's abilities, the store's health and each source's state."""
    findings = [*checks.installation(Home.find()), *_terminal()]
    try:
        with closing(Engine.open(common.mode, note=say)) as engine:
            findings += checks.store(engine)
            findings += checks.sources(engine)
    except StocktuiError as error:
        findings.append(Finding("problem", "start-up", str(error), ok=False))
    if common.format == "table":
        output.write_plain(
            {"": each.section, " ": each.name, "  ": "! " * (not each.ok) + each.value} for each in findings
        )
    elif common.format == "json":
        output.write_json(map(vars, findings))
    else:
        output.write_csv(map(vars, findings), ())
    # A source that is down is no fault of this installation.
    if any(not each.ok and each.section != "sources" for each in findings):
        raise SystemExit(1)


def _terminal() -> Iterator[Finding]:
    console = Console(force_terminal=True)
    yield Finding(
        "terminal", "kind", os.environ.get("TERM", "unknown") + ", over SSH" * ("SSH_TTY" in os.environ)
    )
    yield Finding("terminal", "size", f"{console.width}x{console.height}")
    yield Finding(
        "terminal", "colours", "none (NO_COLOR)" if console.no_color else console.color_system or "none"
    )
    unicode = sys.stdout.encoding.lower().startswith("utf")
    sample = 'braille ⣀⡠⠔⠊⠉  block ▄▞▀  If one shows as boxes, set display.glyphs to the next, or to "ascii"'
    yield Finding(
        "terminal", "glyphs", sample if unicode else f'{sys.stdout.encoding}: set display.glyphs to "ascii"'
    )
