"""Redraws the pictures in docs/images from the bundled sample.

python scripts/screenshots.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

from stocktui.tui.launch import build

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SHOTS = {
    "today": ((80, 24), ("0",)),
    "watch": ((160, 36), ()),
    "forecast": ((160, 38), ("G", "2")),
    "plan": ((150, 27), ("G", "p", *"6% 10% 10d $500", "enter")),
    "holdings": ((140, 30), ("6", "v", "v", "v")),
    "explore": ((110, 30), ("4",)),
}


async def settle(pilot: Pilot[None]) -> None:
    quiet = 0
    while quiet < 10:
        await pilot.pause(0.05)
        quiet = 0 if len(pilot.app.workers) else quiet + 1


async def shoot(name: str, size: tuple[int, int], keys: tuple[str, ...]) -> None:
    async with build("demo").run_test(size=size) as pilot:
        await settle(pilot)
        await pilot.press(*keys)
        await settle(pilot)
        picture = pilot.app.export_screenshot(title="stocktui --demo")
    # Without Rich's web font, the picture loads nothing from elsewhere.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (IMAGES / f"{name}.svg").write_text(picture, "utf-8")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"STOCKTUI_HOME": home, "COLORTERM": "truecolor", "TERM": "xterm-256color"}
        for name, (size, keys) in SHOTS.items():
            asyncio.run(shoot(name, size, keys))


if __name__ == "__main__":
    main()
