"""Options: the move that each straddle prices beside the model's, and each strike's chance."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.histories import histories
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.forecast.option_odds import MoveToExpiry, OptionOdds, StrikeChance
from stocktui.engine.market.option_chains import FRESH
from stocktui.engine.market.options import Chain, Contract, OptionType
from stocktui.engine.market.quote import Trade
from stocktui.engine.refresh.catch_up import is_long
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError, UsageError

OptionsTable = Literal["expiries", "chain"]
_LONGEST = timedelta(days=3_653)
_BLANK = "Yahoo's chain has no bids, as is usual before the open"


class ExpiryRow(msgspec.Struct, frozen=True):
    """The straddle at the money of one expiry. Both moves are mean sizes, in per cent of `price`."""

    symbol: str
    expiry: date
    strike: float | None
    straddle: float | None
    implied_move: float | None
    model_move: float | None
    earnings: bool | None
    horizon: int | None  # Closes until the expiry, within the model's reach.
    price: float | None  # The underlying's when the straddle was priced, which both moves start from.
    price_time: datetime | None
    stale: bool  # The straddle is not one that Yahoo has just sent, or was typed at a much older price.
    typed: bool = False


class ContractRow(msgspec.Struct, frozen=True):
    """One call or put. Past the model's outer quantiles only a bound of `p_in_the_money` is known."""

    symbol: str
    expiry: date
    type: OptionType
    strike: float
    bid: float | None
    ask: float | None
    open_interest: int | None
    implied_volatility: float | None  # Per cent a year.
    p_in_the_money: float | None
    p_in_the_money_under: float | None
    p_in_the_money_over: float | None
    price: float  # The underlying's when the bid and the ask were.
    price_time: datetime
    stale: bool


class StoredOptions(NamedTuple):
    """What the store has of a symbol's options."""

    expiries: Rows[ExpiryRow]
    chosen: date | None
    chain: Rows[ContractRow]  # Of the chosen expiry.
    problem: str | None  # Why there is nothing, or nothing newer. None while it is being asked for.


class OptionsApi(Api):
    @read_only
    def options(
        self,
        *symbols: str,
        list: str | None = None,
        view: OptionsTable = "expiries",
        expiry: Day | None = None,
        premium: float | None = None,
    ) -> Rows[ExpiryRow | ContractRow]:
        """The move that options price until each expiry, beside the model's.

        Parameters
        ----------
        view
            A straddle for each expiry, or one's chain with each strike's chance of ending in the money.
        expiry
            Only this one, as 2024-01-19. By default all, or for the chain the nearest.
        premium
            The price a share of a straddle at the money, in place of a chain. It needs an expiry.
        """
        session, messages = self._session, self._session.messages()
        arguments.check_choice(view, OptionsTable, "view")
        day, wanted = arguments.day(expiry, "expiry"), arguments.symbols(session, symbols, list, messages)
        if premium is not None:
            arguments.price(premium, "premium")
            if day is None or view == "chain" or len(wanted) > 1:
                raise UsageError(
                    "`premium` is that of one symbol's straddle: it needs `expiry`, and has no chain"
                )
        # A chain is worth showing without a forecast, so what keeps one from being made is only a note.
        unforecast = Messages(messages.note)
        for _ in histories(session, [*wanted], None, "1d", None, None, unforecast):
            pass
        reasons, service = dict(unforecast.failures), session.engine.option_chains
        every, urgent = view == "expiries" and day is None, not is_long(wanted)
        if every and not urgent:  # Or the first symbols' far expiries would spend the budget.
            for symbol in wanted:
                service.refresh(symbol, every=False, urgent=False)

        def rows_of(symbol: str) -> "tuple[ExpiryRow, ...] | tuple[ContractRow, ...]":
            if premium is not None and day is not None:
                if symbol in reasons:
                    raise StocktuiError(reasons[symbol])
                return (_typed_row(session, symbol, premium, day),)
            service.refresh(symbol, day, every, urgent)
            chains = _chains(session, symbol, day, view, reasons.get(symbol), messages)
            if (odds := _odds(session, symbol)) is None:
                messages.note(
                    f"{symbol}: it has no forecast ({reasons.get(symbol, 'too few bars are stored')})"
                )
            if view == "expiries":
                return tuple(_expiry_row(session, symbol, *each, odds) for each in chains.items())
            return _contract_rows(session, symbol, next(iter(chains.values())), odds)

        found = messages.gather(wanted, rows_of)
        arguments.check_size(session, len(found))
        return Rows(ContractRow if view == "chain" else ExpiryRow, found, messages)


