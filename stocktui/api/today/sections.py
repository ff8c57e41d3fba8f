"""The market, what moved on a list and why, the week's reports, new alerts and the portfolio."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import get_args

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.earnings import reports_by_day
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.api.today.movers import mover_row, started
from stocktui.api.today.portfolio import fetch_portfolio, portfolio_rows
from stocktui.api.today.rows import TodayRow, TodayRows, TodaySection
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market.indices import INDICES, SECTORS, US_MARKET, markets_of
from stocktui.engine.market.movers import Ranking
from stocktui.engine.market.quote import Quote
from stocktui.engine.refresh.catch_up import catch_up, catch_up_bars
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Note, noting_outage
from stocktui.engine.runtime.database import StoreError
from stocktui.errors import SourceError

EXPLAINED = 8
"""The most unusual movers, whose news is fetched for them."""
_USUAL = 12
_MOST_PAGES = 40  # Of past reports, that one run asks for.
_WEEK = timedelta(days=6)  # After today.
_NOT_IN_SAMPLE = "The sample has no indices, sectors or market movers, so moves are not netted."


class Visit(msgspec.Struct, frozen=True):
    """When Today was looked at, and the newest alert that had fired by then."""

    time: datetime
    alert: tuple[datetime | None, str | None] | None = None  # Its time and its message.


class TodayApi(Api):
    @read_only
    def today(
        self,
        *symbols: str,
        list: str | None = None,
        since: Day | None = None,
        deliver: Callable[[Rows[TodayRow]], object] = len,
    ) -> TodayRows:
        """The market, a list's unusual moves and why, the week's reports, new alerts and the portfolio.

        Parameters
        ----------
        symbols
            With none, and no list, those of the watchlist last in view.
        since
            Give the alerts that fired from this day on, and not those since the last run.
        deliver
            Is given the rows first. If it fails, the next run has their alerts again.
        """
        session, messages = self._session, self._session.messages()
        first = arguments.day(since, "since")
        list = arguments.list_or_current(session, symbols, list)
        wanted = arguments.symbols(session, symbols, list, messages)
        self._fetch(wanted, messages)
        listed = self._engine.snapshots.of(wanted)
        for each in listed:
            if not each.quote:
                messages.fail(each.symbol, self._engine.quotes.why_missing(each.symbol))
        visit = Visit(datetime.combine(first, time(), UTC)) if first else last_visit(session, "command")
        name = "" if symbols else arguments.watchlist(session, list).name
        deliver(rows := today_rows(session, name, listed, visit, messages))
        if not (first or session.remote):  # A dashboard that polls would take every alert from the mail.
            keep_visit(session, "command", rows)
        return rows

    def _fetch(self, symbols: Sequence[str], messages: Messages) -> None:
        engine, note = self._engine, messages.note
        catch_up(engine, [*symbols, *market_symbols(symbols)], note, bars=False)
        with_bars = [*dict.fromkeys([*markets_of(symbols), *symbols])]
        engine.context.db.retrying(lambda: catch_up_bars(engine, with_bars, note, forecasts=False))
        fetch_portfolio(self._session, messages)
        with noting_outage(note):
            engine.movers.refresh()
        self._fetch_past_reports(symbols, note)
        self._fetch_news(symbols, note)

    def _fetch_past_reports(self, symbols: Sequence[str], note: Note) -> None:
        """Fetches the past reports of those that report this week, which tell how far each may move."""
        engine = self._engine
        rows = _reports(self._session, engine.snapshots.of(symbols), engine.holdings.symbols())
        reporting = [str(row.symbol) for row in rows]
        try:
            for symbol in engine.earnings_dates.due(reporting)[:_MOST_PAGES]:
                if engine.yahoo.budget.has_room:
                    engine.earnings_dates.refresh(symbol)
        except SourceError as error:
            note(f"past earnings dates may be missing ({error})")

    def _fetch_news(self, symbols: Sequence[str], note: Note) -> None:
        engine = self._engine
        moves = [move for move in engine.net_moves.of(engine.snapshots.of(symbols)) if move.unusual]
        for symbol in engine.poller.overdue([move.quote.symbol for move in moves[:EXPLAINED]]):
            engine.poller.poll(symbol, social=False, note=note)
        for move in moves:
            start = started(self._session, move) - timedelta(1)
            engine.archive.score_since(move.quote.symbol, int(start.timestamp()))


def market_symbols(listed: Sequence[str]) -> list[str]:
    """The quotes that Today needs beside those of a list."""
    return list(dict.fromkeys([*INDICES, *SECTORS, US_MARKET, *markets_of(listed)]))


def market_snapshot(session: Session) -> SymbolSnapshot | None:
    """What says whether the US market is open, if it has a quote."""
    return next((each for each in session.engine.snapshots.of([US_MARKET]) if each.quote), None)


def today_rows(
    session: Session,
    list_name: str,
    listed: Sequence[SymbolSnapshot],
    visit: Visit | None,
    messages: Messages | None = None,
    pending: Sequence[TodaySection] = (),
) -> TodayRows:
    """The rows of `today`, by the store alone. The alerts are those since the `visit`.

    Those of the slow sections, "unusual" and "report", that are `pending` are left out, and so is any risk
    that a model would have to be run for.
    """
    engine, held = session.engine, session.engine.holdings.symbols()
    moves = [] if "unusual" in pending else engine.net_moves.of(listed)
    count = sum(move.unusual for move in moves)
    movers = [mover_row(session, move, move.quote.symbol in held) for move in moves[: count + _USUAL]]
    quoted = any(each.quote for each in listed)
    rising, falling = engine.net_moves.breadth(listed)
    found = [
        *_strip(session),
        *([TodayRow("breadth", name=list_name or None, rising=rising, falling=falling)] if quoted else []),
        *movers[:count],
        *([] if "report" in pending else _reports(session, listed, held)),
        *_alerts(session, visit),
        *portfolio_rows(session, run_model=not pending),
        *_market_movers(session),
    ]
    rows = TodayRows(TodayRow, found, messages)
    rows.now, rows.list_name, rows.since = session.now(), list_name, visit.time if visit else None
    rows.usual, rows.judged, rows.listed = movers[count:], len(moves), len(listed)
    rows.pending = pending
    rows.lacking = _NOT_IN_SAMPLE if session.mode == "demo" else ""
    return rows


def last_visit(session: Session, reader: str) -> Visit | None:
    """When a `reader` last saw Today. Screen and command are two, so neither hides the other's alerts."""
    return memos.get(session.engine.context.db, f"today:{reader}", Visit)


