from datetime import datetime

from stocktui.cli.common import Common, Row, running
from stocktui.display import numbers
from stocktui.display.look import Look, direction
from stocktui.display.tables import Column, Table
from stocktui.engine.market import symbols as symbol_rules
from stocktui.engine.market.quote import Quote
from stocktui.errors import SourceError

_COLUMNS = (
    "symbol",
    "price",
    "change_pct",
    "currency",
    "time",
    "stale",
    "change",
    "extended",
    "state",
    "name",
)


def quote(*symbols: str, common: Common = Common()) -> None:
    """Latest prices, in one request.

    Parameters
    ----------
    symbols
        As Yahoo spells them: AAPL, BRK-B, VOD.L, ^GSPC, EURUSD=X.
    """
    with running(common) as run:
        wanted = list(dict.fromkeys(run.gather(symbols, lambda text: [symbol_rules.parse(text)])))
        missing = "Yahoo does not know it" if run.engine.context.live else "no quote is stored"
        try:
            run.engine.quotes.refresh(wanted)
        except SourceError as error:
            run.note(str(error))
            missing = "no quote is stored"
        known = run.engine.quotes.stored(wanted)
        for symbol in wanted:
            if symbol not in known:
                run.fail(symbol, missing + symbol_rules.hint(symbol))
        quotes = [known[symbol] for symbol in wanted if symbol in known]
        now = run.engine.context.now()
        run.print(map(_row, quotes), lambda: _table(quotes, now, run.look), _COLUMNS)


def _row(quote: Quote) -> Row:
    return {column: getattr(quote, column) for column in _COLUMNS}


def _staleness(quote: Quote, now: datetime) -> str:
    return f"stale, {numbers.age(quote.fetched, now)} old" if now > quote.fetched else "stale"


def _table(quotes: list[Quote], now: datetime, look: Look) -> Table:
    left = Column.left
    return Table(
        [
            left("Symbol"),
            "Last",
            left(""),
            "Day",
            "Pre/post",
            left("Time"),
            left(""),
            left("Name", elastic=True),
        ],
        [
            [
                quote.symbol,
                numbers.price(quote.price),
                quote.currency or "",
                (numbers.change(quote.change_pct), direction(quote.change)),
                numbers.price(quote.extended),
                f"{quote.local(quote.time):%Y-%m-%d %H:%M %Z}",
                (_staleness(quote, now), "warn") if quote.stale else quote.state,
                quote.name or "",
            ]
            for quote in quotes
        ],
        look,
    )
