"""The keys that act alike on every screen with a symbol under its cursor."""

from stocktui.tui.screens.page import Page


class SymbolPage(Page):
    """Each dialog is imported when it is first opened, which keeps it out of the app's start."""

    def action_next_symbol(self) -> None:
        self.state.step(1)

    def action_previous_symbol(self) -> None:
        self.state.step(-1)

    def action_company(self) -> None:
        from stocktui.tui.dialogs.company import CompanyScreen

        if self.symbol:
            self.app.push_screen(CompanyScreen(self.symbol))

    def action_plan(self) -> None:
        if self.symbol and not self.plan(self.symbol):
            self.state.tell(f"{self.symbol} is not on this list. Press d, then + to add it.")

    def action_alert(self) -> None:
        from stocktui.tui.dialogs import prompts

        prompts.alert(self, self.symbol)

    def action_lists(self) -> None:
        from stocktui.tui.dialogs import prompts

        prompts.lists(self)
