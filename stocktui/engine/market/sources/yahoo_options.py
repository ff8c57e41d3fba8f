"""An answer of Yahoo's option route, as a Chain."""

import re
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from stocktui.engine.market.options import Chain, Contract
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.market.sources.yahoo_quote import read_quote
from stocktui.engine.runtime import limits
from stocktui.errors import SourceError

# After a merger or an odd split, older contracts deliver something else, and their root gains a digit.
_ADJUSTED = re.compile(r"[A-Z]+\d{7}[CP]\d{8}")


class FetchedChain(NamedTuple):
    """A source's answer to a request for options."""

    expiries: list[date]  # All that still trade, nearest first.
    chain: Chain | None  # Of one of them.


def read_options(symbol: str, answer: dict[str, Any], now: datetime) -> FetchedChain:
    """The expiries and the chain in an answer. One without bids keeps only its strikes: the rest is false."""
    result: dict[str, Any] = next(iter(answer["optionChain"]["result"] or ()), {})
    if not result.get("expirationDates"):
        raise NotListed("Yahoo lists no options on it")
    if (quote := read_quote({**result.get("quote", {}), "symbol": symbol}, now)) is None or quote.price < 0:
        raise SourceError("the chain came without the price of its underlying")
    listed = sorted(set(map(_day, result["expirationDates"])))
    expiries = [day for day in listed if day > quote.day or (day == quote.day and quote.state == "open")]
    if not expiries:
        raise NotListed("all the options that Yahoo lists on it have expired")
    options = next(iter(result.get("options") or ()), None)
    if not options or (expiry := _day(options["expirationDate"])) not in expiries:
        return FetchedChain(expiries, None)
    calls, puts = (_contracts(options.get(side) or []) for side in ("calls", "puts"))
    chain = Chain(expiry, quote.regular_trade, quote.day, now, calls, puts)
    if not chain.has_bids:
        calls, puts = (tuple(Contract(each.strike) for each in side) for side in (calls, puts))
    return FetchedChain(expiries, replace(chain, calls=calls, puts=puts))


def _day(seconds: float) -> date:
    """An expiry's date. It is stamped at midnight in UTC, which in New York is the day before."""
    return datetime.fromtimestamp(seconds, UTC).date()


def _contracts(rows: list[dict[str, Any]]) -> tuple[Contract, ...]:
    """A contract for each strike. Of two, as an index can have, it is the more widely held quoted one."""
    standard = (row for row in rows if not _ADJUSTED.fullmatch(str(row.get("contractSymbol"))))
    found = sorted(
        filter(None, map(_contract, standard)),
        key=lambda each: (each.strike, each.mid is not None, each.open_interest or 0),
    )
    return tuple({each.strike: each for each in found}.values())


def _contract(row: dict[str, Any]) -> Contract | None:
    def number(field: str) -> float | None:
        value = row.get(field)
        return float(value) if isinstance(value, int | float) and 0 <= value < limits.AMOUNT else None

    strike, bid, ask, held = map(number, ("strike", "bid", "ask", "openInterest"))
    if (bid or 0) > (ask or 0):
        bid = ask = None
    return Contract(strike, bid or None, ask or None, None if held is None else int(held)) if strike else None
