"""The questions that lead to a list, an alert or an import."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from stocktui.api import signatures
from stocktui.api.alerts import AlertRow, AlertsApi
from stocktui.api.lists import ListRow, ListsApi
from stocktui.api.rows import Rows
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.watch.alerts.alert import EXAMPLES
from stocktui.errors import StocktuiError
from stocktui.tui.screens.page import Page

if TYPE_CHECKING:
    from stocktui.api.imports import Imported

T = TypeVar("T", bound=Rows[Any])


def lists(page: Page) -> None:
    state, api = page.state, ListsApi(page.session)
    name = state.watchlist.name

    def show(rows: Rows[ListRow]) -> None:
        state.open_list(rows[0].name)

    def chosen(choice: str) -> None:
        action, _, target = choice.partition(":")
        if action == "open":
            state.open_list(target)
        elif action == "new":
            page.ask("Name the new list", api.lists_create, done=show)
        elif action == "rename":
            page.ask(f"Rename {name} to", partial(api.lists_rename, name), name, done=show)
        else:
            size = numbers.count(len(state.watchlist.symbols), "symbol")
            page.confirm(
                f"Delete {name}, with its {size}?", lambda: state.edit(partial(api.lists_delete, name))
            )

    options: dict[str, Cell] = {
        f"open:{each.name}": [(each.name, "text"), (f"  {each.count}", "muted")] for each in api.lists()
    }
    options |= {"new": "New list…", "rename": f"Rename {name}…", "delete": f"Delete {name}…"}
    page.choose("Lists", options, chosen, at=f"open:{name}")


def alert(page: Page) -> None:
    state = page.state
    state.leave_sample()

    def add(text: str) -> AlertRow:
        symbol, _, condition = text.partition(" ")
        return AlertsApi(page.session).alerts_add(symbol, condition.strip())[0]

    def added(new: AlertRow) -> None:
        state.tell(f"Alert set for {new.symbol}: {new.condition}.")
        state.refresher.force()
        page.reload("all")

    start = f"{state.symbol} " if state.symbol else ""
    page.ask("Alert on", add, start, example=f"A symbol, then one of: {EXAMPLES}", done=added, select=False)


def import_file(page: Page, watch: Callable[[Sequence[str]], Any]) -> None:
    page.state.leave_sample()

    def add(line: str) -> "Rows[Imported]":
        from stocktui.api.imports import ImportsApi

        return with_file(ImportsApi(page.session).import_files, line)

    def added(rows: "Rows[Imported]") -> None:
        summary = [f"Imported {each.count:,} {each.kind} as {each.symbol}." for each in rows]
        page.state.tell("\n".join(summary[:5] + rows.notes[:5]))
        watch([each.symbol for each in rows])

    example = "A path, and if need be --symbol NAME, --currency USD, --day-first, --month-first or --replace"
    page.ask("Import prices or headlines from", add, example=example, done=added)


def with_file(use_case: Callable[..., T], line: str) -> T:
    """Calls a use case with a path and its command's flags, typed as one line. A failure is raised."""
    path, *flags = f"{line} ".split(" --")
    types = {each.name: each.type for each in signatures.parameters(use_case) if not each.names_file}
    options: dict[str, str | bool] = {}
    for flag, _, value in (each.partition(" ") for each in flags):
        name = "day_first" if flag == "month-first" else flag.replace("-", "_")
        if name not in types:
            raise StocktuiError(f"there is no --{flag}")
        options[name] = flag != "month-first" if types[name] is bool else value.strip()
    try:
        rows = use_case(path.strip().strip("'\""), **options)
        if rows.failures:
            raise StocktuiError(rows.failures[0].message)
    except StocktuiError as error:
        raise StocktuiError(signatures.with_flags(str(error), use_case)) from None
    return rows
