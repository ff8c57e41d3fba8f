"""Scores ranges from the price now, intraday ranges and the plan.

docs/research/live-accuracy.md has the figures.

    python benchmarks/live.py DATA [session open intraday plan] [--fitted]

DATA holds prices/universe, prices/five_minute, prices/intraday and prices/earnings.csv.
"""

import argparse
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from stocktui.engine.engine import Engine
from stocktui.engine.features import returns
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.odds import price_odds, trade_odds
from stocktui.engine.forecast.periods import with_periods
from stocktui.engine.forecast.quantile_batch import QuantileBatch
from stocktui.engine.forecast.result import DEFAULT, TIME_OF_DAY
from stocktui.engine.forecast.service import EVERY_HORIZON
from stocktui.engine.market.quote import Trade
from stocktui.engine.runtime.home import Home

FIRST = np.datetime64("2023-01-01")
TIMES = ("10:00", "11:00", "12:00", "13:00", "14:00", "15:00", "15:30")
BANDS = (0, 0.1, 0.25, 0.4, 0.6, 1)


class Data:
    """The symbols that nothing was fitted on or, if `fitted`, some that the constants were."""

    def __init__(self, engine, prices, fitted):
        self.engine, self.prices, self.files = engine, prices, InputFiles(prices / "earnings.csv")
        universe = sorted((prices / "universe").iterdir(), key=lambda path: path.name.split(".csv")[0])
        self.daily = universe[2 if fitted else 0 :: 5]
        self.five_minute = sorted((prices / "five_minute").iterdir())[0 if fitted else 1 :: 2]
        self.hourly = prices / "intraday" / f"{'AAPL' if fitted else 'GOOGL'}_1h.csv"

    def load(self, path, interval=None):
        return self.engine.histories.load(path, interval=interval, files=self.files)[0]

    def forecasts(self, history, origins):
        """What `forecast` makes at each of those closes."""
        batch = QuantileBatch.of([DEFAULT], self.engine.catalogue.model, history, origins, EVERY_HORIZON)
        for origin, forecast in zip(origins, batch.forecasts(), strict=True):
            yield origin, with_periods(forecast, history[: origin + 1])

    def in_sessions(self):
        """For each symbol, day and time: the coming daily bars, both forecasts, and the day's last bars."""
        for path in self.five_minute:
            history, fine = self.load(self.prices / "universe" / path.name), self.load(path).bars
            ends = pd.DatetimeIndex(fine.time + np.timedelta64(5, "m"), tz=UTC).tz_convert("America/New_York")
            clock = ends.strftime("%H:%M")
            origins = np.flatnonzero(np.isin(history.bars.days, fine.days[clock == "16:00"])) - 1
            for origin, forecast in self.forecasts(history, origins):
                today = fine.days == history.bars.days[origin + 1]
                for at in np.flatnonzero(today & clock.isin(TIMES)):
                    live = from_price(forecast, Trade(fine.close[at], ends[at].to_pydatetime()))
                    yield (
                        history.bars[origin + 1 :],
                        clock[at],
                        forecast,
                        live,
                        fine[today & (ends > ends[at])],
                    )


def held(step, close, percent=80):
    low, high = step.range(percent)
    return low <= close <= high


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.1f}'.format)}")


def session(data):
    rows = []
    for ahead, time, at_close, live, _ in data.in_sessions():
        losses = [
            scores.pinball(np.log(each.steps[0].prices), np.log(ahead.close[0])) for each in (at_close, live)
        ]
        holds = held(live.steps[0], ahead.close[0]), held(live.steps[0], ahead.close[0], 95)
        rows.append((live.symbol, time, *map(float, losses), *holds, held(live.steps[4], ahead.close[4])))
    frame = pd.DataFrame(
        rows, columns=["symbol", "time", "old", "new", "80% held", "95% held", "80%, 5 days"]
    )
    sums = frame.groupby(["time", "symbol"])[["old", "new"]].sum()
    table = frame.groupby("time")[frame.columns[4:]].mean()
    table.insert(0, "loss saved", (1 - sums.new / sums.old).groupby("time").mean())
    show(
        f"In the session, %: {frame.symbol.nunique()} symbols, {len(frame) // len(TIMES)} of their days",
        100 * table.T,
    )


