"""What the dialogs share."""

from textual.screen import ModalScreen
from textual.widgets import Input

from stocktui.tui.widgets.pane import Text


class Dialog(ModalScreen[None]):
    """A box at the foot of the screen, which Esc closes."""

    BINDINGS = [("escape", "leave")]

    def action_leave(self) -> bool:
        """Closes the dialog. False if it has gone already, as when two Enters arrive at once."""
        if self.app.screen is not self:
            return False
        self.dismiss()
        return True


def field(text: str = "", select: bool = True) -> Input:
    line = Input(text, compact=True, select_on_focus=select, max_length=100_000)
    line.cursor_blink = False  # A blink is traffic over SSH.
    return line


def title(question: str, how: str) -> Text:
    return Text(lambda _: [[(question, "forecast"), (f"   {how}", "muted")]], wraps=True)
