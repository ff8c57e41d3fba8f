"""The questions and the calls by which the Holdings screen changes the ledger."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from stocktui.api import ledger
from stocktui.api.ledger import LedgerApi, LedgerChange, Lot
from stocktui.api.ledger_files import ImportRows, LedgerFilesApi
from stocktui.api.rows import Rows
from stocktui.display import holdings as display
from stocktui.display import numbers
from stocktui.engine.portfolio.lines import EXAMPLES
from stocktui.engine.runtime.text import sentence
from stocktui.tui.dialogs import prompts
from stocktui.tui.holdings.preview import ImportPreview
from stocktui.tui.screens.page import Page

T = TypeVar("T")


class LedgerEdits:
    """`u` takes back this screen's own changes at once, and asks first about any other."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._own: set[LedgerChange | None] = set()

    def add(self, account: str | None) -> None:
        self._page.state.leave_sample()
        api = LedgerApi(self._page.session)

        def record(line: str, cancelled: Callable[[], bool]) -> Rows[Any]:
            where = ("in", account) if account and " in " not in line.lower() else ()
            return self._owned(partial(api.holdings_record, line, *where, cancelled=cancelled))

        prompts.ask_to_save(self._page, "Add a transaction", record, EXAMPLES, self._changed)

    def edit(self, id: int) -> None:
        page = self._page
        if self._is_stand_in():
            return

        def rewrite(line: str) -> Rows[Any]:
            return self._owned(partial(LedgerApi(page.session).holdings_edit, id, line))

        def ask(line: str) -> None:
            page.ask(
                "Edit the transaction",
                rewrite,
                line,
                example="→ keeps the text, to change it",
                done=self._changed,
            )

        page.state.edits.run(partial(ledger.line_to_edit, page.session, id), ask)

    def remove(self, id: int) -> None:
        def removed(rows: Rows[Lot]) -> None:
            told = "That has been removed already."
            for row in rows:
                what = (row.type, row.quantity and numbers.quantity(abs(row.quantity)), row.symbol)
                told = f"Removed {' '.join(map(str, filter(None, what)))} of {row.date}. Press u to undo."
            self._page.state.tell(told)
            self._page.reload("all")

        if not self._is_stand_in():
            remove = partial(LedgerApi(self._page.session).holdings_remove, id)
            self._page.state.edits.run(partial(self._owned, remove), removed)

    def map(self, name: str) -> None:
        def save(symbol: str, cancelled: Callable[[], bool]) -> Rows[Any]:
            return self._owned(
                partial(LedgerApi(self._page.session).holdings_map, name, symbol, cancelled=cancelled)
            )

        if not self._is_stand_in():
            prompts.ask_to_save(
                self._page, f"Price {name} as", save, "A symbol, such as SAP.DE or VOD.L", self._changed
            )

    def undo(self) -> None:
        page, session = self._page, self._page.session

        def undo_own() -> LedgerChange | str:
            if (change := ledger.last_change(session)) is None:
                return "There is nothing to undo."
            return sentence(ledger.undo(session, change.id)) if change in self._own else change

        def done(outcome: LedgerChange | str) -> None:
            if isinstance(outcome, str):
                page.state.tell(outcome)
                page.reload("all")
                return
            undo = partial(page.state.edits.run, lambda: sentence(ledger.undo(session, outcome.id)), done)
            options = {"keep": "Keep it", "undo": "Undo it"}
            page.choose(
                f"Undo {outcome.summary}?", options, lambda choice: undo() if choice == "undo" else None
            )

        page.state.edits.run(undo_own, done)

    def import_file(self) -> None:
        page = self._page
        page.state.leave_sample()
        use_case = LedgerFilesApi(page.session).holdings_import

        def try_out(line: str, cancelled: Callable[[], bool]) -> tuple[str, ImportRows]:
            return line, prompts.with_file(use_case, f"{line} --dry-run", cancelled)

        def show(tried: tuple[str, ImportRows]) -> None:
            line, rows = tried
            if not rows[0].added:
                page.state.tell(
                    f"Nothing is new: {numbers.count(rows[0].known, 'transaction')} in the ledger already."
                )
                return
            commit = partial(self._owned, partial(prompts.with_file, use_case, line, lambda: False))
            page.app.push_screen(ImportPreview(rows, lambda: page.state.edits.run(commit, imported)))

        def imported(rows: ImportRows) -> None:
            page.state.tell(f"{display.imported(rows[0])} Press u to undo.")
            self._changed(rows.transactions)

        example = "A broker's CSV file or a plain ledger file, and if need be --account NAME or --day-first"
        prompts.ask_to_save(page, "Import transactions or positions from", try_out, example, show)

    def _owned(self, change: Callable[[], T]) -> T:
        before, result = ledger.last_change(self._page.session), change()
        if (after := ledger.last_change(self._page.session)) != before:
            self._own.add(after)
        return result

    def _changed(self, rows: Rows[Any]) -> None:
        if rows.notes:
            self._page.report(rows, "Saved. Press u to undo.")
        self._page.state.refresher.wake()
        self._page.state.changed("all")

    def _is_stand_in(self) -> bool:
        """Whether the sample is in view only for want of prices. That is then said."""
        if self._page.state.unreachable:
            self._page.state.tell("This portfolio is made up. Press + or I to start your own.")
        return bool(self._page.state.unreachable)
