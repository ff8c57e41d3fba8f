"""The questions that lead to a list, an alert or an import."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from stocktui.api import signatures
from stocktui.api.alerts import AlertRow, AlertsApi
from stocktui.api.lists import ListRow, ListsApi, count_alerts, lists_to_open
from stocktui.api.rows import Rows
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.analysis.columns import condition_of
from stocktui.engine.analysis.vocabulary import TERMS
from stocktui.engine.watch.alerts.alert import EXAMPLES, AlertKind, is_condition
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import Cancelled, StocktuiError
from stocktui.tui.screens.page import Page

if TYPE_CHECKING:
    from stocktui.api.imports import Imported

R = TypeVar("R")
T = TypeVar("T", bound=Rows[Any])
_CONDITION = re.compile(rf"(?:{'|'.join(get_args(AlertKind))}|trail)(?:\s|[<>]|$)|[<>]", re.IGNORECASE)
_FIGURE = re.compile(r"[$@+-]?[\d.,]+[%p]?")


def lists(page: Page) -> None:
    state = page.state

    def show(rows: Rows[ListRow]) -> None:
        state.open_list(rows[0].name)

    def delete(api: ListsApi, name: str) -> None:
        state.removals = [each for each in state.removals if each.list_name != name]
        state.edit(partial(api.lists_delete, name))

    def chosen(choice: str) -> None:
        action, _, target = choice.partition(":")
        if action == "open":
            state.open_list(target)
            return
        state.leave_sample()
        api, name = ListsApi(page.session), state.watchlist.name
        if action == "new":
            page.ask("Name the new list", api.lists_create, done=show)
        elif action == "rename":
            page.ask(f"Rename {name} to", partial(api.lists_rename, name), name, done=show)
        else:
            size = numbers.count(len(state.watchlist.symbols), "symbol")
            alerts = count_alerts(page.session, state.watchlist)
            lost = [*([] if state.source else [size]), *([numbers.count(alerts, "alert")] if alerts else [])]
            question = f"Delete {name}, with its {' and '.join(lost)}?" if lost else f"Delete {name}?"
            page.confirm(question, partial(delete, api, name))

    own, shipped = lists_to_open(page.session)
    options: dict[str, Cell] = {
        f"open:{each.name}": [
            (each.name, "text" if each in own else "muted"),
            (f"  {_described(each)}", "muted"),
        ]
        for each in (*own, *shipped)
    }
    edited = "your own list" if state.unreachable else state.watchlist.name
    options |= {"new": "New list…", "rename": f"Rename {edited}…", "delete": f"Delete {edited}…"}
    page.choose("Lists", options, chosen, at=f"open:{state.watchlist.name}")


def _described(watchlist: Watchlist) -> str:
    dated = f", as of {watchlist.dated}" if watchlist.dated else ""
    return watchlist.filter or f"{len(watchlist.symbols):,}{dated}"


def save_filter(page: Page) -> None:
    state = page.state
    if not (condition := condition_of(state.filter)):
        state.tell("There is no condition to save. Press / and type one, such as rsi(14) < 30.")
        return
    state.leave_sample()
    create = partial(ListsApi(page.session).lists_create, list=state.watchlist.name, filter=condition)
    example = f"It will always hold those of {state.watchlist.name} that pass {condition}"
    page.ask("Name the new list", create, example=example, done=lambda rows: state.open_list(rows[0].name))


def alert(page: Page, selected: str | None) -> None:
    state = page.state
    state.leave_sample()

    def add(text: str, cancelled: Callable[[], bool]) -> AlertRow:
        api, (symbol, condition) = AlertsApi(page.session), _symbol_and_condition(text)
        if symbol.lower() == "list":
            return api.alerts_add(condition, list=state.watchlist.name, cancelled=cancelled)[0]
        if symbol.lower() == "holdings":
            return api.alerts_add(condition, holdings=True, cancelled=cancelled)[0]
        if not (symbol := symbol or selected or ""):
            raise StocktuiError("start with a symbol, as in AAPL above 250")
        return api.alerts_add(symbol, condition, cancelled=cancelled)[0]

    def added(new: AlertRow) -> None:
        state.tell(f"Alert set for {new.subject}: {new.condition}.")
        state.refresher.force()
        page.reload("all")

    example = f"{'If need be, another' if selected else 'A'} symbol, 'list' or 'holdings'; then: {EXAMPLES}"
    ask_to_save(page, f"Alert on {selected or ''}".strip(), add, example, added, completes=True)


def _symbol_and_condition(text: str) -> tuple[str, str]:
    """The symbol is empty if the text starts with its condition. MOVE is a symbol only before another."""
    first, rest = re.split(r"\s+|(?<=.)(?=[<>])|$", text, maxsplit=1)
    if is_condition(text):
        # LOW > 200 is a price for Lowe's, and low > 200 a condition on the day's low.
        continues = re.match(r"[<>=!+*/]|- |(and|or) ", rest, re.IGNORECASE)
        named = re.fullmatch(r"[\w^$.=&-]+", first) and first.lower() != "not" and rest
        level = not is_condition(rest) and (first.isupper() or first.lower() not in TERMS)
        return (first, rest) if named and (not continues or (level and rest[0] in "<>")) else ("", text)
    is_level = _CONDITION.match(first) or _FIGURE.fullmatch(first)
    return ("", text) if not rest or (is_level and not _CONDITION.match(rest)) else (first, rest)


def import_file(page: Page, watch: Callable[[Sequence[str]], Any]) -> None:
    from stocktui.api.imports import ImportsApi

    page.state.leave_sample()

    def added(rows: "Rows[Imported]") -> None:
        summary = [f"Imported {each.count:,} {each.kind} as {each.symbol}." for each in rows]
        page.state.tell("\n".join(summary[:5] + rows.notes[:5]))
        watch([each.symbol for each in rows])

    example = "A path, and if need be --symbol NAME, --currency USD, --day-first, --month-first or --replace"
    ask_for_file(
        page, "Import prices or headlines from", ImportsApi(page.session).import_files, example, added
    )


def ask_for_file(
    page: Page, question: str, use_case: Callable[..., T], example: str, done: Callable[[T], Any]
) -> None:
    """Asks for a path and its command's flags, and imports it with the use case. Esc cancels that."""
    ask_to_save(page, question, partial(with_file, use_case), example, done)


def ask_to_save(
    page: Page,
    question: str,
    save: Callable[[str, Callable[[], bool]], R],
    example: str,
    done: Callable[[R], Any],
    completes: bool = False,
) -> None:
    """Asks for a line to `save`, which can take a while and is told if Esc has been pressed meanwhile."""
    stop = threading.Event()

    def act(line: str) -> R:
        try:
            return save(line, stop.is_set)
        except Cancelled:
            raise StocktuiError("Cancelled. Nothing was saved.") from None

    (page.ask_expression if completes else page.ask)(
        question, act, example=example, done=done, cancel=stop.set
    )


def with_file(use_case: Callable[..., T], line: str, cancelled: Callable[[], bool]) -> T:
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
        rows = use_case(path.strip().strip("'\""), **options, cancelled=cancelled)
        if rows.failures:
            raise StocktuiError(rows.failures[0].message)
    except StocktuiError as error:
        raise StocktuiError(signatures.with_flags(str(error), use_case)) from None
    return rows
