"""The record of each symbol's splits, from which quantities and alert levels are derived.

A source can rewrite its prices for a split days before it lists it, list one that it never applies, and move
or withdraw a listing. So the prices decide whether a split counts, and the listing only dates it.
"""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import combinations
from typing import Literal, NamedTuple

from stocktui.engine.market.continuity import as_split
from stocktui.engine.runtime.database import Database

Split = tuple[date, float]
"""The first day on the new basis, and new shares for each old one: 4 for 4:1, 0.1 for 1:10."""

_RECENT = timedelta(days=60)  # For this long a split can still be listed, moved or taken back.
_SAME_SPLIT = timedelta(days=400)  # The farthest that a listing can be from the guess that it dates.


class SplitEvent(NamedTuple):
    """What is known of one split. Its `state` is one of these:

    observed
        Stored prices were seen to be rewritten by it.
    assumed
        It is listed for a day before the symbol was first fetched, so the prices have always had it.
    announced
        It is listed, but the prices have not changed.
    rewritten
        Prices were rewritten by a ratio that is too odd for a split, unless it comes to be listed.
    suspected
        The quote is in new shares and the older bars are not. Alerts and values wait.
    """

    day: date
    ratio: float
    state: Literal["observed", "assumed", "announced", "rewritten", "suspected"]
    listed: bool
    noticed: datetime

    @property
    def counts(self) -> bool:
        if self.state == "assumed":  # An old one that goes missing is the answer's fault, not a withdrawal.
            return self.listed or self.noticed.date() - self.day > _RECENT
        return self.state == "observed"

    def is_unsettled(self, today: date) -> bool:
        """Whether each fetch should reach back to its day, to see what has become of it."""
        return today - self.day <= _RECENT and not (self.state == "observed" and self.listed)


def read(db: Database, symbol: str) -> list[SplitEvent]:
    rows = db.read(
        "SELECT day, ratio, state, listed, noticed FROM splits WHERE symbol = ? ORDER BY day", (symbol,)
    )
    return [
        SplitEvent(date.fromisoformat(day), ratio, state, bool(listed), datetime.fromtimestamp(noticed, UTC))
        for day, ratio, state, listed, noticed in rows
    ]


def write(db: Database, symbol: str, events: Iterable[SplitEvent]) -> None:
    with db.write() as connection:
        connection.execute("DELETE FROM splits WHERE symbol = ?", (symbol,))
        connection.executemany(
            "INSERT INTO splits (symbol, day, ratio, state, listed, noticed) VALUES (?, ?, ?, ?, ?, ?)",
            ((symbol, str(e.day), e.ratio, e.state, e.listed, e.noticed.timestamp()) for e in events),
        )


def suspected(db: Database, symbols: Sequence[str]) -> set[str]:
    rows = db.read_for(symbols, "SELECT symbol FROM splits WHERE symbol IN wanted AND state = 'suspected'")
    return {symbol for (symbol,) in rows}


def counted(db: Database, symbols: Sequence[str]) -> dict[str, list[SplitEvent]]:
    """The splits that each symbol's prices allow for. A symbol with no record is left out."""
    rows = db.read_for(symbols, "SELECT DISTINCT symbol FROM splits WHERE symbol IN wanted")
    return {symbol: [event for event in read(db, symbol) if event.counts] for (symbol,) in rows}


def observed(db: Database) -> dict[str, float]:
    """What splits have been seen to divide each symbol's stored prices by, all told."""
    ratios: dict[str, float] = {}
    for symbol, ratio in db.read("SELECT symbol, ratio FROM splits WHERE state = 'observed' ORDER BY day"):
        ratios[symbol] = ratios.get(symbol, 1) * ratio
    return ratios


def shares_since(db: Database, symbol: str, day: date, typed: datetime | None = None) -> float:
    """How many shares one that was held at the close of `day` has become.

    A figure that was `typed` while the prices already showed a split is in the new shares, whatever its day.
    """
    return math.prod(
        event.ratio
        for event in read(db, symbol)
        if event.counts and event.day > day and not (typed and event.noticed < typed)
    )