def at_open(data):
    rows = []
    for path in data.daily:
        history = data.load(path)
        bars, days = history.bars, history.bars.days.astype(int)
        origins = np.arange(max(bars.days.searchsorted(FIRST), 60), len(bars) - 5)
        quantiles = data.engine.catalogue.model(DEFAULT).quantiles(history, origins, [1])[:, 0]
        gaps = (
            np.log(bars.open[origins + 1] / bars.close[origins]) * 2.563 / (quantiles[:, 6] - quantiles[:, 2])
        )
        cases = pd.DataFrame(
            {
                "every fifth day": (origins + len(rows)) % 5 == 0,
                "gap down of over 1 deviation": gaps < -1,
                "gap up of over 1 deviation": gaps > 1,
                "gap of over 2": abs(gaps) > 2,
                "after a report": EarningsReactions.of(history.earnings).chance(
                    days[origins], days[origins + 1]
                )
                == 1,
            },
            origins,
        )
        for origin, forecast in data.forecasts(history, origins[cases.any(axis=1) & np.isfinite(gaps)]):
            opens = datetime.fromtimestamp(forecast.periods[0].opens, UTC)
            live, closes = from_price(forecast, Trade(bars.open[origin + 1], opens)), bars.close[origin + 1 :]
            holds = (
                held(forecast.steps[0], closes[0]),
                held(live.steps[0], closes[0]),
                held(live.steps[4], closes[4]),
            )
            rows += [(case, *holds) for case in cases.columns[cases.loc[origin]]]
    groups = pd.DataFrame(rows, columns=["case", "from the close", "from the open", "5 days"]).groupby("case")
    show("At the open, how often the 80% range held, %", (100 * groups.mean()).assign(days=groups.size()))


def intraday(data):
    sets = {
        "5m": [data.load(path) for path in data.five_minute],
        "1h, of those": [data.load(path, "1h") for path in data.five_minute],
        f"1h, {data.hourly.name}": [data.load(data.hourly)],
    }
    table = {}
    for name, histories in sets.items():
        gains, frames = [], []
        for history in histories:
            bars = history.bars
            origins = np.arange(bars.days.searchsorted(np.unique(bars.days)[5]), len(bars) - 1)
            happened = returns.ahead(bars, origins, [1])[:, 0]
            ours, ewma = (
                data.engine.catalogue.model(each).quantiles(history, origins, [1])[:, 0]
                for each in (TIME_OF_DAY, "ewma")
            )
            gains.append(1 - scores.pinball(ours, happened).sum() / scores.pinball(ewma, happened).sum())
            starts = pd.DatetimeIndex(bars.time[origins + 1], tz=UTC).tz_convert("America/New_York")
            holds = {"ours": scores.inside(ours, happened, 80), "ewma": scores.inside(ewma, happened, 80)}
            frames.append(
                pd.DataFrame(holds | {"hour": starts.hour, "first": starts.strftime("%H:%M") == "09:30"})
            )
        frame = pd.concat(frames)
        first = frame[frame["first"]]
        table[name] = {
            "loss saved": np.mean(gains),
            "ewma, first": first.ewma.mean(),
            "first": first.ours.mean(),
        }
        table[name] |= frame.groupby("hour").ours.mean().to_dict()
    show(
        "Intraday bars: ewma's loss saved, and how often the 80% range held by the hour, %",
        100 * pd.DataFrame(table).T,
    )


