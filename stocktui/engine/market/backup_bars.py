"""Daily bars from the second source, for as long as the first fails."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from stocktui.engine.market import series, store
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.continuity import may_be_split
from stocktui.engine.market.merging import OVERLAP, rewritten_by
from stocktui.engine.market.outline import outlines
from stocktui.engine.market.sources.nasdaq import Nasdaq
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import SourceError

_NEVER = datetime.fromtimestamp(0, UTC)
_ASK_AGAIN = timedelta(minutes=30)


class BackupBars:
    """Adds the days that are missing to the end of a stored series. It changes no bar that is there.

    The series stays due, so the first source is asked again, and its answer then replaces these bars.
    """

    def __init__(self, context: Context, source: Nasdaq, calendars: Calendars) -> None:
        self._context = context
        self._db = context.db
        self._source = source
        self._calendars = calendars
        self._asked: dict[str, datetime] = {}

    def stand_down(self) -> None:
        """Forgets the second source's troubles, now that it is not needed."""
        self._source.service.forget()

    def extend(self, symbol: str, note: Note) -> None:
        quote = store.quote(self._db, symbol)
        if not self._source.covers(symbol, quote) or self._context.age(self._asked.get(symbol)) < _ASK_AGAIN:
            return
        now, calendar = self._context.now(), self._calendars.named("XNYS")
        outline, stored = outlines(self._db, [symbol]).get(symbol), series.read(self._db, symbol, "1d")
        old, last_session = stored.finished() if stored else None, calendar.last_close(now).date()
        if old and old.days[-1].item() >= last_session:
            return
        self._asked[symbol] = now
        since = old.days[-OVERLAP:][0].item() if old else None
        try:
            new = clean(self._source.bars(symbol, since, quote.kind if quote else None)).between(
                end=last_session
            )
        except (SourceError, NotListed) as error:
            if isinstance(error, Outage):  # Its own pause says when to ask again.
                del self._asked[symbol]
            return
        if not new or (old and new.time[-1] <= old.time[-1]):
            return
        if old and rewritten_by(old, new) != 1:
            note(f"{symbol}: {new.source}'s bars were not used, since they disagree with the stored ones")
            return
        bars = _appended(old, new) if old else replace(new, calendar=calendar.name)
        if old and len(bars) == len(old):
            return
        with self._db.write():
            if outlines(self._db, [symbol]).get(symbol) != outline:
                return
            if old and outline:
                series.write(self._db, bars, outline.updated, outline.watched_from, outline.fetched_whole)
            else:
                series.write(self._db, bars, _NEVER)


def _appended(old: Bars, new: Bars) -> Bars:
    """The old bars and those that follow, up to any step that may be a split that is not yet adjusted for."""
    added = new[new.time > old.time[-1]]
    steps = np.append(old.close[-1], added.close[:-1]) / added.close
    added = added[: next((at for at, step in enumerate(steps.tolist()) if may_be_split(step)), None)]
    if not added:
        return old
    backup = None if old.source == new.source else old.backup or (new.source, added.days[0].item())
    return replace(old, rows=np.concatenate([old.rows, added.rows]), backup=backup)
