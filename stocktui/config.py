"""Typed settings. config.toml holds every default; the user's file overrides keys."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stocktui.errors import UsageError

ChartRange = Literal["1D", "5D", "1M", "6M", "1Y", "5Y", "MAX"]
Study = Literal["ma10", "ma20", "ma50", "bollinger", "volume", "rsi", "macd"]
ThemeName = Literal["dark", "light", "colour-blind"]
Glyphs = Literal["braille", "block", "ascii"]
Seconds = Annotated[float, Meta(ge=1, le=86_400)]
_EXAMPLES = {
    "watch.symbols": '"BRK-B"',
    "news.feeds": '"https://example.org/rss"',
    "holdings.currency": '"EUR"',
    "web.token": "a password of 20 or more letters, digits, '-' and '_'",
}


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of config.toml, which says what each key means."""


class WatchSettings(Section, frozen=True):
    symbols: tuple[Annotated[str, Meta(pattern=r"^[A-Za-z0-9^][A-Za-z0-9.\-=&^_+]{0,63}$")], ...]
    columns: tuple[str, ...]
    refresh_open: Seconds
    refresh_closed: Seconds


class ChartSettings(Section, frozen=True):
    range: ChartRange
    style: Literal["line", "candles"]
    studies: tuple[Study, ...]


class DisplaySettings(Section, frozen=True):
    theme: ThemeName
    glyphs: Glyphs


class ForecastSettings(Section, frozen=True):
    model: str


class NewsSettings(Section, frozen=True):
    scorer: Literal["finance", "vader"]
    poll: Seconds
    yahoo: bool
    yahoo_rss: bool
    google: bool
    stocktwits: bool
    feeds: tuple[Annotated[str, Meta(pattern="^https?://[^/]")], ...]
    aliases: dict[str, tuple[str, ...]]


class TrainingSettings(Section, frozen=True):
    recipe: str
    jobs: Annotated[int, Meta(ge=0, le=256)]


class AlertsSettings(Section, frozen=True):
    bell: bool
    notify: bool
    command: tuple[str, ...]


class HoldingsSettings(Section, frozen=True):
    currency: Annotated[str, Meta(pattern="^[A-Z]{3}$")]


class NetworkSettings(Section, frozen=True):
    timeout: Annotated[float, Meta(gt=0, le=300)]
    pace: Annotated[float, Meta(ge=0, le=60)]
    budget: Annotated[int, Meta(ge=100, le=1_000_000)]
    second_source: bool


class WebSettings(Section, frozen=True):
    token: Annotated[str, Meta(pattern=r"^([A-Za-z0-9_-]{20,200})?\Z")]


class Settings(Section, frozen=True):
    watch: WatchSettings
    chart: ChartSettings
    display: DisplaySettings
    forecast: ForecastSettings
    news: NewsSettings
    training: TrainingSettings
    recipes: dict[str, dict[str, Any]]
    alerts: AlertsSettings
    holdings: HoldingsSettings
    network: NetworkSettings
    web: WebSettings
    keys: dict[str, str]


def default_text() -> str:
    """The commented defaults: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    packaged = package / "config.toml"
    return (packaged if packaged.exists() else package.parent / "config.toml").read_text("utf-8")


def load(path: Path) -> Settings:
    """The defaults, overridden by the file at `path` if there is one."""
    try:
        own = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        return msgspec.convert(_merged(tomllib.loads(default_text()), own), Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}") from None


def write_template(path: Path) -> None:
    """Gives a new user a file to edit, with every setting commented out so that it follows the defaults."""
    if not path.exists():
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(re.sub(r"(?m)^(?=\w)", "# ", default_text()))


def explain(error: msgspec.ValidationError) -> str:
    """msgspec's complaint, with the key first and spelled as in the file."""
    problem, _, place = str(error).partition(" - at `$.")
    key = place.rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        return f"unknown key {'.'.join(filter(None, (key, unknown[1])))}"
    if "matching regex" in problem:
        problem = f"write it like {_EXAMPLES[key.partition('[')[0]]}"
    return f"bad value for {key}: {problem.replace('Invalid enum value', 'no such choice as')}"


def _merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    return defaults | {
        key: _merged(defaults[key], value)
        if isinstance(value, dict) and isinstance(defaults.get(key), dict)
        else value
        for key, value in own.items()
    }
