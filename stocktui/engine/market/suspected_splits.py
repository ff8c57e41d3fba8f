"""Splits that show in the quote before the source has adjusted its history or listed them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from stocktui.engine.market.bars import Bars
from stocktui.engine.market.continuity import split_between
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.split_events import SplitEvent
from stocktui.engine.market.splits import apply_splits
from stocktui.engine.runtime.context import no_note

_PATIENCE = timedelta(days=14)  # After this the source is not going to say, and the quote is believed.


def with_suspects(
    bars: Bars, known: Sequence[SplitEvent], quote: Quote | None, now: datetime
) -> tuple[Bars, list[SplitEvent]]:
    """The daily bars and the splits that they give reason to suspect.

    A suspect stands for as long as its step shows in the bars. One that has stood for two weeks counts, and
    the bars are adjusted for it.
    """
    suspects = {event.day: event for event in known if event.state == "suspected"}
    before = bars.between(end=quote.day - timedelta(1)) if quote else None
    if quote and before and (ratio := split_between(float(before.close[-1]), quote.previous_close)):
        suspects.setdefault(quote.day, SplitEvent(quote.day, ratio, "suspected", False, now))
    standing = []
    for event in suspects.values():
        adjusted = apply_splits(bars, [(event.day, event.ratio)], no_note)
        if adjusted.close[0] == bars.close[0]:
            continue
        if now - event.noticed > _PATIENCE:
            bars, event = adjusted, event._replace(state="observed")
        standing.append(event)
    return bars, standing
