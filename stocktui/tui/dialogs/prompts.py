"""The questions that lead to a list, an alert or an import."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.watch.alerts.alert import EXAMPLES, Alert
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import StocktuiError
from stocktui.tui.screens.page import Page

if TYPE_CHECKING:
    from stocktui.engine.imports import Imported


def lists(page: Page) -> None:
    state, kept = page.state, page.engine.lists
    name = state.watchlist.name

    def show(watchlist: Watchlist) -> None:
        state.open(watchlist.name)

    def chosen(choice: str) -> None:
        action, _, target = choice.partition(":")
        if action == "open":
            state.open(target)
        elif action == "new":
            page.ask("Name the new list", kept.create, done=show)
        elif action == "rename":
            page.ask(f"Rename {name} to", partial(kept.rename, name), name, done=show)
        else:
            size = numbers.count(len(state.watchlist.symbols), "symbol")
            page.confirm(f"Delete {name}, with its {size}?", lambda: state.edit(partial(kept.delete, name)))

    options: dict[str, Cell] = {
        f"open:{each.name}": [(each.name, "text"), (f"  {len(each.symbols)}", "muted")] for each in kept.all()
    }
    options |= {"new": "New list…", "rename": f"Rename {name}…", "delete": f"Delete {name}…"}
    page.choose("Lists", options, chosen, at=f"open:{name}")


def alert(page: Page) -> None:
    page.app.leave_sample()

    def add(text: str) -> Alert:
        symbol, _, condition = text.partition(" ")
        return page.engine.alerts.add(symbol, condition.strip())

    def added(new: Alert) -> None:
        page.app.tell(f"Alert set for {new.symbol}: {new.condition}.")
        page.app.refresher.force()
        page.reload("all")

    start = f"{page.state.symbol} " if page.state.symbol else ""
    page.ask("Alert on", add, start, example=f"A symbol, then one of: {EXAMPLES}", done=added, select=False)


def import_file(page: Page, watch: Callable[[Sequence[str]], Any]) -> None:
    page.app.leave_sample()
    notes: list[str] = []

    def add(text: str) -> list["Imported"]:
        path, *flags = f"{text} ".split(" --")
        given = {name: value.strip() for name, _, value in (flag.partition(" ") for flag in flags)}
        if unknown := given.keys() - {"symbol", "currency", "replace", "day-first", "month-first"}:
            raise StocktuiError(f"there is no --{unknown.pop()}")
        return page.engine.imports.add(
            Path(path.strip().strip("'\"")).expanduser(),
            symbol=given.get("symbol"),
            currency=given.get("currency"),
            overwrite="replace" in given,
            day_first=True if "day-first" in given else False if "month-first" in given else None,
            note=notes.append,
        )

    def added(done: list["Imported"]) -> None:
        summary = [f"Imported {each.count:,} {each.kind} as {each.symbol}." for each in done]
        page.app.tell("\n".join(summary[:5] + notes[:5]))
        watch([each.symbol for each in done])

    example = "A path, and if need be --symbol NAME, --currency USD, --day-first, --month-first or --replace"
    page.ask("Import prices or headlines from", add, example=example, done=added)
