"""Typed settings. config.toml holds every default; the user's file overrides keys."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stocktui.errors import StocktuiError, UsageError, in_words
from stocktui.private_files import keep_private, open_private, write_whole

ChartRange = Literal["1D", "5D", "1M", "3M", "6M", "1Y", "5Y", "MAX"]
ScorerName = Literal["finance", "vader"]
AVERAGE = r"(e?ma)([2-9]|[1-9][0-9]{1,2})"
"""The name of a study that is a simple or an exponential moving average, of 2 to 999 bars."""
Study = Annotated[str, Meta(pattern=rf"^({AVERAGE}|bollinger|volume|rsi|macd)\Z")]
ThemeName = Literal["dark", "light", "colour-blind"]
Glyphs = Literal["braille", "block", "ascii"]
Seconds = Annotated[float, Meta(ge=1, le=86_400)]
_EXAMPLES = {
    "watch.symbols": '"BRK-B"',
    "chart.studies": '"ma200" or "ema21", of 2 to 999 bars, or "bollinger", "volume", "rsi" or "macd"',
    "news.feeds": '"https://example.org/rss"',
    "holdings.currency": '"EUR"',
    "holdings.benchmark": '"SPY" or "^FTSE"',
    "currency": '"EUR"',  # Of a broker's layout.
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
    scorer: ScorerName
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
    benchmark: Annotated[str, Meta(pattern=r"^[A-Za-z0-9^][\w.=&^+-]{0,63}$")]

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "benchmark", self.benchmark.upper())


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
    layouts: dict[str, dict[str, Any]]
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
    keep_private(path)
    try:
        own = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        return msgspec.convert(_merged(tomllib.loads(default_text()), own), Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {explain(error, Settings)}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    except OSError as error:
        raise UsageError(in_words(error)) from None


def write_template(path: Path) -> None:
    """Gives a new user a file to edit, with every setting commented out so that it follows the defaults."""
    if not path.exists():
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "x", encoding="utf-8", opener=open_private) as file:
                file.write(_template())


def save(path: Path, table: str, key: str, value: str) -> None:
    """Sets one key in the user's file, and keeps the rest as it was written. It is never left half done."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    path = path.resolve()  # A link into the user's dotfiles stays one.
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else _template()
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        document.setdefault(table, tomlkit.table())[key] = value
    except (TOMLKitError, UnicodeDecodeError, TypeError):
        raise StocktuiError(f"{path} has a mistake in it") from None
    if path.exists() and not os.access(path, os.W_OK):
        raise StocktuiError(f"{path} is read-only")
    with write_whole(path, "t", encoding="utf-8", newline="\r\n" if "\r\n" in text else "\n") as file:
        file.write(document.as_string())


def explain(error: msgspec.ValidationError, of: type) -> str:
    """What is wrong with a value for the struct `of`: its key as the file spells it, and what that takes."""
    problem, _, place = str(error).partition(" - at ")
    key = place.partition("$.")[2].rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        return f"unknown key {'.'.join(filter(None, (key, unknown[1])))}"
    key = key.partition("[")[0]
    if "matching regex" in problem:
        return f"bad value for {key}: write it like {_EXAMPLES[key]}"
    from msgspec import inspect

    kind: Any = inspect.type_info(of)
    for name in key.split("."):
        kind = next(field.type for field in kind.fields if field.name == name)
    chosen = re.fullmatch(r"Invalid enum value (.*)", problem)
    if chosen and place.startswith("`key`"):
        return f"unknown key {chosen[1]} in {key}: each is {_takes(kind.key_type)}"
    wrong = f"no such choice as {chosen[1]}; " if chosen else ""
    return f"bad value for {key}: {wrong}it takes {_takes(kind)}"


def _takes(kind: Any) -> str:
    """The values of a `msgspec.inspect` type, in words."""
    match type(kind).__name__:
        case "Metadata":
            return _takes(kind.type)
        case "UnionType":  # TOML has no null.
            return " or ".join(_takes(each) for each in kind.types if type(each).__name__ != "NoneType")
        case "LiteralType":
            return f"one of {', '.join(map(str, kind.values))}"
        case "IntType" | "FloatType" as name:
            bounds = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
            limits = " and ".join(f"{word} {at:,.12g}" for word, at in bounds.items() if at is not None)
            return f"{'a whole number' if name == 'IntType' else 'a number'}{limits and ', '}{limits}"
        case "VarTupleType" | "ListType":
            size = f" of {kind.min_length or 0} to {kind.max_length}" if kind.max_length else ""
            least = " of one or more" if kind.min_length else ""
            return f"a list{size or least}, each {_takes(kind.item_type)}"
        case "DictType":
            return f"a table, each value {_takes(kind.value_type)}"
        case name:
            return {"BoolType": "true or false", "StrType": "text in quotes", "StructType": "a table"}.get(
                name, "a setting"
            )


def _template() -> str:
    return re.sub(r"(?m)^(?=\w)", "# ", default_text())


def _merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    return defaults | {
        key: _merged(defaults[key], value)
        if isinstance(value, dict) and isinstance(defaults.get(key), dict)
        else value
        for key, value in own.items()
    }