def stored_options(
    session: Session, symbol: str, chosen: date | None, typed: Mapping[date, ExpiryRow]
) -> StoredOptions:
    """A symbol's options from the store alone. A `typed` row takes the place of its expiry's."""
    service = session.engine.option_chains
    chains, odds = service.stored(symbol), _odds(session, symbol)
    rows = {expiry: _expiry_row(session, symbol, expiry, chain, odds) for expiry, chain in chains.items()}
    for expiry, row in typed.items():
        if service.expires(symbol, expiry) > session.now() and (current := _typed_row_now(row, odds)):
            rows[expiry] = current
    chosen = chosen if chosen in rows else min(rows, default=None)
    chain = chains.get(chosen) if chosen else None
    blank = _BLANK if chain and service.was_blank(symbol, chain) else None
    return StoredOptions(
        Rows(ExpiryRow, [rows[expiry] for expiry in sorted(rows)]),
        chosen,
        Rows(ContractRow, _contract_rows(session, symbol, chain, odds)),
        service.problem(symbol) or blank or (None if chain else _unfetched(session)),
    )


def typed_premium(session: Session, symbol: str, expiry: date, text: str) -> tuple[date, ExpiryRow | None]:
    """The row of a premium that a user typed, for `expiry` or a day that they gave too. None for no text."""
    days = [word for word in text.split() if word.count("-") == 2]
    figures = [word for word in text.split() if word not in days]
    if len(days) > 1 or len(figures) > 1 or "%" in text:
        raise StocktuiError("give a price, like 9.90, or a price and an expiry, like 9.90 2024-01-19")
    try:
        expiry = arguments.day(next(iter(days), None), "expiry") or expiry
        premium = arguments.price(parse_number(figures[0]), "premium") if figures else None
        return expiry, _typed_row(session, symbol, premium, expiry) if premium else None
    except UsageError as error:
        raise StocktuiError(str(error).replace("`", "")) from None


def _chains(
    session: Session,
    symbol: str,
    only: date | None,
    view: OptionsTable,
    no_bars: str | None,
    messages: Messages,
) -> dict[date, Chain | None]:
    """The chains that a request is for, once they have been asked for. `no_bars` is why bars failed too."""
    service = session.engine.option_chains
    chains, problem = service.stored(symbol), service.problem(symbol)
    if only and chains and only not in chains:
        nearest = sorted(sorted(chains, key=lambda expiry: abs(expiry - only))[:3])
        raise StocktuiError(
            f"no option expires on {only}; the nearest days are {', '.join(map(str, nearest))}"
        )
    if chains and (only or view == "chain"):
        chains = {(one := only or min(chains)): chains[one]}
    if not any(chains.values()):
        reason = problem or _unfetched(session) or "Yahoo sent no chain"
        remedy = ". To compare a straddle without a chain, give `premium` and `expiry`"
        raise StocktuiError(f"{reason}; {no_bars}" if no_bars else reason + remedy)
    if problem:
        messages.note(f"{symbol}: {problem}; using what is stored")
    if blank := [chain for chain in chains.values() if chain and service.was_blank(symbol, chain)]:
        kept = [chain.trade.time for chain in blank if chain.has_bids]
        instead = (
            f"using the last that had, of {min(kept):%Y-%m-%d %H:%M} UTC" if kept else "it gives no figures"
        )
        messages.note(f"{symbol}: {_BLANK}; {instead}")
    return chains


