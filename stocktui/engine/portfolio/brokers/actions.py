"""What each row of a table says has happened. A side is never guessed."""

import re
from functools import cache

from stocktui.engine.portfolio.brokers.cells import BrokerRow, BrokerTable
from stocktui.engine.portfolio.brokers.layouts import Action

# Words in a column called Type that are of the security or the account, and not of what was done.
_KINDS = re.compile(
    r"(?i)|cash|margin|common( stock)?|stocks?|shares?|equit(y|ies)|eq|etfs?|(mutual )?funds?|bonds?|reit|adr"
    r"|fixed income|options?|crypto(currency)?|limit|market"
)
_HEADS_OF_TRADES = re.compile(r"(?i)trades?|orders?")
_FILLED = re.compile(r"(?i)filled|executed|completed?|settled|done|confirmed|success(ful)?")
_PARTLY_FILLED = re.compile(r"(?i)partial(ly)?([ _](fill|filled|executed))?")
_UNFILLED = re.compile(r"(?i)cancell?ed|rejected|failed|expired|pending|working|submitted")
_WITH_EFFECT: dict[tuple[Action, str], Action] = {
    ("sell", "open"): "short",
    ("sell", "short"): "short",
    ("buy", "close"): "cover",
    ("buy", "short"): "cover",
}
_EFFECTS = {"o": "open", "to open": "open", "c": "close", "to close": "close"}


class Actions:
    """Reads a table's columns of types. A table with none is of positions or lots."""

    def __init__(self, table: BrokerTable) -> None:
        self._table = table
        self._meaning = cache(table.layout.action)
        columns = table.columns
        kinds = [at for at in columns["type"] if all(map(_KINDS.fullmatch, table.cells(at)))]
        kinds = [at for at in kinds if table.keys[at] == "type" and not table.is_plain]
        columns["type"] = [at for at in columns["type"] if at not in kinds]
        columns["asset"] += kinds
        if table.layout.positions or self._are_positions():
            columns["effect"], columns["type"] = columns["effect"] or columns["type"][:1], []
        elif not columns["type"]:  # Under any heading, the words show a column of sides.
            columns["type"] = [at for at in table.unused() if self._has_sides(at)][:1]
        columns["effect"] = [at for at in columns["effect"] if at not in columns["type"][:1]]
        self._by_sign = not columns["type"] and self._has_signed_trades()
        self.is_history = bool(columns["type"] or table.layout.without_type or self._by_sign)

    def of(self, row: BrokerRow) -> Action:
        layout = self._table.layout
        if self._is_unfilled(row):
            return "ignore"
        if self._by_sign:
            return "sell" if (row.number("quantity") or 0) < 0 else "buy"
        words = [word for at in self._table.columns["type"] if (word := row.cells[at])]
        word = next(
            (word for word in words if not _HEADS_OF_TRADES.fullmatch(word)), words[0] if words else ""
        )
        if not word and layout.without_type:
            quantity = row.number("quantity")
            return "ignore" if not quantity else "short" if quantity < 0 else layout.without_type
        if (action := self._meaning(word)) is None:
            remedy = (
                ": it is no purchase, sale, dividend or the like. Add the word to a layout in the settings"
            )
            raise row.error("type", f"is not known{remedy}" if word else "is missing", word)
        if action in ("buy", "sell") and self._is_of_currency(row):
            return layout.without_symbol or "conversion"
        effect = row.text("effect").lower()
        return _WITH_EFFECT.get((action, _EFFECTS.get(effect, effect)), action)

    def _are_positions(self) -> bool:
        """Whether the rows have no date, and say only whether each is long or short."""
        found = self._table.columns["type"]
        words = {cell.lower() for cell in self._table.cells(found[0])} if found else set()
        return bool(words) and words <= {"long", "short"} and not self._table.has("date")

    def _has_signed_trades(self) -> bool:
        """Whether the rows have a day and a price, and sales show by their negative quantities."""
        table = self._table
        is_priced = (
            table.has("price")
            and not table.has("total_cost")
            and table.key("cost") in ("", table.key("price"))
        )
        is_current = any(
            table.key(role).startswith(("last", "current", "market")) for role in ("price", "value")
        )
        if table.raw.name or is_current or not (is_priced and table.has("date")):
            return False
        return any((row.number("quantity") or 0) < 0 for row in table.rows)

    def _has_sides(self, at: int) -> bool:
        words = set(self._table.cells(at))
        sides = (
            {word for word in words if self._meaning(word) in ("buy", "sell", "short")}
            if len(words) < 50
            else ()
        )
        return any(len(word) > 1 for word in sides) or (bool(sides) and sides == words - {""})

    def _is_unfilled(self, row: BrokerRow) -> bool:
        if not (status := row.text("status")) or _FILLED.fullmatch(status):
            return False
        has_fills = self._table.key("quantity").startswith(("fill", "exec"))
        if _PARTLY_FILLED.fullmatch(status):
            if not has_fills:
                raise row.error(
                    "status", "leaves the quantity in doubt: call the one that was filled 'Filled'"
                )
        elif not _UNFILLED.fullmatch(status):
            raise row.error("status", "says neither that it was filled nor that it was not")
        return not (has_fills and row.number("quantity"))

    def _is_of_currency(self, row: BrokerRow) -> bool:
        if not self._table.has("symbol", "isin"):
            return False
        symbol = row.text("symbol") or row.text("isin")
        return (
            bool(self._table.layout.without_symbol)
            and re.fullmatch(r"|[A-Z]{3}\.[A-Z]{3}", symbol) is not None
        )
