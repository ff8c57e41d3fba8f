"""Textual's own widgets, in the colours of the charts."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

from stocktui.display.look import PALETTES


def palette_for(theme: str, colours: str | None) -> str:
    """`colours` is Rich's name for what the terminal has, or None for none."""
    return {"truecolor": theme, "256": f"{theme}-256"}.get(colours or "", "terminal")


def theme(palette: str) -> Theme:
    if palette == "terminal":
        return replace(BUILTIN_THEMES["ansi-dark"], name=palette, accent="ansi_cyan")
    colours = PALETTES[palette]
    return Theme(
        name=palette,
        primary=colours["price"],
        accent=colours["forecast"],
        warning=colours["warn"],
        error=colours["down"],
        success=colours["up"],
        foreground=colours["text"],
        background=colours["background"],
        surface=colours["background"],
        panel=colours["panel"],
        dark=not palette.startswith("light"),
        variables={"border-blurred": colours["faint"]},
    )
