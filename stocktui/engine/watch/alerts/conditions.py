"""Whether an alert's condition holds now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.news.headline import Headline
from stocktui.engine.watch.alerts.alert import PRICE_KINDS, Alert


@dataclass(frozen=True)
class AlertState:
    """An alert fires when its `crossing` changes to a new one. With none, it is armed again."""

    crossing: str | None = None
    message: str = ""


def on_quote(alert: Alert, snapshot: SymbolSnapshot, now: datetime) -> AlertState | None:
    """The alert's state now. None where the data is stale or missing, and so tells nothing either way."""
    quote = snapshot.quote
    if quote is None or (quote.stale and not quote.stands_in):
        return None
    if alert.kind == "earnings":
        if (report := quote.next_report(now)) is None:
            return AlertState(alert.crossing)
        day, estimated = report
        soon = (day - quote.local(now).date()).days <= alert.level
        return (
            AlertState(f"{day:%Y-%m}", f"reports on {day}{' (estimated)' if estimated else ''}")
            if soon
            else AlertState()
        )
    if not snapshot.split_consistent:
        return None
    if alert.kind in PRICE_KINDS:
        # One that was set after hours must not fire on the close, which was already out of date.
        latest = snapshot.trade
        price = latest.price if latest and alert.created > quote.time else quote.price
        crossed = price >= alert.level if alert.kind == "above" else price <= alert.level
        return (
            AlertState("crossed", f"is at {price:,.10g}, {alert.kind} {alert.level:,.10g}")
            if crossed
            else AlertState()
        )
    change, expected = quote.change_pct if alert.kind == "move" else snapshot.move, snapshot.expected_range
    if change is None:
        return None
    move = f"{quote.day} {'up' if change > 0 else 'down'}"
    if alert.kind == "move":
        return (
            AlertState(move, f"has moved {change:+.2f}% on the day")
            if abs(change) >= alert.level
            else AlertState()
        )
    if expected is None:
        return None
    message = f"has moved {change:+.2f}%, outside its range of {expected[0]:+.1f}% to {expected[1]:+.1f}%"
    return AlertState(move, message) if snapshot.outside_range else AlertState()


def on_news(alert: Alert, headlines: Sequence[Headline], now: datetime) -> AlertState | None:
    """A new state only for a story that broke after the alert was set, and within the last day."""
    since, told = max(alert.created.replace(microsecond=0), now - timedelta(days=1)), int(alert.crossing or 0)
    strong = [
        each
        for each in headlines
        if each.id > told and each.published >= since and abs(each.score or 0) >= alert.level
    ]
    if not strong:
        return None
    strongest = max(strong, key=lambda each: abs(each.score or 0))
    return AlertState(str(max(each.id for each in strong)), f"has {strongest.label} news: {strongest.title}")
