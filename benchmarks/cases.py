"""Stores to time against, filled with random walks, and a replay server that agrees with them."""

import os
import random
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import stocktui
from benchmarks.market import Market
from stocktui.engine.engine import Engine
from stocktui.engine.market import series, store
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.indices import INDICES, SECTORS, US_MARKET
from stocktui.engine.news import verdicts
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.home import Home
from tests.replay import Listing, walk


class Size(NamedTuple):
    symbols: int
    years: int  # Of bars.
    headlines: int
    held: int  # Symbols in the ledger, with 40 transactions each.


SIZES = {
    "Small": Size(5, 1, 100, 5),
    "Large": Size(500, 25, 100_000, 50),
    "Limits": Size(5000, 2, 10**6, 500),
}
CHECKOUT = Path(__file__).parents[1]
UNPACED = "[network]\npace = 0\n"
_EVENTS = (
    "profit rises",
    "cuts its outlook",
    "names a new chief",
    "loss narrows",
    "shares fall",
    "wins a contract",
)


@dataclass(frozen=True)
class Case:
    home: Path
    symbols: list[str]
    server: Market
    headlines: int
    transactions: int = 0
    checkout: Path = CHECKOUT  # Whose code runs.

    @property
    def env(self) -> dict[str, str]:
        paths = {"STOCKTUI_HOME": str(self.home), "PYTHONPATH": str(self.checkout)}
        return paths | {"STOCKTUI_UPSTREAM": self.server.url}

    def copy(self, name: str) -> "Case":
        """The same on a copy of its store, in a folder of that name beside it."""
        home = self.home.with_name(name)
        shutil.rmtree(home, ignore_errors=True)
        return replace(self, home=shutil.copytree(self.home, home))

    def engine(self) -> closing[Engine]:
        os.environ.update(self.env)
        return closing(Engine.open(home=Home.at(self.home)))


def build(home: Path, count: int, years: int, headlines: int) -> Case:
    """Bars, quotes and headlines on one list, with no forecast made and no headline scored."""
    case = Case(home, [f"SYM{number}" for number in range(count)], Market(), headlines)
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.toml").write_text(UNPACED)
    with case.engine() as engine:
        with engine.context.db.write():
            _add_listings(case, engine, enumerate(case.symbols), years)
            for number in range(count):
                add_headlines(engine, number, headlines // count)
        engine.quotes.refresh(case.symbols)
        engine.lists.create("Many", case.symbols)
        engine.lists.choose("Many")
    (home / "config.toml").unlink()
    return case


def use(case: Case, size: Size) -> Case:
    """Adds what a trader's use leaves: the indices, reports, scores, forecasts, a ledger and alerts."""
    markets, chance = [US_MARKET, *INDICES, *SECTORS], random.Random(0)
    (case.home / "config.toml").write_text(UNPACED)
    with case.engine() as engine:
        db, now = engine.context.db, engine.context.now()
        with db.write():
            _add_listings(case, engine, enumerate(markets, size.symbols), size.years)
            for symbol in case.symbols:
                coming = now + timedelta(days=chance.randrange(1, 70))
                quarters = range(min(4 * size.years, 24))
                store.add_earnings(db, symbol, [(coming - timedelta(91 * n), False) for n in quarters])
                pending = verdicts.pending(db, symbol, engine.archive.version(symbol))
                engine.archive.adopt(symbol, {each.title: chance.uniform(-1, 1) for each in pending})
        engine.quotes.refresh(markets)
        engine.forecasts.refresh([*case.symbols, *markets])
        for quote in engine.quotes.stored(case.symbols[: size.held]).values():
            engine.profiles.refresh(quote)
    (case.home / "config.toml").unlink()
    case = replace(case, transactions=40 * size.held)
    with stocktui.open(offline=True, home=case.home) as desk:
        write_ledger(desk, case.symbols[: size.held], case.transactions, case.home / "ledger.csv")
        desk.holdings_import(case.home / "ledger.csv")
        for symbol in case.symbols[: size.held // 5]:
            desk.alerts_add(symbol, "above", "1000000")
    return case


def _add_listings(case: Case, engine: Engine, seeded: Iterable[tuple[int, str]], years: int) -> None:
    db, now = engine.context.db, engine.context.now()
    calendar = engine.prices.calendars.named("XNYS")
    days = calendar.days[calendar.closes < calendar.closes.dtype.type(now.replace(tzinfo=None))]
    days = days[-252 * years :]
    for seed, symbol in seeded:
        frame = walk(len(days), seed).set_axis(days.astype("M8[s]"))
        case.server.listings[symbol] = Listing(frame.tail(30).copy(), f"Company{seed} Inc.")
        series.write(db, replace(Bars.of(symbol, "1d", days, **frame), source="Yahoo"), now)
        memos.put(db, f"reports:{symbol}", now)


def add_headlines(engine: Engine, number: int, count: int) -> None:
    """Unscored, over the last year, for the symbol with that number."""
    chance, now = random.Random(number + count), datetime.now(UTC).timestamp()
    items = [
        FeedItem(
            int(now - chance.random() * 365 * 86_400),
            True,
            f"Company{number} {chance.choice(_EVENTS)} in region {chance.randrange(10**6)}",
        )
        for _ in range(count)
    ]
    engine.archive.add(f"SYM{number}", items)


def write_ledger(desk: stocktui.Desk, symbols: list[str], count: int, path: Path) -> None:
    """Purchases, sales, dividends and deposits in three accounts, at the stored closes."""
    chance, held = random.Random(0), Counter[tuple[str, str]]()
    bars = {symbol: list(desk.history(symbol)) for symbol in symbols}
    lines = ["date,type,symbol,quantity,price,amount,fee,account"]
    for place in sorted(chance.choices(range(len(bars[symbols[0]])), k=count)):
        key = symbol, account = chance.choice(symbols), chance.choice(["Main", "IRA", "Joint"])
        bar, luck = bars[symbol][place], chance.random()
        if luck < 0.1:
            row = f"dividend,{symbol},,,12.5," if luck < 0.08 else "deposit,,,,5000,"
        elif luck < 0.5 and held[key]:
            held[key] -= (quantity := chance.randint(1, min(held[key], 50)))
            row = f"sell,{symbol},{quantity},{bar.close},,1"
        else:
            held[key] += (quantity := chance.randint(1, 50))
            row = f"buy,{symbol},{quantity},{bar.close},,1"
        lines.append(f"{bar.date},{row},{account}")
    path.write_text("\n".join(lines))


def files(case: Case) -> dict[str, Path]:
    """Files to import, in proportion to the case: 400 bars a symbol, and as many headlines as it has."""
    prices, news = case.home / "prices.csv", case.home / "headlines.csv"
    bars = walk(400)
    pd.concat({f"FILE{n}": bars for n in range(len(case.symbols))}, names=["symbol"]).to_csv(prices)
    with news.open("w") as file:
        file.write("published,symbol,title\n")
        for n in range(case.headlines):
            time = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=97 * n)
            file.write(f"{time.isoformat()},FILE{n % len(case.symbols)},{_EVENTS[n % 6]} in region {n}\n")
    return {"prices": prices, "headlines": news}
