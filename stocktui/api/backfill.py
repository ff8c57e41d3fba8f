"""Filling the archive with past headlines."""

from collections.abc import Sequence

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Session
from stocktui.engine.news.progress import OnProgress, no_progress
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import StocktuiError, UsageError

TERMS = "Google's terms allow its feed only for personal, non-commercial use in a feed reader."


class BackfillRow(msgspec.Struct, frozen=True):
    """What a backfill did for a symbol. `days_left` is over 0 if it was cancelled, or Google failed."""

    symbol: str
    added: int
    days_left: int

    def __str__(self) -> str:
        added = f"{self.symbol}: {self.added:,} past headline{'' if self.added == 1 else 's'} added"
        return f"{added}; backfill again for the {self.days_left:,} days left" if self.days_left else added


def backfill_days(session: Session, period: str) -> int:
    """The days in a period such as "2y". Raises if there can be no backfill in this session."""
    from stocktui.engine.news.backfill import days_in

    days = days_in(str(period))
    if not session.live:
        raise UsageError("past headlines cannot be fetched offline or in the sample")
    if not session.settings.news.google:
        raise UsageError("past headlines come from Google News, which news.google in the settings turns off")
    return days


def backfill_news(
    session: Session,
    symbols: Sequence[str],
    period: str,
    progress: OnProgress = no_progress,
    cancelled: Stop = never,
    messages: Messages | None = None,
) -> Rows[BackfillRow]:
    """Fetches the period's headlines that no earlier run has. A front end shows `TERMS` first.

    After a cancel it returns what it has done. The headlines are scored when they are first wanted.
    """
    engine, messages = session.engine, messages or session.messages()
    with arguments.naming("backfill"):
        days = backfill_days(session, period)
    # A quote has the company's name, which is what Google is asked for.
    known = engine.quotes.stored(symbols)
    catch_up(engine, [symbol for symbol in symbols if symbol not in known], messages.note, bars=False)

    def fill(symbol: str) -> list[BackfillRow]:
        if engine.quotes.unknown(symbol):
            raise StocktuiError(engine.quotes.why_missing(symbol))
        added, days_left, problem = engine.backfill.fill(symbol, days, progress, cancelled)
        if problem:
            messages.fail(symbol, f"the backfill stopped early ({problem})")
        return [BackfillRow(symbol, added, days_left)]

    return Rows(BackfillRow, messages.gather((each for each in symbols if not cancelled()), fill), messages)
