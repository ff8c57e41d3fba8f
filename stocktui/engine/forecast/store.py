"""Forecasts in the store. Free of numpy, so that the first paint can show them."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import count
from typing import NamedTuple

from stocktui.engine.forecast.result import Forecast, ForecastSummary
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.stored_json import decoded, encoded


class Issued(NamedTuple):
    """A forecast on the live record, as it was made at the time."""

    as_of: date
    model: str
    returns: bytes  # NaN at a horizon that was not forecast, or whose target had already closed.


def summaries(db: Database, symbols: Sequence[str]) -> dict[str, ForecastSummary]:
    """The summary of each symbol's forecast, as last computed."""
    rows = db.read_for(symbols, "SELECT symbol, glance FROM latest_forecasts WHERE symbol IN wanted")
    return decoded(rows, ForecastSummary)


def latest(db: Database, symbol: str, stamp: str) -> Forecast | None:
    """A symbol's forecast as last computed, if that was under this `stamp`."""
    rows = db.read(
        "SELECT symbol, forecast FROM latest_forecasts WHERE symbol = ? AND stamp = ?", (symbol, stamp)
    )
    return decoded(rows, Forecast).get(symbol) if summaries(db, [symbol]) else None


def keep_latest(db: Database, stamp: str, summary: ForecastSummary, forecast: Forecast) -> None:
    texts = (encoded(value) for value in (summary, forecast))
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO latest_forecasts (symbol, stamp, glance, forecast) VALUES (?, ?, ?, ?)",
            (summary.symbol, stamp, *texts),
        )


def drop_latest(db: Database, symbol: str) -> None:
    with db.write() as connection:
        connection.execute("DELETE FROM latest_forecasts WHERE symbol = ?", (symbol,))


def issue(db: Database, source: str, forecast: Issued, now: datetime) -> None:
    """Puts a forecast on the live record, unless its model has already made one from that bar."""
    with db.write() as connection:
        connection.execute(
            "INSERT OR IGNORE INTO issued_forecasts (source, as_of, model, issued, returns)"
            " VALUES (?, ?, ?, ?, ?)",
            (source, forecast.as_of.isoformat(), forecast.model, now.timestamp(), forecast.returns),
        )


def retire(db: Database, model: str) -> None:
    """Moves the live record of a deleted model to a name that no model can have, to free its own."""
    with db.edit() as connection:
        names = {name for (name,) in connection.execute("SELECT DISTINCT model FROM issued_forecasts")}
        retired = next(
            name for n in count(1) if (name := f"{model} (deleted{f' {n}' if n > 1 else ''})") not in names
        )
        connection.execute("UPDATE issued_forecasts SET model = ? WHERE model = ?", (retired, model))


def issued(db: Database, source: str) -> list[Issued]:
    """The live record of a symbol or a file, oldest first."""
    rows = db.read(
        "SELECT as_of, model, returns FROM issued_forecasts WHERE source = ? ORDER BY 1", (source,)
    )
    return [Issued(date.fromisoformat(as_of), model, returns) for as_of, model, returns in rows]


def estimate(db: Database, sample: str) -> list[float] | None:
    rows = db.read("SELECT sample, parameters FROM estimates WHERE sample = ?", (sample,))
    return decoded(rows, list[float]).get(sample)


def keep_estimates(db: Database, estimates: Mapping[str, list[float]]) -> None:
    rows = [(sample, encoded(parameters)) for sample, parameters in estimates.items()]
    with db.write() as connection:
        connection.executemany("REPLACE INTO estimates (sample, parameters) VALUES (?, ?)", rows)
