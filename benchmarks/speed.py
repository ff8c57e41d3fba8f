"""Times every screen, command, Python call and HTTP route. docs/research/speed.md has the figures.

python -m benchmarks.speed [PART...] [--cases Small Large Limits] [--against CHECKOUT]
"""

import argparse
import compileall
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import api, app, calls, cases, commands, conditions, launch
from benchmarks.timing import Figures

_PARTS = ("launch", "commands", "conditions", "api", "screens", "watching", "working", "limited")


def prepare(folder: Path, size: cases.Size, options: argparse.Namespace) -> dict[str, Callable[[], Figures]]:
    """Builds a case's stores, and gives each part that can be run on them."""
    unused = cases.build(folder / "unused", *size[:3])
    used = cases.use(unused.copy("used"), size)
    other = options.against and launch.in_checkout(unused, size, options.against.resolve())
    return {
        "launch": partial(launch.figures, unused, used, other),
        "commands": partial(commands.figures, used),
        "conditions": partial(conditions.figures, used),
        "api": partial(api.figures, used),
        "screens": partial(app.screens, used),
        "watching": partial(app.watching, used),
        "working": partial(app.working, used),
        "limited": partial(app.limited, used),
        "soak": partial(app.soak, used, options.minutes),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default {', '.join(_PARTS)}; or soak")
    parser.add_argument("--cases", nargs="+", choices=cases.SIZES, default=["Small", "Large"])
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="for launch to time as well")
    parser.add_argument("--minutes", type=int, default=60, help="of the soak")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*_PARTS, "soak"}:
        parser.error(f"no such part: {', '.join(unknown)}")
    if untimed := calls.untimed():
        sys.exit(f"benchmarks/calls.py has no call of {', '.join(untimed)}")
    compileall.compile_dir(cases.CHECKOUT / "stocktui", quiet=1)  # As an install does.
    tables = {part: defaultdict(list) for part in options.parts or _PARTS}
    for name in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            runs = prepare(Path(folder), cases.SIZES[name], options)
            for part, table in tables.items():
                for label, figure in runs[part]():
                    print(name, part, label, figure, sep=" | ", file=sys.stderr)
                    table[label].append(figure)
    for part, table in tables.items():
        print(f"\n| {part.title()} | {' | '.join(options.cases)} |\n|{'---|' * (len(options.cases) + 1)}")
        for label, cells in table.items():
            print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
