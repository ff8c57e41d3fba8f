"""Daily bars from Nasdaq: up to ten years, adjusted for splits, with no list of those or of dividends."""

import math
from dataclasses import replace
from datetime import date, datetime, timedelta
from urllib.parse import urlencode

import msgspec

from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.quote import NASDAQ
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.market.sources.second_source import SecondSource, decode
from stocktui.errors import SourceError

_LONGEST = timedelta(days=3652)


class _Table(msgspec.Struct):
    rows: list[dict[str, str | None]] | None = None


class _History(msgspec.Struct, rename="camel"):
    trades_table: _Table | None = None


class _Answer(msgspec.Struct):
    data: _History | None  # An error comes as HTTP 200 with none.


class Nasdaq(SecondSource):
    """The second source of daily bars."""

    name = NASDAQ

    def bars(self, symbol: str, since: date | None, kind: str | None) -> Bars:
        """The bars from a day on, or all of them, not yet cleaned. Its quote's `kind` can save a request."""
        today = self._context.now().date()
        # The request must say which of the two it is.
        for asset_class in {"EQUITY": ["stocks"], "ETF": ["etf"]}.get(kind or "", ["stocks", "etf"]):
            query = {
                "assetclass": asset_class,
                "fromdate": since or today - _LONGEST,
                "todate": today,
                "limit": 9999,
            }
            address = (
                f"https://api.nasdaq.com/api/quote/{symbol.replace('-', '.')}/historical?{urlencode(query)}"
            )
            if bars := self.service.get(address, lambda body: _read(symbol, body)):
                return replace(bars, source=self.name)
        raise NotListed(f"{self.name} has no prices for it")


def _read(symbol: str, body: bytes) -> Bars:
    history = decode(body, _Answer).data
    rows = (history and history.trades_table and history.trades_table.rows) or []
    try:
        days = [datetime.strptime(row["date"] or "", "%m/%d/%Y") for row in rows]
    except (KeyError, ValueError) as error:
        raise SourceError("the answer was not market data") from error
    return Bars.of(
        symbol, "1d", days, **{name: [_number(row.get(name)) for row in rows] for name in (*PRICES, "volume")}
    )


def _number(text: str | None) -> float:
    """A figure such as `$1,234.50`. A missing one is written `N/A` or `--`."""
    try:
        return float((text or "").replace("$", "").replace(",", ""))
    except ValueError:
        return math.nan
