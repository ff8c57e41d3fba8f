"""The numbered screens. One declaration here gives a screen its tab, its digit and its place in the help."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import format_key

from stocktui.errors import UsageError
from stocktui.tui import keys, views
from stocktui.tui.screens.page import Page
from stocktui.tui.views import View

Opener = Callable[[], Page]


class PageEntry(NamedTuple):
    """A screen, as the app knows it before its module is imported."""

    digit: str
    bindings: Sequence[Binding]
    open: Opener
    views: Mapping[str, View]


PAGES: dict[str, PageEntry] = {}


def _page(
    digit: str, bindings: Sequence[Binding], tabs: Mapping[str, View] | None = None
) -> Callable[[Opener], Opener]:
    def declare(opener: Opener) -> Opener:
        PAGES[opener.__name__] = PageEntry(digit, bindings, opener, tabs or {})
        return opener

    return declare


@_page("0", keys.TODAY)
def today() -> Page:
    from stocktui.tui.screens.today import TodayScreen

    return TodayScreen()


@_page("1", keys.WATCH)
def watch() -> Page:
    from stocktui.tui.screens.watch import WatchScreen

    return WatchScreen()


@_page("2", keys.FORECAST + keys.PLAN + keys.OPTIONS, views.FORECAST)
def forecast() -> Page:
    from stocktui.tui.screens.forecast import ForecastScreen

    return ForecastScreen()


@_page("3", keys.NEWS)
def news() -> Page:
    from stocktui.tui.screens.news import NewsScreen

    return NewsScreen()


@_page("4", keys.EXPLORE, views.EXPLORE)
def explore() -> Page:
    from stocktui.tui.screens.explore import ExploreScreen

    return ExploreScreen()


@_page("5", keys.TRAIN, views.TRAIN)
def train() -> Page:
    from stocktui.tui.screens.train import TrainScreen

    return TrainScreen()


@_page("6", keys.HOLDINGS, views.HOLDINGS)
def holdings() -> Page:
    from stocktui.tui.screens.holdings import HoldingsScreen

    return HoldingsScreen()


@_page("7", keys.ALERTS)
def alerts() -> Page:
    from stocktui.tui.screens.alerts import AlertsScreen

    return AlertsScreen()


APP_BINDINGS = [
    *keys.group(
        "app", *((page.digit, f"page('{name}')", "", f"Go to {name.title()}") for name, page in PAGES.items())
    ),
    *keys.APP,
]


UNBOUND = "unbound "
"""With its id, stands for the key of a binding that has lost its own, so the palette can still run it."""


def every_binding() -> dict[str, Binding]:
    """Each binding by its id: the screens' own, and then those that work everywhere."""
    own = (binding for page in PAGES.values() for binding in page.bindings)
    return {str(binding.id): binding for binding in (*own, *keys.COMPANY, *APP_BINDINGS, *keys.LIST)}


def keymap(chosen: Mapping[str, str], file: object) -> dict[str, str]:
    """The user's `[keys]`, and what is left to each binding that they took a key from.

    Raises UsageError if they name no binding, give one key two jobs, or take a key that every screen needs.
    """
    known = every_binding()
    for name, own in chosen.items():
        if name not in known:
            raise UsageError(f"{file}: unknown key keys.{name}: `?` in the app lists the ids")
        if not all(_split(own)):
            raise UsageError(f"{file}: bad value for keys.{name}: name a key, and write a comma as 'comma'")
    left: dict[str, list[str]] = {}
    for page in PAGES.values() if chosen else ():
        bindings, owners = (*APP_BINDINGS, *keys.LIST, *page.bindings), dict[str, str | None]()
        firm = [each for each in bindings if each.id in chosen or each in (*keys.APP, *keys.LIST)]
        for binding in firm:
            for key in _split(chosen.get(str(binding.id), binding.key)):
                if (other := owners.setdefault(format_key(key), binding.id)) != binding.id:
                    raise UsageError(
                        f"{file}: bad value under [keys]: {key} would be both {other} and {binding.id}"
                    )
        for binding in (each for each in bindings if each not in firm):
            before = left.get(str(binding.id), _split(binding.key))
            if (kept := [key for key in before if owners.get(format_key(key)) not in chosen]) != before:
                left[str(binding.id)] = kept
    return {name: ",".join(kept) or UNBOUND + name for name, kept in left.items()} | dict(chosen)


def _split(keys: str) -> list[str]:
    return [key.strip() for key in keys.split(",")]
