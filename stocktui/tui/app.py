"""The app: which screen is in view, and how things look."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from typing import Any, cast, get_args

from msgspec import structs
from textual import events
from textual.app import App
from textual.binding import Binding
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.notifications import Notify
from textual.widget import AwaitMount

from stocktui.api.session import Session
from stocktui.config import Glyphs, Settings, ThemeName
from stocktui.display.look import Look
from stocktui.tui import pages, themes
from stocktui.tui.driver import TerminalDriver
from stocktui.tui.keyboard import Keyboard
from stocktui.tui.screens.page import Page
from stocktui.tui.state import AppState, Change
from stocktui.tui.worker import SerialWorker

_MOST_TOASTS = 3
_MOUNTING = 0.3  # Seconds.


class Stocktui(App[None], inherit_bindings=False):
    """The terminal app. All that its screens share is in `state`."""

    CSS_PATH = "app.tcss"
    MODES = {name: page.open for name, page in pages.PAGES.items()}
    DEFAULT_MODE = "watch"
    BINDINGS = [*pages.APP_BINDINGS]
    ALLOW_SELECT = False  # Textual's selection ends the app if a click lands on a toast as it goes.
    ENABLE_COMMAND_PALETTE = False  # It has its own.

    def __init__(self, session: Session) -> None:
        # Textual picks its filter for NO_COLOR here, and the one for full colour would turn all to black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self._notes = session.messages().notes()
        tabs = {name: page.digit for name, page in pages.PAGES.items()}
        self.state = AppState(self, session, tabs, self._changed)
        self.keyboard = Keyboard(self, self.state.edits)
        self.state.act = self.keyboard.put_first
        self._settings_reader = SerialWorker(self, "settings")
        self._apply(session.settings)
        self._styled_with = self.get_css_variables()
        self.stylesheet.set_variables(self._styled_with)

    @property
    def page(self) -> Page:
        """The numbered screen in view, beneath any dialog."""
        return cast(Page, self.screen_stack[0])

    def on_ready(self) -> None:
        """Starts the refreshing, now that the first paint has shown what the store holds."""
        for note in self._notes:
            self.notify(note, severity="warning", timeout=60, markup=False)
        self.state.refresher.running = True
        self.set_interval(1, self._tick)
        self._changed("all")
        self.state.compute_pending()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste):
            self.keyboard.put(event)
        elif not isinstance(event, events.AppBlur):  # For which Textual would leave no widget focused.
            await super().on_event(event)

    def on_notify(self, event: Notify) -> None:
        """Makes room for a toast. What a key did takes the place of what an earlier one did."""
        for age, shown in enumerate(reversed(list(self._notifications)), start=1):
            if age >= _MOST_TOASTS or shown.severity == event.notification.severity == "information":
                self._unnotify(shown, refresh=False)
                # Textual passes over a toast that it is still mounting, as it does when a dialog closes.
                self.set_timer(_MOUNTING, self._refresh_notifications)

    def get_driver_class(self) -> type[Driver]:
        usual = super().get_driver_class()
        return TerminalDriver if usual is LinuxDriver else usual

    def refresh_css(self, animate: bool = True) -> None:
        """Only for another theme. Textual would parse the styles a second time before the first paint."""
        before, self._styled_with = self._styled_with, self.get_css_variables()
        if before != self._styled_with:
            super().refresh_css(animate)

    def switch_mode(self, mode: str) -> AwaitMount:
        if mode != self.current_mode:
            self.page.leave()
        return super().switch_mode(mode)

    def _fatal_error(self) -> None:
        """Logs a crash in place of Textual's traceback, whose locals could show holdings."""
        logging.getLogger(__name__).exception("the app failed")
        self.panic(f"stocktui: a fault in stocktui itself; see {self.state.session.home.log}")

    def on_unmount(self) -> None:
        self.state.close()

    def action_page(self, name: str) -> None:
        self.switch_mode(name)

    async def action_quit(self) -> None:
        if not self.state.activity:
            self.exit()
            return
        from stocktui.tui.dialogs.choose import ConfirmQuit

        self.push_screen(ConfirmQuit("A training is running. Quit, and lose it?", "Keep training"))

    def action_refresh(self) -> None:
        self.state.refresh()

    def action_palette(self) -> None:
        from stocktui.tui.dialogs.palette import Palette

        self.push_screen(Palette(self.page, self.keyboard))

    def action_find_company(self) -> None:
        from stocktui.tui.dialogs.company import find_company

        find_company(self, self.state.session, self.page.symbol or "")

    def action_help(self) -> None:
        from stocktui.tui.dialogs.help import Help

        own = pages.PAGES[self.current_mode].bindings
        order = [*(binding.id for binding in own), *pages.every_binding()]
        active = [each.binding for each in self.screen.active_bindings.values() if each.binding.id]
        self.push_screen(Help(sorted(active, key=lambda binding: order.index(str(binding.id)))))

    def action_next_theme(self) -> None:
        self._restyle("theme", get_args(ThemeName))

    def action_next_glyphs(self) -> None:
        self._restyle("glyphs", get_args(Glyphs))

    def _changed(self, change: Change) -> None:
        if self.screen_stack and self.page.in_view:
            self.page.reload(change)
            self.page.status.redraw()
        if change == "all":
            self.state.refresher.wake()

    def _restyle(self, key: str, choices: Sequence[str]) -> None:
        """Takes the next choice of a setting under `[display]`, and keeps it in the file."""
        session, settings = self.state.session, self.state.session.settings
        value = choices[(choices.index(getattr(settings.display, key)) + 1) % len(choices)]
        changes: dict[str, Any] = {key: value}
        self._apply(structs.replace(settings, display=structs.replace(settings.display, **changes)))
        self.state.edits.run(
            partial(session.save_setting, "display", key, value),
            lambda _: self.state.tell(f"{key.title()}: {value}. It is kept in your settings."),
            lambda cause: self.state.tell(f"{key.title()}: {value}, for now. It could not be kept: {cause}"),
        )

    def get_key_display(self, binding: Binding) -> str:
        return "–" if binding.key.startswith(pages.UNBOUND) else super().get_key_display(binding)

    def _tick(self) -> None:
        if not self.screen_stack:  # The app is closing.
            return
        self.state.refresher.tick()
        self.state.look_for_edits()
        self.page.status.redraw()
        if not self.state.edits.busy and self.state.session.settings_edited():
            self._settings_reader.run(self._read_settings, self._apply)

    def _read_settings(self) -> Settings:
        session = self.state.session
        settings = session.read_settings()
        pages.keymap(settings.keys, session.home.config)
        return settings

    def _apply(self, settings: Settings) -> None:
        self.state.session.settings = self.state.own.settings = settings
        colours = None if self.no_color else self.console.color_system
        self.state.look = look = Look(
            themes.palette_for(settings.display.theme, colours), settings.display.glyphs
        )
        self.register_theme(themes.theme(look.palette))
        self.theme = look.palette
        self.set_class(look.glyphs == "ascii", "-ascii", update=self.is_running)
        self.set_keymap(pages.keymap(settings.keys, self.state.session.home.config))
        if self.is_running:
            self._changed("all")
            self.page.redraw()
            self.state.compute_pending()