def trade(forecast, days, bars, random):
    """A random trade's chances, each beside what came. `bars` are those from the forecast's price on."""
    step, side = forecast.steps[days - 1], random.choice([1, -1])
    stop, target = forecast.price * np.exp(side * step.deviation * random.uniform(0.2, 2, 2) * [-1, 1])
    odds = trade_odds(forecast, stop, target, days)
    worst, best = (bars.low, bars.high)[::side]
    stopped, won = side * (worst - stop) <= 0, side * (best - target) >= 0
    at = (stopped | won).argmax()
    gapped = side * (bars.open[at] - stop) <= 0
    # A bar that reaches both does not say which came first, unless it opens beyond one.
    tie = 1 if gapped else 0 if side * (bars.open[at] - target) >= 0 else 0.5
    lost = tie if stopped[at] and won[at] else float(stopped[at])
    ended = float((stopped | won).any())
    found = [
        ("stop first", odds.stop_first[-1], lost),
        ("target first", odds.target_first[-1], ended - lost),
        ("neither", 1 - odds.stop_first[-1] - odds.target_first[-1], 1 - ended),
        ("gap", odds.gap.chance, gapped),
        ("noise stop", 0.2, (side * (worst - odds.noise_stop) <= 0).any()),
    ]
    if not (chances := price_odds(forecast, [step], stop)[0]).capped:
        found += [
            ("touch", chances.touch, stopped.any()),
            ("close beyond", chances.beyond, side * (bars.close[-1] - stop) < 0),
        ]
    if gapped and odds.gap.price:
        found.append(
            (
                "loss in a gap, over the stop's",
                *(
                    abs(np.log(fill / forecast.price) / np.log(stop / forecast.price))
                    for fill in (odds.gap.price, bars.open[at])
                ),
            )
        )
    return [(name, "long" if side > 0 else "short", days, said, float(came)) for name, said, came in found]


def calibration(title, rows, *groupings):
    frame = pd.DataFrame(rows, columns=["chance", "side", "days", "said", "came"])
    frame["band"] = pd.cut(frame.said, [*BANDS, np.inf], include_lowest=True).where(
        ~frame.chance.str.startswith("loss")
    )
    for by in groupings:
        groups = frame.groupby(by, observed=True)[["said", "came"]]
        table = (100 * groups.mean()).assign(trades=groups.size())
        show(f"{title}, %", table[table.trades >= 100])


def plan(data):
    random, every, reports, in_session = np.random.default_rng(0), [], [], []
    for number, path in enumerate(data.daily):
        history = data.load(path)
        bars, days = history.bars, history.bars.days.astype(int)
        origins = np.arange(max(bars.days.searchsorted(FIRST), 60), len(bars) - 20)
        for origin, forecast in data.forecasts(history, origins[number % 5 :: 5]):
            length = random.choice([1, 2, 5, 10, 20])
            for _ in range(2):
                every += trade(forecast, length, bars[origin + 1 : origin + 1 + length], random)
        before = origins[EarningsReactions.of(history.earnings).chance(days[origins], days[origins + 1]) == 1]
        for origin, forecast in data.forecasts(history, before) if len(before) else ():
            for length in (1, 1, 5, 5):
                reports += trade(forecast, length, bars[origin + 1 : origin + 1 + length], random)
    for ahead, time, _, live, rest in data.in_sessions():
        for length in (1, 5) if time in ("10:00", "12:00", "15:00") else ():
            following = np.concatenate([rest.rows, ahead.rows[1:length]])
            in_session += trade(live, length, replace(rest, rows=following), random)
    calibration(
        "Trades from a close",
        every,
        ["chance", "band"],
        ["chance", "side"],
        ["chance", "days"],
        ["side", "chance", "band"],
    )
    calibration("Trades from the close before a report", reports, ["chance"])
    calibration("Trades from 10:00, 12:00 and 15:00", in_session, ["chance", "days"])


def main():
    parts = {"session": session, "open": at_open, "intraday": intraday, "plan": plan}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument(
        "--fitted", action="store_true", help="score symbols that the constants were fitted on"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Data(Engine.open("offline", Home.at(Path(folder))), options.data / "prices", options.fitted)
        for name in options.parts or parts:
            parts[name](data)


if __name__ == "__main__":
    main()
