"""Stores to time against, filled with random walks, and a replay server that agrees with them."""

import os
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from stocktui.engine.facade import Engine
from stocktui.engine.home import Home
from stocktui.engine.market.bars import Bars
from stocktui.engine.news.headline import Item
from stocktui.engine.store import memos, series
from tests.replay import Listing, Replay, walk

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

    @property
    def env(self) -> dict[str, str]:
        return {"STOCKTUI_HOME": str(self.home), "STOCKTUI_UPSTREAM": self.server.url}


def build(home: Path, count: int, years: int, headlines: int) -> Case:
    """As after a day's use, but with no forecast made yet."""
    case = Case(home, [f"SYM{number}" for number in range(count)], Replay())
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
            series.write(engine.context.db, Bars.of(symbol, "1d", days, **frame), now)
            memos.put(engine.context.db, f"reports:{symbol}", now)
            times = (now - timedelta(days=chance.random() * 365) for _ in range(headlines // count))
            titles = (
                f"Company{seed} {chance.choice(_EVENTS)} in region {chance.randrange(10**6)}"
                for _ in range(headlines)
            )
            engine.archive.add(
                symbol,
                [
                    Item(int(time.timestamp()), True, title)
                    for time, title in zip(times, titles, strict=False)
                ],
            )
    (home / "config.toml").write_text("[network]\npace = 0\n")
    engine = Engine.open(home=Home.at(home))
    engine.quotes.refresh(case.symbols)
    (home / "config.toml").unlink()
    engine.lists.create("Many", case.symbols)
    return case