def keep_visit(session: Session, reader: str, shown: TodayRows) -> None:
    """Remembers that the alerts among these rows have been seen."""
    before, alerts = last_visit(session, reader), shown.of("alert")
    newest = (alerts[0].time, alerts[0].message) if alerts else before.alert if before else None
    with suppress(StoreError):  # They are then shown again.
        memos.put(session.engine.context.db, f"today:{reader}", Visit(shown.now, newest))


def _quote_row(section: TodaySection, quote: Quote, name: str | None, stale: bool) -> TodayRow:
    prices = quote.price, quote.change, quote.change_pct, quote.currency
    return TodayRow(section, quote.symbol, name, *prices, quote.time, quote.day, stale, quote.fetched)


def _strip(session: Session) -> list[TodayRow]:
    quotes = session.engine.quotes.stored([*INDICES, *SECTORS])

    def rows(section: TodaySection, names: dict[str, str]) -> list[TodayRow]:
        known = (quotes[symbol] for symbol in names if symbol in quotes and not quotes[symbol].doubted)
        return [_quote_row(section, quote, names[quote.symbol], quote.stale) for quote in known]

    sectors = rows("sector", {symbol: name for symbol, (name, _) in SECTORS.items()})
    return rows("index", INDICES) + sorted(sectors, key=lambda row: -(row.change_pct or 0))


def _reports(session: Session, listed: Sequence[SymbolSnapshot], held: Sequence[str]) -> list[TodayRow]:
    """The reports of the next seven days, by day and holdings first. With none, the next that there are."""
    now = session.now()
    symbols = sorted({*held, *(each.symbol for each in listed)})
    quotes = session.engine.quotes.stored(symbols)
    first = min((quote.local(now).date() for quote in quotes.values()), default=now.date())
    section: TodaySection = "report"
    if not (reports := reports_by_day(session, symbols, first, first + _WEEK)):
        coming = [report[0] for quote in quotes.values() if (report := quote.next_report(now))]
        if not coming:
            return []
        section, reports = "next_report", reports_by_day(session, symbols, min(coming), min(coming))
    return [
        TodayRow(
            section,
            row.symbol,
            quotes[row.symbol].name,
            date=row.date,
            when=row.when,
            estimated=row.estimated,
            forecast_move=row.forecast_move,
            move=row.move,
            holding=row.symbol in held,
        )
        for row in sorted(reports, key=lambda row: (row.date, row.symbol not in held))
        if row.symbol in quotes
    ]


def _alerts(session: Session, visit: Visit | None) -> Iterator[TodayRow]:
    """The alerts since a visit, newest first. Time alone cannot tell, since a clock can step back."""
    for fired in session.engine.alerts.history():
        if visit and ((fired.time, fired.message) == visit.alert if visit.alert else fired.time < visit.time):
            return
        yield TodayRow("alert", fired.symbol, price=fired.price, time=fired.time, message=fired.message)


def _market_movers(session: Session) -> Iterator[TodayRow]:
    movers = session.engine.movers
    for ranking in get_args(Ranking):
        ranked = movers.stored(ranking)
        stale = not (session.live and movers.is_fresh(ranked, periods=2))
        for quote in ranked.quotes if ranked else ():
            yield _quote_row("gainer" if ranking == "gainers" else "loser", quote, quote.name, stale)
