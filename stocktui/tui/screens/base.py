"""What the numbered screens and the dialogs share."""

from textual import events
from textual.screen import Screen
from textual.widget import Widget


class BaseScreen(Screen[None], inherit_bindings=False):
    """A screen that always has a focus, and tells the keyboard when it can take a key."""

    BINDINGS = [("tab", "app.focus_next"), ("shift+tab", "app.focus_previous")]

    takes_text = False  # It has a field, which gets every character.
    working_since: float | None = None  # When it began work that every key but Esc waits for.

    def take_text(self, text: str) -> None:
        """Puts typed or pasted text into the field, if there is one."""

    def is_ready_for(self, binding_id: str) -> bool:
        """False while what the key acts on is still being read."""
        return True

    def keep_focus(self) -> None:
        """Gives the focus to the first widget in view, if the one that had it is hidden."""
        chain = self.focus_chain
        if chain and self.focused not in chain:
            self.set_focus(chain[0])

    def set_focus(
        self, widget: Widget | None, scroll_visible: bool = False, from_app_focus: bool = False
    ) -> None:
        """Textual would take the focus away when the mouse is released outside the window."""
        if widget is not None:
            super().set_focus(widget, False, from_app_focus)

    async def on_event(self, event: events.Event) -> None:
        # A screen lays itself out at the size in each event, and that sends it another event with that size.
        # Two sizes in its queue would follow each other for ever.
        if isinstance(event, events.Resize) and event.size != self.app.size:
            event = events.Resize(self.app.size, self.app.size)
        await super().on_event(event)
