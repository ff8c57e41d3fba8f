"""A list's unusual moves, each beside its likely reason."""

from datetime import datetime, timedelta
from itertools import islice, takewhile

from stocktui.api.session import Session
from stocktui.api.today.rows import TodayRow
from stocktui.engine.analysis.net_moves import NetMove
from stocktui.engine.market import symbols
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Report
from stocktui.engine.news.headline import Headline

_MOST_HEADLINES = 100  # Of a symbol's newest, among which the strongest is looked for.
_AGAINST = 0.5  # What a score counts for if the price went the other way.


def mover_row(session: Session, move: NetMove, holding: bool) -> TodayRow:
    quote, regular = move.quote, move.hours == "regular"
    report, headline = _report(session, move), _strongest(session, move)
    return TodayRow(
        "unusual",
        quote.symbol,
        quote.name,
        price=quote.price if regular else quote.extended,
        change_pct=move.move,
        currency=quote.currency,
        time=quote.time if regular else quote.extended_time,
        date=quote.day if regular else quote.local(quote.extended_time or quote.time).date(),
        stale=quote.stale,
        fetched=quote.fetched,
        hours=move.hours,
        market_pct=move.market,
        net_pct=round(move.net, 4),
        sigmas=round(move.sigmas, 2),
        reason="report" if report else "headline" if headline else None,
        headline=headline.title if headline else None,
        score=headline.score if headline else None,
        url=headline.url if headline else None,
        when=report.when if report else None,
        estimated=report.estimated if report else None,
        holding=holding,
    )


def started(session: Session, move: NetMove) -> datetime:
    """The close that a move is counted from."""
    calendar, day = _calendar(session, move), move.quote.day
    close = calendar.close_of(day)
    return calendar.last_close(close - timedelta(seconds=1)) if move.hours == "regular" else close


def _calendar(session: Session, move: NetMove) -> Calendar:
    return session.engine.prices.calendars.named(
        symbols.calendar_name(move.quote.symbol, move.quote.timezone)
    )


def _report(session: Session, move: NetMove) -> Report | None:
    """The report that came out during the move, as far as its day and its hour can tell."""
    quote, extended = move.quote, move.hours != "regular"
    first = quote.local(started(session, move)).date()
    last = quote.local(quote.extended_time or quote.time).date() if extended else quote.day
    for report in session.engine.earnings_dates.listed(quote.symbol, _calendar(session, move)) or ():
        too_early = (report.day, report.when) == (first, "before_open")
        too_late = (report.day, report.when) == (last, "after_close") and move.hours != "post"
        if first <= report.day <= last and not (too_early or too_late):
            return report
    return None


def _strongest(session: Session, move: NetMove) -> Headline | None:
    """The headline since the move began with the largest score. While none is scored, the newest."""
    start = started(session, move)
    newest = islice(session.engine.archive.search([move.quote.symbol]), _MOST_HEADLINES)
    lately = takewhile(lambda each: each.published >= start - timedelta(1), newest)

    def strength(headline: Headline) -> float:
        score = headline.score or 0
        return abs(score) * (1 if score * move.net > 0 else _AGAINST)

    return max(
        (each for each in lately if each.published >= start or not each.timed), key=strength, default=None
    )
