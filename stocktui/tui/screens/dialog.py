"""What the dialogs share."""

from textual.screen import ModalScreen

from stocktui.tui.widgets.pane import Text


class Dialog(ModalScreen[None]):
    BINDINGS = [("escape", "leave")]

    def action_leave(self) -> bool:
        """False if it has gone already, as when two Enters arrive at once."""
        if self.app.screen is not self:
            return False
        self.dismiss()
        return True


def title(question: str, how: str) -> Text:
    return Text(lambda _: [[(question, "forecast"), (f"   {how}", "muted")]], wraps=True)
