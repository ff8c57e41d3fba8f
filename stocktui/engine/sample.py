"""The bundled sample: real prices up to one day, in a store of its own, with the clock stopped there."""

import json
import tomllib
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from stocktui.engine.market import split_events
from stocktui.engine.market import store as market_store
from stocktui.engine.market.facts import CompanyProfile
from stocktui.engine.market.profiles import read_profile, write_profile
from stocktui.engine.market.quote import SAMPLE, Quote
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.watch.lists import Watchlist, Watchlists

CLOSE = datetime(2023, 9, 21, 20, tzinfo=UTC)
BENCHMARK = "AAPL"  # The sample has no index fund.
_FILES = Path(__file__).parent.parent / "assets" / "sample"
COMPANIES = _FILES / "companies.toml"
SCORES = _FILES / "scores.json"  # The finance scorer's, so that the sample opens without loading it.


def enter(context: Context) -> None:
    """Stops the clock, and fills the store the first time."""
    context.now = lambda: CLOSE
    db = context.db

    def fill() -> None:
        with db.write():
            _fill(context)

    # Its prices are caches like any other, and a damaged store loses them.
    if not (read_profile(db, "AAPL") and db.count("series") and db.count("quotes")):
        db.retrying(fill)
    if not memos.get(db, "sample ledger", bool):
        with suppress(StoreError):
            _make_up_portfolio(context)


def _make_up_portfolio(context: Context) -> None:
    from stocktui.engine.portfolio import lines
    from stocktui.engine.portfolio.ledger import Ledger

    db, text = context.db, (_FILES / "ledger.txt").read_text("utf-8")
    with db.edit() as connection:
        if not len(ledger := Ledger(db)):
            ledger.change("", [lines.parse(f"{line} USD", "Made-up") for line in text.splitlines()])
            connection.execute("DELETE FROM ledger_changes")
        memos.put(db, "sample ledger", True)


def _fill(context: Context) -> None:
    import numpy as np

    from stocktui.engine.market import series
    from stocktui.engine.market.bars import PRICES, Bars
    from stocktui.engine.news.archive import Archive
    from stocktui.engine.news.headline import FeedItem

    companies = tomllib.loads(COMPANIES.read_text("utf-8"))
    scores = json.loads(SCORES.read_text("utf-8"))
    archive = Archive(context)
    with np.load(_FILES / "prices.npz") as figures:
        for symbol, company in companies.items():
            # Day-to-day differences, of prices in ten-thousandths, pack smaller.
            *prices, volume = figures[symbol].cumsum(axis=1)
            columns = {name: values / 10_000 for name, values in zip(PRICES, prices, strict=True)}
            bars = Bars.of(symbol, "1d", figures["days"], volume=volume, **columns)
            series.write(context.db, replace(bars, source=SAMPLE), CLOSE)
            reports = tuple((time, False) for time in company["earnings"])
            quote = Quote(
                symbol,
                price=float(bars.close[-1]),
                time=CLOSE,
                fetched=CLOSE,
                source=SAMPLE,
                previous_close=float(bars.close[-2]),
                currency="USD",
                name=company["name"],
                kind="EQUITY",
                exchange="NASDAQ",
                timezone="America/New_York",
                volume=float(bars.volume[-1]),
                reports=reports[-2:],
            )
            market_store.write_quotes(context.db, [quote])
            write_profile(context.db, symbol, CompanyProfile(CLOSE, **company["profile"]))
            split_events.write(
                context.db, symbol, split_events.reconciled([], company["splits"], CLOSE.date(), CLOSE)
            )
            market_store.add_earnings(context.db, symbol, reports)
            items = [
                FeedItem(int(time.timestamp()), True, title, "Sample") for time, title in company["headlines"]
            ]
            archive.add(symbol, items)
            if archive.scorer == "finance":
                archive.adopt(symbol, scores[symbol])
            else:
                archive.score_since(symbol, 0)
    if not context.db.count("watchlists"):
        lists = Watchlists(context)
        lists.change(lists.current().name, lambda _: Watchlist("Sample", tuple(companies)))
