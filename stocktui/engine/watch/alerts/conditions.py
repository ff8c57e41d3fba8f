"""Whether an alert's condition holds now."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market.quote import FILE, LONGEST_HOLIDAY, Quote
from stocktui.engine.news.headline import Headline
from stocktui.engine.watch.alerts.alert import PRICE_KINDS, Alert, AlertState


class AlertReading(NamedTuple):
    """An alert's state now on one symbol, what to say if it fires, and a trailing stop's price."""

    state: AlertState
    message: str = ""
    stop: float | None = None


def fresh_quote(snapshot: SymbolSnapshot) -> Quote | None:
    quote = snapshot.quote
    return quote if quote and (quote.stands_in or not quote.stale) else None


def is_traded(snapshot: SymbolSnapshot) -> bool:
    """Whether a symbol has live prices: it is listed, is not a file's, and has not stopped trading."""
    quote = snapshot.quote
    return not (
        snapshot.unknown or (quote and (quote.source == FILE or quote.fetched - quote.time > LONGEST_HOLIDAY))
    )


def _reading(crossing: str | None = None, message: str = "") -> AlertReading:
    return AlertReading(AlertState(crossing), message)


def on_quote(
    alert: Alert, snapshot: SymbolSnapshot, before: str | None, now: datetime
) -> AlertReading | None:
    """The reading of an alert on a price, a move or a report, whose last crossing was `before`.

    None where the data is stale or missing, and so tells nothing.
    """
    if (quote := fresh_quote(snapshot)) is None:
        return None
    if alert.kind == "earnings":
        if (report := quote.next_report(now)) is None:
            return _reading(before)
        day, estimated = report
        soon = (day - quote.local(now).date()).days <= alert.level
        return (
            _reading(f"{day:%Y-%m}", f"reports on {day}{' (estimated)' if estimated else ''}")
            if soon
            else _reading()
        )
    if not snapshot.split_consistent:
        return None
    if alert.kind in PRICE_KINDS:
        # One that was set after hours must not fire on the close, which was already out of date.
        latest = snapshot.trade
        price = latest.price if latest and alert.created > quote.time else quote.price
        crossed = price >= alert.level if alert.kind == "above" else price <= alert.level
        return (
            _reading("crossed", f"is at {price:,.10g}, {alert.kind} {alert.level:,.10g}")
            if crossed
            else _reading()
        )
    change, expected = quote.change_pct if alert.kind == "move" else snapshot.move, snapshot.expected_range
    if change is None:
        return None
    move = f"{quote.day} {'up' if change > 0 else 'down'}"
    if alert.kind == "move":
        return (
            _reading(move, f"has moved {change:+.2f}% on the day")
            if abs(change) >= alert.level
            else _reading()
        )
    if expected is None:
        return None
    message = f"has moved {change:+.2f}%, outside its range of {expected[0]:+.1f}% to {expected[1]:+.1f}%"
    return _reading(move, message) if snapshot.outside_range else _reading()


def on_news(
    alert: Alert, headlines: Sequence[Headline], before: str | None, now: datetime
) -> AlertReading | None:
    """The reading of a news alert. None without a strong story of the last day, since the alert was set."""
    since, told = max(alert.created.replace(microsecond=0), now - timedelta(days=1)), int(before or 0)
    strong = [
        each
        for each in headlines
        if each.id > told and each.published >= since and abs(each.score or 0) >= alert.level
    ]
    if not strong:
        return None
    strongest = max(strong, key=lambda each: abs(each.score or 0))
    return _reading(str(max(each.id for each in strong)), f"has {strongest.label} news: {strongest.title}")
