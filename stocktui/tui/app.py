"""The app: which screen is in view, how things look, and which engine is behind them."""

import importlib
import logging
import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast, get_args

from textual import events
from textual.app import App
from textual.screen import Screen

from stocktui.config import Glyphs, Settings
from stocktui.display.look import Look
from stocktui.engine.engine import Engine, read_settings
from stocktui.tui import keys, themes, typeahead
from stocktui.tui.refresher import Refresher
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.state import AppState
from stocktui.tui.widgets.frame import Status
from stocktui.tui.worker import SerialWorker

if TYPE_CHECKING:
    from stocktui.engine.watch.alerts.alert import FiredAlert

_THEMES = ("dark", "light", "colour-blind")


def _page(name: str) -> Screen[Any]:
    """Each screen's module is imported when it is first opened."""
    module = importlib.import_module(f"stocktui.tui.screens.{name}")
    return getattr(module, f"{name.title()}Screen")()  # type: ignore[no-any-return]


class Stocktui(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    MODES = {name: partial(_page, name) for name in keys.PAGES}
    DEFAULT_MODE = "watch"
    BINDINGS = keys.APP
    ENABLE_COMMAND_PALETTE = False  # It has its own.

    def __init__(self, engine: Engine, notes: Sequence[str] = ()) -> None:
        # Textual picks its filter for NO_COLOR here, and the one for full colour would turn all to black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self.state = AppState(self, engine)
        self.refresher = Refresher(self)
        self.look = Look()
        self.painted = False
        self._notes = notes
        self._opening = SerialWorker(self, "engine", every=True)
        self._config_changed = self._config_time()
        self._apply(engine.context.settings)

    @property
    def page(self) -> Page:
        return self.screen_stack[0]  # type: ignore[return-value]

    def on_ready(self) -> None:
        """After the first paint, which shows only what the store holds."""
        for note in self._notes:
            self.notify(note, severity="warning", timeout=60, markup=False)
        self.painted = True
        self.set_interval(1, self._tick)
        self.changed("all")

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key) and not event.is_forwarded
        if not (typed and await typeahead.handled(self, cast(events.Key, event))):
            await super().on_event(event)

    def _fatal_error(self) -> None:
        """In place of Textual's traceback, whose locals could show holdings."""
        logging.getLogger(__name__).exception("the app failed")
        self.panic(f"stocktui: a fault in stocktui itself; see {self.state.engine.context.home.log}")

    def on_unmount(self) -> None:
        self.state.engine.close()

    def changed(self, change: Change) -> None:
        if self.screen_stack and self.page.is_mounted:
            self.page.reload(change)
            self.page.query_one(Status).redraw()
            if change == "all":
                self.refresher.wake()

    def tell(self, message: str) -> None:
        self.notify(message, markup=False)

    def announce(self, fired: Sequence["FiredAlert"]) -> None:
        if fired:
            from stocktui.tui.announce import announce

            announce(self, fired)

    def use_sample(self, cause: str) -> None:
        home = self.state.engine.context.home
        self._opening.run(lambda: Engine.open("demo", home), partial(self._use, unreachable=cause))
        told = f"{cause}. This is the sample; press r to try again."
        self.notify(told, severity="warning", timeout=10, markup=False)

    def leave_sample(self) -> None:
        """Before the user enters something that belongs in their own store."""
        if self.state.unreachable:
            self._use(Engine.open())
            self.state.answered = True
            self.tell("Left the sample: this goes into your own store.")

    def train(self, recipe: str | None = None) -> None:
        """Opens the Train screen, set up for the selected symbol."""

        async def go() -> None:
            await self.switch_mode("train")
            self.page.prepare(recipe)  # type: ignore[attr-defined]

        self.call_next(go)

    def action_page(self, name: str) -> None:
        self.switch_mode(name)

    def action_refresh(self) -> None:
        if self.state.unreachable:
            self.tell("Asking Yahoo…")
            self._opening.run(Engine.reach, self._use)
        elif self.state.engine.context.live:
            self.refresher.force()
        else:
            self.tell("Nothing is fetched with --offline or --demo.")

    def action_palette(self) -> None:
        from stocktui.tui.dialogs.palette import Palette

        self.push_screen(Palette(self.page))

    def action_help(self) -> None:
        from stocktui.tui.dialogs.help import Help

        self.push_screen(
            Help(active.binding for active in self.screen.active_bindings.values() if active.binding.id)
        )

    def action_next_theme(self) -> None:
        self._restyle(theme=_after(self.state.engine.context.settings.display.theme, _THEMES))

    def action_next_glyphs(self) -> None:
        self._restyle(glyphs=_after(self.look.glyphs, get_args(Glyphs)))

    def _restyle(self, **choice: str) -> None:
        from msgspec import structs

        settings = self.state.engine.context.settings
        self._apply(structs.replace(settings, display=structs.replace(settings.display, **choice)))
        ((key, value),) = choice.items()
        self.tell(f'To keep it, set {key} = "{value}" under [display] in config.toml.')

    def _use(self, engine: Engine, unreachable: str = "") -> None:
        self.state.engine.close()
        self.state = AppState(self, engine, unreachable)
        self.refresher = Refresher(self)
        self.changed("all")

    def _tick(self) -> None:
        self.refresher.tick()
        self.page.query_one(Status).redraw()
        if self._config_changed != (changed := self._config_time()):
            self._config_changed = changed
            self._opening.run(self._read_settings, self._apply)

    def _config_time(self) -> int | None:
        path = self.state.engine.context.home.config
        return path.stat().st_mtime_ns if path.exists() else None

    def _read_settings(self) -> Settings:
        home = self.state.engine.context.home
        settings = read_settings(home)
        keys.check(settings.keys, home.config)
        return settings

    def _apply(self, settings: Settings) -> None:
        self.state.engine.context.settings = settings
        colours = None if self.no_color else self.console.color_system
        self.look = Look(themes.palette_for(settings.display.theme, colours), settings.display.glyphs)
        self.register_theme(themes.theme(self.look.palette))
        self.theme = self.look.palette
        self.set_class(self.look.glyphs == "ascii", "-ascii", update=self.is_running)
        self.set_keymap(settings.keys)
        if self.is_running:
            self.changed("all")
            self.page.redraw()


def _after(current: str, choices: Sequence[str]) -> str:
    return choices[(choices.index(current) + 1) % len(choices)]