def _unfetched(session: Session) -> str | None:
    return {"demo": "the sample has no option chains", "offline": "no option chain is stored"}.get(
        session.mode
    )


def _odds(session: Session, symbol: str) -> OptionOdds | None:
    service = session.engine.forecasts
    with suppress(StocktuiError):
        at_close = service.at_close(symbol)
        return OptionOdds(service, service.history(symbol), at_close, service.live(at_close))
    return None


def _expiry_row(
    session: Session, symbol: str, expiry: date, chain: Chain | None, odds: OptionOdds | None
) -> ExpiryRow:
    pair, straddle = (chain.at_the_money, chain.straddle) if chain else (None, None)
    price, time = (odds.now.price, odds.now.price_time) if odds else (None, None)
    if chain and straddle:
        price, time = chain.trade.price, chain.trade.time
    expected = odds.move(expiry, chain if straddle else None) if odds else MoveToExpiry()
    return ExpiryRow(
        symbol,
        expiry,
        pair[0].strike if pair else None,
        _rounded(straddle),
        _rounded(100 * straddle / price if straddle and price else None),
        _rounded(expected.move),
        expected.earnings,
        expected.horizon,
        price,
        time,
        not session.engine.option_chains.is_fresh(symbol, chain),
    )


def _typed_row(session: Session, symbol: str, premium: float, expiry: date) -> ExpiryRow:
    now = session.now()
    if expiry > now.date() + _LONGEST:
        raise UsageError("`expiry` is over ten years away")
    if session.engine.option_chains.expires(symbol, expiry) <= now:
        raise UsageError(f"`expiry` {expiry} has passed")
    price = session.engine.forecasts.latest(symbol).price
    if premium >= price:
        raise UsageError(
            f"`premium` is over the price of {price:g}: give it for one share, not for a contract"
        )
    row = _expiry_row(session, symbol, expiry, None, _odds(session, symbol))
    implied = _rounded(100 * premium / price)
    return msgspec.structs.replace(
        row, straddle=float(premium), implied_move=implied, stale=False, typed=True
    )


def _typed_row_now(row: ExpiryRow, odds: OptionOdds | None) -> ExpiryRow | None:
    """A row that was typed earlier, by the model in use now. None after a split."""
    if not (odds and row.price and row.price_time):
        return row
    if not odds.is_in_todays_shares(row.price):
        return None
    move = odds.move_from(Trade(row.price, row.price_time), row.expiry).move
    stale = odds.now.price_time - row.price_time > FRESH
    return msgspec.structs.replace(row, model_move=_rounded(move), stale=stale)


def _contract_rows(
    session: Session, symbol: str, chain: Chain | None, odds: OptionOdds | None
) -> tuple[ContractRow, ...]:
    """A row for each contract: lowest strike first, with its call before its put."""
    if chain is None:
        return ()
    service, rows = session.engine.option_chains, []
    expires, stale = service.expires(symbol, chain.expiry), not service.is_fresh(symbol, chain)
    sides: dict[OptionType, tuple[Contract, ...]] = {"call": chain.calls, "put": chain.puts}
    for side, contracts in sides.items():
        for each, volatility in zip(contracts, chain.implied_volatilities(side, expires), strict=True):
            chance = odds.in_the_money(chain, side, each.strike) if odds else StrikeChance()
            quoted = (each.bid, each.ask, each.open_interest, volatility and round(100 * volatility, 2))
            about = (chain.trade.price, chain.trade.time, stale)
            rows.append(ContractRow(symbol, chain.expiry, side, each.strike, *quoted, *chance, *about))
    return tuple(sorted(rows, key=lambda row: row.strike))


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
