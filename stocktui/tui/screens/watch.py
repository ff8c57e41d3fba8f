"""The Watch screen: the list, the selected symbol's chart, and its headlines."""

import time
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.timer import Timer

from stocktui.api.watch import watch_rows
from stocktui.display.tables import fitting
from stocktui.display.view import study_choices, typed_average
from stocktui.engine.analysis.columns import column_metric, column_name, condition_of, filtered
from stocktui.engine.analysis.metrics import COLUMNS
from stocktui.engine.analysis.vocabulary import completions
from stocktui.engine.market.quote import FILE
from stocktui.tui import keys
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.briefing import Briefing
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.prices import PricePanel
from stocktui.tui.widgets.watchlist import WatchTable

if TYPE_CHECKING:
    from stocktui.api.symbols import Resolved

# Seconds. Keys that come closer than this are one key held down, and the chart waits for its end.
_HELD = 0.07
_OFFERED = ("rsi(14)", "change(20)", "from_high", "relative_volume", "strength(60)", "atr(14)")  # As columns.


class WatchScreen(SymbolPage):
    BINDINGS = [*keys.WATCH]
    AUTO_FOCUS = "#watchlist"

    def __init__(self) -> None:
        super().__init__()
        self.table, self.prices, self.briefing = WatchTable(), PricePanel(), Briefing()
        self.table.opened = lambda: self.app.switch_mode("forecast")
        self._moved = 0.0
        self._about = Text(lambda width: [fitting(self.table.about, width)], id="about")
        self._settling: Timer | None = None

    def body(self) -> ComposeResult:
        self.state.visible = lambda: [row.symbol for row in self.table.in_view]
        yield Container(
            Vertical(self._about, self.table, self.prices, id="market"), self.briefing, id="panels"
        )

    def reload(self, change: Change) -> None:
        if change == "symbol":
            self._follow_cursor()
            return
        self.table.reload()
        self._about.display = bool(self.table.about)
        self._about.redraw()
        if change == "filter":
            return
        if change != "news":
            self.prices.reload()
        if change not in ("bars", "intraday"):
            self.briefing.reload()

    def enter(self) -> None:
        state, selected = self.state, self.state.symbol
        kept, state.kept_filter = state.kept_filter, ""
        if kept and selected:
            state.narrow(kept)
            state.select(selected)

    def leave(self) -> None:
        super().leave()
        self.state.show_chart()
        self.state.kept_filter = self.state.filter
        if self.state.filter:
            self.state.narrow("")

    def is_ready_for(self, binding_id: str) -> bool:
        on_news = binding_id == "headline.open_link" or (
            binding_id.startswith("list.") and self.briefing.rows.is_focused
        )
        return not on_news or self.briefing.symbol == (self.state.symbol or "")

    def _follow_cursor(self) -> None:
        if self.table.current is not self.state.row:
            self.table.reload()
        self.prices.drop_cursor()
        held, self._moved = time.monotonic() - self._moved < _HELD, time.monotonic()
        if self._settling:
            self._settling.stop()
        if held:
            self._settling = self.set_timer(_HELD, self._settle)
        else:
            self.call_after_refresh(self._settle)  # Its workers would hold up the cursor's repaint.

    def _settle(self) -> None:
        self.prices.reload()
        self.briefing.reload()
        self.state.refresher.wake("bars", "news", after=0.3)

    def action_add(self) -> None:
        from stocktui.tui.dialogs.search import Search

        self.state.leave_sample()
        if self.table.can_change_symbols():
            self.app.push_screen(Search(self.session, self._add))

    def _add(self, resolved: "Resolved") -> None:
        listed = self.state.watchlist.symbols
        names = {match.symbol: f"{match.symbol} ({match.name})" for match in resolved.found if match.name}
        new = [names.get(symbol, symbol) for symbol in resolved.symbols if symbol not in listed]
        added = f"Added {len(new):,} symbols." if len(new) > 4 else f"Added {', '.join(new)}."
        self.state.tell("\n".join([added if new else "That is on the list already.", *resolved.notes]))
        self.table.add(resolved.symbols)

    def action_remove(self) -> None:
        self.table.remove_symbol()

    def action_undo(self) -> None:
        self.table.undo()

    def action_move_up(self) -> None:
        self.table.shift(-1)

    def action_move_down(self) -> None:
        self.table.shift(1)

    def action_attention(self) -> None:
        self.table.toggle_unusual()

    def action_sort(self) -> None:
        options = {"": "Your own order"} | {
            name: column_metric(name).about for name in (*COLUMNS, *self.state.columns)
        }
        self.choose(
            "Sort by", options, lambda name: self.table.sort_by(name or None), at=self.state.watchlist.sort
        )

    def action_columns(self) -> None:
        chosen = self.table.chosen
        options = {name: column_metric(name).about for name in (*COLUMNS, *chosen, *_OFFERED)}
        del options["symbol"]
        self.choose("Columns (E adds any expression)", options, self.table.toggle_column, ticked=chosen)

    def action_expression_column(self) -> None:
        def add(name: str) -> None:
            if name not in ("symbol", *self.table.chosen):
                self.table.toggle_column(name)

        example = "Such as rsi(14), or 100 * atr(14) / close. C takes it off again."
        self.state.read_bars()
        self.ask_expression("Add a column", column_name, example=example, done=add)

    def action_filter(self) -> None:
        state, selected = self.state, self.state.symbol

        def typed(text: str) -> None:
            if not (condition := condition_of(text)):
                state.symbol = selected  # A letter or two on the way to a condition may have hidden it.
            # The start of a condition would otherwise empty the list, as a name that no symbol has.
            begun = not condition and any(map(completions, text.lstrip("(-").split()[:1]))
            state.narrow("" if begun and not filtered(state.by_symbol.values(), text) else text)

        state.read_bars()
        self.ask_expression(
            "Filter",
            lambda text: condition_of(text) or text,
            state.filter,
            example="Part of a name, or a condition such as rsi(14) < 30 and close > sma(200)",
            typed=typed,
            done=partial(state.narrow, wait=True),
        )

    def action_save_filter(self) -> None:
        from stocktui.tui.dialogs import prompts

        prompts.save_filter(self)

    def action_import_file(self) -> None:
        from stocktui.tui.dialogs import prompts

        prompts.import_file(self, self.table.add)

    def action_drop_import(self) -> None:
        from stocktui.api.imports import ImportsApi

        row = self.state.row
        if not (row and row.quote and row.quote.source == FILE):
            self.state.tell("This symbol has no imported bars.")
            return
        drop = partial(ImportsApi(self.session).import_files, row.symbol, remove=True)
        self.choose(
            f"Drop the imported bars of {row.symbol}, and fetch it instead?",
            {"": "Keep them", "drop": "Drop them"},
            lambda answer: self.state.edit(drop) if answer else None,
        )

    def action_export(self) -> None:
        self.export("watchlist", watch_rows(self.state.rows, self.state.columns))

    def action_train(self) -> None:
        self.state.open_training()

    def action_open_link(self) -> None:
        self.briefing.rows.action_open_link()

    def action_shorter(self) -> None:
        self.prices.step_range(-1)

    def action_longer(self) -> None:
        self.prices.step_range(1)

    def action_candles(self) -> None:
        self.prices.change(candles=not self.prices.view.candles)

    def action_log_scale(self) -> None:
        self.prices.change(log=not self.prices.view.log)

    def action_studies(self) -> None:
        def toggle(study: str) -> None:
            self.prices.change(studies=self.prices.view.studies ^ {study})

        studies = self.prices.view.studies
        self.choose("Studies", study_choices(studies), toggle, ticked=studies)

    def action_average(self) -> None:
        def add(study: str) -> None:
            self.prices.change(studies=self.prices.view.studies | {study})

        example = "100 for a simple average, ema 21 for an exponential one. The studies take it off again."
        self.ask("Add an average of how many bars?", typed_average, example=example, done=add)

    def action_compare(self) -> None:
        symbol, marked = self.state.symbol, self.state.marked
        if symbol:
            marked = (
                tuple(each for each in marked if each != symbol)
                if symbol in marked
                else (*marked[-4:], symbol)
            )
            self.state.marked = marked
            self.prices.change(cursor=None)
            self.state.tell(
                f"Comparing with {', '.join(marked)}. Esc ends it." if marked else "No longer comparing."
            )

    def action_full_screen(self) -> None:
        self.toggle_class("-full")
        self.set_focus(self.table)

    def action_cursor_left(self) -> None:
        self.prices.move_cursor(1)

    def action_cursor_right(self) -> None:
        self.prices.move_cursor(-1)

    def action_jump_left(self) -> None:
        self.prices.move_cursor(10)

    def action_jump_right(self) -> None:
        self.prices.move_cursor(-10)

    def action_reset(self) -> None:
        if self.prices.view.cursor is not None:
            self.prices.change(cursor=None)
        elif self.state.marked:
            self.state.marked = ()
            self.prices.reload()
        elif self.has_class("-full"):
            self.action_full_screen()
        elif self.state.filter:
            self.state.narrow("")
