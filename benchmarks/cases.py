"""Stores to time against, filled with random walks, and a replay server that agrees with them."""

import os
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd

from stocktui.engine.engine import Engine
from stocktui.engine.market import series
from stocktui.engine.market.bars import Bars
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.home import Home
from tests.replay import Listing, Replay, walk

SIZES = {"Small": (5, 1, 100), "Large": (500, 25, 100_000), "Limits": (5000, 2, 10**6)}
"""The symbols, years of bars and headlines of each case."""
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
    server: Replay
    headlines: int

    @property
    def env(self) -> dict[str, str]:
        return {"STOCKTUI_HOME": str(self.home), "STOCKTUI_UPSTREAM": self.server.url}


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


def build(home: Path, count: int, years: int, headlines: int) -> Case:
    """As after a day's use, but with no forecast made yet."""
    case = Case(home, [f"SYM{number}" for number in range(count)], Replay(), headlines)
    os.environ.update(case.env)
    engine, now, chance = Engine.open(home=Home.at(home)), datetime.now(UTC), random.Random(0)
    calendar = engine.prices.calendars.named("XNYS")
    days = calendar.days[calendar.closes < calendar.closes.dtype.type(now.replace(tzinfo=None))][
        -252 * years :
    ]
    with engine.context.db.write():
        for seed, symbol in enumerate(case.symbols):
            frame = walk(len(days), seed).set_axis(days.astype("M8[s]"))
            case.server.listings[symbol] = Listing(frame.tail(30), f"Company{seed} Inc.")
            series.write(
                engine.context.db, replace(Bars.of(symbol, "1d", days, **frame), source="Yahoo"), now
            )
            memos.put(engine.context.db, f"reports:{symbol}", now)
            times = (now - timedelta(days=chance.random() * 365) for _ in range(headlines // count))
            titles = (
                f"Company{seed} {chance.choice(_EVENTS)} in region {chance.randrange(10**6)}"
                for _ in range(headlines)
            )
            engine.archive.add(
                symbol,
                [
                    FeedItem(int(time.timestamp()), True, title)
                    for time, title in zip(times, titles, strict=False)
                ],
            )
    (home / "config.toml").write_text("[network]\npace = 0\n")
    engine = Engine.open(home=Home.at(home))
    engine.quotes.refresh(case.symbols)
    (home / "config.toml").unlink()
    engine.lists.create("Many", case.symbols)
    engine.lists.choose("Many")
    return case