def rewrite_event(day: date, ratio: float, now: datetime) -> SplitEvent:
    """The event for stored prices that have all been divided by `ratio`, at a guess from `day`."""
    split = as_split(ratio)
    return SplitEvent(day, split or ratio, "observed" if split else "rewritten", False, now)


def reconciled(
    known: Iterable[SplitEvent], listing: Iterable[Split], watched_from: date, now: datetime
) -> list[SplitEvent]:
    """The events once every split that the source lists has been matched with what the prices have shown.

    `watched_from` is the day of the last bar of the symbol's first fetch.
    """
    known, unmatched = list(known), dict(listing)
    announced = {event.day for event in known if event.state == "announced"}
    events = [
        event._replace(listed=False) for event in known if event.state not in ("announced", "suspected")
    ]
    events = _dated(events, unmatched)
    events = _combined(events, unmatched, now)
    for guess in _guesses(events, now):
        earlier = [e for e in events if e is not guess and now.date() - e.day <= _RECENT]
        if undone := next((e for e in earlier if is_same(e.ratio * guess.ratio, 1)), None):
            events = [event for event in events if event not in (guess, undone)]
            if undone.listed:
                unmatched[undone.day] = undone.ratio
                announced.add(undone.day)
        elif early := next(
            (e for e in earlier if e.state == "assumed" and is_same(e.ratio, guess.ratio)), None
        ):
            # It was listed before the prices had it after all.
            events = [event for event in events if event not in (guess, early)]
            events.append(early._replace(state="observed", noticed=guess.noticed))
    announced |= {event.day for event in events if event.counts}
    for day, ratio in unmatched.items():
        assumed = day <= watched_from and day not in announced
        events.append(SplitEvent(day, ratio, "assumed" if assumed else "announced", True, now))
    return events


def is_same(ratio: float, other: float) -> bool:
    return math.isclose(ratio, other, rel_tol=0.01)


def _dated(events: list[SplitEvent], unmatched: dict[date, float]) -> list[SplitEvent]:
    """The events, each with the day of the nearest listing of its ratio, which leaves `unmatched`."""
    pairs = [
        (abs(event.day - day), index, day)
        for index, event in enumerate(events)
        for day, ratio in unmatched.items()
        if is_same(event.ratio, ratio) or (event.day == day and event.state == "assumed")
    ]
    events = events.copy()
    for distance, index, day in sorted(pairs):
        if distance <= _SAME_SPLIT and day in unmatched and not (event := events[index]).listed:
            state: Literal["assumed", "observed"] = "assumed" if event.state == "assumed" else "observed"
            events[index] = SplitEvent(day, unmatched.pop(day), state, True, event.noticed)
    return events


def _combined(events: list[SplitEvent], unmatched: dict[date, float], now: datetime) -> list[SplitEvent]:
    """The events, with listings in place of guesses that come to the same, such as two of 2 for one of 4."""
    guesses = _guesses(events, now)
    rewritten_by = math.prod(guess.ratio for guess in guesses)
    for size in (1, 2, 3) if guesses else ():
        for days in combinations(unmatched, size):
            if is_same(math.prod(unmatched[day] for day in days), rewritten_by):
                noticed = max(guess.noticed for guess in guesses)
                listed = [SplitEvent(day, unmatched.pop(day), "observed", True, noticed) for day in days]
                return [event for event in events if event not in guesses] + listed
    # One rewrite can also be of several splits, of which only some are listed.
    for guess in guesses:
        for day, ratio in unmatched.items():
            rest = as_split(guess.ratio / ratio)
            # The rest must be a common ratio, or any listing would seem to be part.
            common = rest and round(2 * max(rest, 1 / rest), 6).is_integer()
            if rest and common and (rest > 1) == (ratio > 1) and timedelta() <= guess.day - day <= _RECENT:
                parts = [
                    SplitEvent(day, unmatched.pop(day), "observed", True, guess.noticed),
                    guess._replace(ratio=rest),
                ]
                return _combined([event for event in events if event is not guess] + parts, unmatched, now)
    return events


def _guesses(events: list[SplitEvent], now: datetime) -> list[SplitEvent]:
    """The recent rewrites that no listing accounts for."""
    return [e for e in events if not e.listed and e.state != "assumed" and now.date() - e.day <= _RECENT]
