import os
import sys
from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console

from stocktui.api.doctor import DoctorApi, Finding, failed_start
from stocktui.api.rows import Rows
from stocktui.cli import output
from stocktui.cli.common import CommonFlags, running
from stocktui.errors import StocktuiError, UsageError


def doctor(
    *,
    live: Annotated[bool, Parameter(negative=(), show_default=False)] = False,
    common: CommonFlags = CommonFlags(),
) -> None:
    """Paths, versions, the store's health, each source's state and the terminal's abilities.

    Parameters
    ----------
    live
        Instead, try each route to an outside service once, and say whether its answer was understood.
    """
    if live and (common.offline or common.demo):
        raise UsageError("--live needs the network, so it cannot be given with --offline or --demo")
    try:
        with running(common) as run:
            findings = [*DoctorApi(run.session).doctor(live=live), *(() if live else _terminal())]
    except StocktuiError as error:
        findings = [*failed_start(error), *_terminal()]
    if common.format == "table":
        cells = ((each.section, each.name, each.value if each.ok else f"! {each.value}") for each in findings)
        output.write_lines(output.plain(("", "", ""), cells)[1:])
    else:
        output.write(Rows(Finding, findings), common.format)
    # A source that is down is no fault of this installation.
    if any(not each.ok and each.section != "sources" for each in findings):
        raise SystemExit(1)


def _terminal() -> Iterator[Finding]:
    console = Console(force_terminal=True)
    unicode = sys.stdout.encoding.lower().startswith("utf")
    sample = 'braille ⣀⡠⠔⠊⠉  block ▄▞▀  If one shows as boxes, set display.glyphs to the next, or to "ascii"'
    abilities = {
        "kind": os.environ.get("TERM", "unknown") + (", over SSH" if "SSH_TTY" in os.environ else ""),
        "size": f"{console.width}x{console.height}",
        "colours": "none (NO_COLOR)" if console.no_color else console.color_system or "none",
        "glyphs": sample if unicode else f'{sys.stdout.encoding}: set display.glyphs to "ascii"',
    }
    return (Finding("terminal", name, value) for name, value in abilities.items())
