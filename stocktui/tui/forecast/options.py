"""The symbol's options: a straddle for each expiry, and the chain of the chosen one."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any, cast

from stocktui.api.options import ExpiryRow, StoredOptions, stored_options, typed_premium
from stocktui.api.rows import Rows
from stocktui.display import options as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, beside, stepped
from stocktui.engine.runtime.text import sentence
from stocktui.tui import keys
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.screens.page import Page
from stocktui.tui.widgets.sheet import rendered
from stocktui.tui.worker import SerialWorker

_EXPIRIES_WIDTH, _BOTH_FROM = 80, 156  # Columns: of the expiries beside the chain, and that both need.
_LEAST_CHART = 10  # Lines.
_TYPE_IT = "Press e to type in a straddle's premium."


class OptionsView(ForecastView):
    """The keys that scroll go through the strikes, and shorter and longer through the expiries."""

    tab, export_name, beside_fan = "options", "options", False
    BINDINGS = [*keys.OPTIONS]

    def __init__(self) -> None:
        super().__init__()
        self._symbol = ""
        self._expiry = date.min  # The nearest, until one is chosen.
        self._expiries: list[date] = []
        self._shift = 0  # Strikes from the money to the middle of those shown,
        self._shifts = range(1)  # and those that the chain in view has room for.
        self._chain_alone = False
        self._typed: dict[str, dict[date, ExpiryRow]] = defaultdict(dict)
        self._reading = SerialWorker(self, "options")
        self._stored: StoredOptions | None = None

    @property
    def _is_current(self) -> bool:
        """False once the user is on a symbol that has no forecast, and so has not been presented."""
        return self._symbol == self.state.symbol

    def on_mount(self) -> None:
        page = cast(Page, self.screen)
        self.state.expiry = lambda: self._expiry if self.display and page.in_view else None

    def present(self, subject: ForecastSubject) -> None:
        if subject.forecast.symbol != self._symbol:
            self._symbol, self._expiry, self._expiries = subject.forecast.symbol, date.min, []
            self._shift, self._stored = 0, None
        self._read()

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        read, chain = self._reader(), self._chain_alone
        return lambda: read().chain if chain else read().expiries

    def step(self, by: int) -> bool:
        if expiries := self._expiries:
            chosen = self._expiry if self._expiry in expiries else expiries[0]
            self._expiry, self._shift = stepped(expiries, chosen, by), 0
            self._read()
        return True

    def action_chain(self) -> None:
        self._chain_alone = not self._chain_alone
        self._redraw()

    def action_premium(self) -> None:
        symbol, today = self._symbol, self.state.session.now().date()
        if not self._is_current:
            return

        def keep(typed: tuple[date, ExpiryRow | None]) -> None:
            expiry, row = typed
            self._typed[symbol].pop(expiry, None)
            self._typed[symbol] |= {expiry: row} if row else {}
            self._expiry, self._chain_alone = expiry, False
            self._read()

        friday = today + timedelta((4 - today.weekday()) % 7 or 7)
        expiry = self._expiry if self._expiry in self._expiries else min(self._expiries, default=friday)
        cast(Page, self.screen).ask(
            f"The premium of {symbol}'s straddle of {expiry}",
            partial(typed_premium, self.state.session, symbol, expiry),
            example="The call plus the put, a share: 9.90, or 9.90 and another day. Empty clears it.",
            done=keep,
        )

    def action_down(self) -> None:
        self._move(1)

    def action_up(self) -> None:
        self._move(-1)

    def action_page_down(self) -> None:
        self._move(self.size.height // 2)

    def action_page_up(self) -> None:
        self._move(-(self.size.height // 2))

    def action_first(self) -> None:
        self._move(-len(self._shifts))

    def action_last(self) -> None:
        self._move(len(self._shifts))

    def _move(self, by: int) -> None:
        first, last = self._shifts[0], self._shifts[-1]
        self._shift = min(max(min(max(self._shift, first), last) + by, first), last)
        self._redraw()

    def _reader(self) -> Callable[[], StoredOptions]:
        return partial(
            stored_options, self.state.session, self._symbol, self._expiry, {**self._typed[self._symbol]}
        )

    def _read(self) -> None:
        def take(stored: StoredOptions) -> None:
            self._stored, self._expiries = stored, [row.expiry for row in stored.expiries]
            self._redraw()

        self._reading.run(self._reader(), take, self.show)
        self.state.refresher.wake("options", after=0.3)

    def _redraw(self) -> None:
        if (stored := self._stored) is None or not self._is_current:
            return
        if stored.expiries:
            self.show(partial(self._draw, stored))
        else:
            self.show(
                f"{sentence(stored.problem)}\n{_TYPE_IT}" if stored.problem else "Asking for its options…"
            )

    def _draw(self, stored: StoredOptions, width: int, height: int, look: Look) -> Lines:
        words: list[Cell] = [(sentence(stored.problem), "warn")] if stored.problem else []
        if not self._chain_alone and any(row.implied_move and row.model_move for row in stored.expiries):
            words.append(display.NO_EDGE)
        if not any(row.straddle for row in stored.expiries) and stored.problem:
            words.append((_TYPE_IT, "muted"))
        below = rendered(Prose(words, look), width)
        room = height - len(below)
        if self._chain_alone:
            return self._chain(stored, width, room, look) + below
        if width >= _BOTH_FROM:
            widths = (_EXPIRIES_WIDTH, width - _EXPIRIES_WIDTH)
            parts = (
                self._straddles(stored, widths[0], room, look),
                self._chain(stored, widths[1], room, look),
            )
            return beside(parts, widths) + below
        above = self._straddles(stored, width, max(room * 2 // 5, 2), look)
        return [*above, [], *self._chain(stored, width, room - len(above) - 1, look), *below]

    def _straddles(self, stored: StoredOptions, width: int, height: int, look: Look) -> Lines:
        now = self.state.session.now()
        table = display.expiries_table(stored.expiries, now, look, stored.chosen)
        head, *lines = rendered(table, width)
        chosen = [row.expiry for row in stored.expiries].index(stored.chosen or date.min)
        chart, room = display.moves_chart(stored.expiries, now, look), height - len(lines) - 2
        below = [[], *chart.lines(width - 3, room)] if chart and room >= _LEAST_CHART else []
        return [head, *lines[_window(len(lines), chosen, height - 1)], *below]

    def _chain(self, stored: StoredOptions, width: int, height: int, look: Look) -> Lines:
        if not (chain := stored.chain):
            return rendered(
                Prose([] if stored.problem else [("Asking for its chain…", "muted")], look), width
            )
        title = rendered(Prose([display.chain_heading(chain[0], self.state.session.now())], look), width)
        head, *lines = rendered(display.chain_table(chain, look), width)
        strikes, room = sorted({row.strike for row in chain}), height - len(title) - 1
        money = min(range(len(strikes)), key=lambda at: abs(strikes[at] - chain[0].price))
        first = room // 2 - money
        self._shifts = range(first, first + max(len(lines) - room, 0) + 1)
        return [*title, head, *lines[_window(len(lines), money + self._shift, room)]]


def _window(count: int, middle: int, room: int) -> slice:
    """As many of `count` lines as there is room for, around one of them."""
    first = max(min(middle - room // 2, count - room), 0)
    return slice(first, first + max(room, 1))
