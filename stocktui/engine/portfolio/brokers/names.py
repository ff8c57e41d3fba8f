"""The symbol that each row of a table is about."""

import re

from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.brokers.cells import BrokerRow
from stocktui.errors import StocktuiError

_OLD_EXPORT = ["symbol", "quantity", "cost", "date", "currency"]
_COINS = {"ADA", "BCH", "BTC", "DOGE", "DOT", "ETH", "LINK", "LTC", "SOL", "XRP"}  # Most are shares too.
_OPTIONS = re.compile(r"(?i)\b(?:opt|optn|options?|call|put|[cp])\b")
_OTHER_CONTRACTS = re.compile(r"(?i)\b(?:fut|fop|futures?|cfd|fo|forex|fx)\b")


def name_of(row: BrokerRow, priced_in: str | None, may_be_paid_in: bool = False) -> str:
    """The ledger's name for a row's security, or "" if it has none.

    `may_be_paid_in` says that `priced_in` may be only the currency that a US listing was paid in.
    """
    table, ticker, isin, asset = row.table, row.text("symbol"), row.text("isin").upper(), row.text("asset")
    if not (ticker or isin):
        return ""
    if option := _option(row, ticker):
        return option
    if _OPTIONS.search(asset) or row.text("strike").strip("0."):
        raise row.error("symbol", "is an option, but not spelled as one, such as AAPL250117C00150000")
    if _OTHER_CONTRACTS.search(asset) and not ticker.endswith("=F"):
        raise row.error("asset", "is not read: the size of such a contract is not known")
    if isin and not listings.ISIN.fullmatch(isin):
        ticker, isin = ticker or isin, ""
    exchange, is_own = row.text("exchange"), table.is_plain or table.keys == _OLD_EXPORT
    if "crypto" in asset.lower() and "-" not in ticker:
        ticker = f"{ticker}-{priced_in or 'USD'}"
    elif ticker.upper() in _COINS and not (is_own or table.raw.name or exchange or isin or asset):
        exchange = listings.UNKNOWN
    if table.keys == _OLD_EXPORT:
        priced_in = None
    elif may_be_paid_in and priced_in and not (exchange or isin):
        exchange = listings.OR_US
    try:
        return listings.listing(ticker, exchange, priced_in, isin)
    except StocktuiError:
        raise row.error("symbol" if row.text("symbol") else "isin", "is not a symbol") from None


def _option(row: BrokerRow, ticker: str) -> str | None:
    """Robinhood gives an option its share's symbol, and spells it out in the description."""
    if len(ticker) > 9:
        return listings.option_symbol(ticker)
    description = row.text("description")
    described = (
        listings.option_symbol(description) if re.search(r"(?i)\b(call|put|c|p)\b", description) else None
    )
    return described if described and described[:-15] == re.sub(r"\W", "", ticker.upper()) else None
