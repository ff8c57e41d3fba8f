"""Quotes from Cboe, about 15 minutes late."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

import msgspec

from stocktui.engine.market.quote import CBOE, Quote, zone
from stocktui.engine.market.sources.second_source import SecondSource, decode

_ZONE = "America/New_York"
_DELAY = 15  # Minutes.
_CLOSE = time(16)


class _Trade(msgspec.Struct):
    current_price: float | None = None
    prev_day_close: float | None = None
    low: float | None = None
    high: float | None = None
    close: float | None = None
    volume: float | None = None
    last_trade_time: datetime | None = None  # New York's, with no zone.


class _Answer(msgspec.Struct):
    data: _Trade


class Cboe(SecondSource):
    """The second source of quotes."""

    name = CBOE

    def quotes(self, symbols: Sequence[str]) -> dict[str, Quote | None]:
        """The quote of the first symbol, since a request takes only one."""
        symbol = symbols[0]
        address = f"https://cdn-api.cboe.com/api/global/delayed_quotes/quotes/{symbol.replace('-', '.')}.json"
        # Its file server refuses a name that it does not have.
        answer = self.service.get(address, lambda body: decode(body, _Answer), absent=(403, 404))
        return {symbol: self._quote(symbol, answer.data) if answer else None}

    def _quote(self, symbol: str, trade: _Trade) -> Quote | None:
        if not trade.current_price or trade.current_price < 0 or trade.last_trade_time is None:
            return None
        now, traded = self._context.now(), trade.last_trade_time.replace(tzinfo=zone(_ZONE))
        shown = (now - timedelta(minutes=_DELAY)).astimezone(traded.tzinfo)
        trading = shown.date() == traded.date() and shown.time() < _CLOSE
        return Quote(
            symbol,
            # After the bell `current_price` can be a late trade, and alerts go by the regular session.
            trade.close if trade.close and traded.time() > _CLOSE else trade.current_price,
            traded.astimezone(UTC),
            now,
            self.name,
            previous_close=trade.prev_day_close or None,
            currency="USD",
            timezone=_ZONE,
            state="open" if trading else "closed",
            delay=_DELAY,
            low=trade.low or None,
            high=trade.high or None,
            volume=trade.volume or None,
        )
