"""Colours by what they mean, and the characters that a terminal can be trusted with."""

from dataclasses import dataclass
from functools import lru_cache

from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet
from rich.style import Style

from stocktui.config import Glyphs

SERIES = ("price", "ma10", "ma20", "up", "down", "ma50")
"""Tones that tell several lines apart."""

_DARK = {
    "text": "#d5dae3", "muted": "#8691a3", "faint": "#3a4352", "up": "#5fc98f", "down": "#f07a7a",
    "warn": "#e5b95c", "price": "#7ab8ff", "forecast": "#6fd3d8", "ma10": "#d9b36a", "ma20": "#c18fe0",
    "ma50": "#8691a3", "band0": "#1a2c36", "band1": "#20444f", "background": "#12161c", "panel": "#1c222b",
    "cursor": "#2a3646", "edge": "#3f8892",
}  # fmt: skip
_LIGHT = {
    "text": "#242424", "muted": "#5d6878", "faint": "#c3cad4", "up": "#13793f", "down": "#c02d2d",
    "warn": "#8f5d00", "price": "#1560bd", "forecast": "#0a7480", "ma10": "#a86d00", "ma20": "#8a3fb8",
    "ma50": "#6d7786", "band0": "#e3f1f3", "band1": "#c2e2e6", "background": "#fbfbfc", "panel": "#eaeaea",
    "cursor": "#d5e2f4", "edge": "#5aa9b2",
}  # fmt: skip
# The terminal's own sixteen colours, which suit whatever background it has.
_TERMINAL = {
    "text": "default", "muted": "dim", "faint": "dim", "up": "green", "down": "red", "warn": "yellow",
    "price": "blue", "forecast": "cyan", "ma10": "yellow", "ma20": "magenta", "ma50": "dim",
}  # fmt: skip
_COLOUR_BLIND = {"up": "#56b4e9", "down": "#f0a030", "price": "#e6e9ef", "warn": "#f0e442"}
# Among 256 colours, which is what SSH usually leaves, the only quiet backgrounds are greys.
_DARK_GREYS = {
    "background": "#121212", "panel": "#262626", "cursor": "#303030", "faint": "#444444", "band0": "#262626",
    "band1": "#3a3a3a", "edge": "#5fafaf",
}  # fmt: skip
_LIGHT_GREYS = {
    "background": "#ffffff", "panel": "#e4e4e4", "cursor": "#dadada", "faint": "#bcbcbc", "band0": "#eeeeee",
    "band1": "#dadada",
}  # fmt: skip
PALETTES = {
    "dark": _DARK,
    "light": _LIGHT,
    "colour-blind": _DARK | _COLOUR_BLIND,
    "dark-256": _DARK | _DARK_GREYS,
    "light-256": _LIGHT | _LIGHT_GREYS,
    "colour-blind-256": _DARK | _COLOUR_BLIND | _DARK_GREYS,
    "terminal": _TERMINAL,
}
_ASCII = str.maketrans(
    "▲▼·─│┃║┤├●•▸▁▂▃▄▅▆▇█░▒┄┊┿…–σ✓×◆↑↓←→±━",
    "^v.-|#H||o*>_..--=*#.:.:+~-s*xE^v<>~=",
)


@dataclass(frozen=True)
class Look:
    palette: str = "terminal"
    glyphs: Glyphs = "braille"

    @property
    def tints(self) -> bool:
        """Whether there are colours subtle enough to go behind text."""
        return self.palette != "terminal"

    def style(self, tone: str, behind: str | None = None, bold: bool = False) -> Style:
        return _style(self.palette, tone, behind, bold)

    def tint(self, tone: str, strength: float) -> Style:
        """A background, `strength` of the way from the usual one to the tone."""
        colours = PALETTES[self.palette]
        usual, full = (Color.parse(colours[name]).get_truecolor() for name in ("background", tone))
        full = ColorTriplet(150, 150, 150) if self.palette.endswith("-256") else full
        return Style(bgcolor=Color.from_triplet(blend_rgb(usual, full, strength)))

    def spell(self, text: str) -> str:
        """`text` with its drawing characters replaced, where only ASCII will do."""
        return text.translate(_ASCII) if self.glyphs == "ascii" else text


def direction(change: float | None, places: int | None = None) -> str:
    """The tone for a change. One that reads as 0 to so many decimal `places` has none."""
    change = change if change is None or places is None else round(change, places)
    return "muted" if not change else "up" if change > 0 else "down"


@lru_cache(1024)
def _style(palette: str, tone: str, behind: str | None, bold: bool) -> Style:
    colours = PALETTES[palette]
    return Style.parse(colours[tone]) + Style(bgcolor=colours.get(behind or ""), bold=bold or None)
