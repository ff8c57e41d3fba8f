"""A model's record: its past ranges against what happened, and its scores beside the baselines."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from rich.console import Group, RenderableType

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.layers import Band, Line, Points
from stocktui.display.look import Look, direction
from stocktui.display.tables import Cell, Column, Prose, Span, Table, spaced
from stocktui.engine.forecast.record import HorizonRecord, Record
from stocktui.engine.forecast.result import BOUNDS
from stocktui.engine.forecast.score_rows import NOISE, LiveScore, Score
from stocktui.engine.runtime.text import printable


def chart(past: HorizonRecord, look: Look, last: int = 60, height: int | None = None) -> Chart:
    """The latest 80% ranges, each on the day that it was for. Closes that fell outside are marked."""
    low, high = past.prices[-last:, BOUNDS[80]].T
    closes = past.closes[-last:]
    missed = np.where((closes < low) | (closes > high), closes, np.nan)
    layers = (
        Band(low, high, label=f"80% range, {numbers.count(past.horizon, 'bar')} ahead", inner=True),
        Line(closes, label="close"),
        Points(missed, "warn", label="outside", mark="×"),
    )
    return Chart(layers, height=height, look=look, times=past.targets[-last:])


def held_table(record: Record, look: Look) -> Table:
    """How often each range held, and the calls of direction beside "always up"."""
    columns: list[Column | str] = [
        "Ahead",
        "Bars",
        *(f"{percent}% held" for percent in (50, 80, 95)),
        "Direction",
        "Always up",
    ]
    rows: list[list[Cell]] = [
        [
            str(past.horizon),
            f"{len(past):,}",
            *(numbers.share(past.coverage[percent]) for percent in (50, 80, 95)),
            numbers.share(past.hit_rate),
            numbers.share(past.always_up),
            ("an edge", "up") if past.edge else ("no edge", "muted"),
        ]
        for past in record.by_horizon.values()
    ]
    return Table([*columns, Column.left("")], rows, look)


def score_table(scores: Sequence[Score], look: Look) -> Table:
    """On a baseline's row, the gain is the model's over that baseline."""
    columns: list[Column | str] = [
        "Ahead",
        Column.left("Model", elastic=True),
        "MAPE",
        "Pinball",
        "80% held",
        "Model's gain",
    ]
    rows: list[list[Cell]] = [
        [
            str(score.horizon) if score.gain is None else "",
            (score.model, "text" if score.gain is None else "muted"),
            f"{score.mape:.2f}%",
            f"{score.pinball:.3g}",
            numbers.share(score.coverage80),
            *_gain(score),
        ]
        for score in scores
    ]
    return Table([*columns, Column.left("")], rows, look)


def live_table(scores: Sequence[LiveScore], look: Look) -> Table:
    columns: list[Column | str] = [
        Column.left("Symbol"),
        Column.left("Model", elastic=True),
        "Ahead",
        "Issued",
        "Due",
    ]
    rows = [
        [
            printable(score.symbol),
            score.model,
            *(f"{count:,}" for count in (score.horizon, score.issued, score.n_test)),
            *map(numbers.share, (score.coverage80, score.coverage95)),
        ]
        for score in scores
    ]
    return Table([*columns, "80% held", "95% held"], rows, look)


def remarks(record: Record, horizons: Collection[int]) -> list[list[Span]]:
    """How those horizons did on earnings, and any reason to train again."""
    lines = []
    for past in record.by_horizon.values():
        if past.horizon in horizons and past.coverage_on_reports is not None:
            held, count = numbers.share(past.coverage_on_reports), numbers.count(past.reports, "time")
            lines.append(
                [(f"With earnings inside it ({count}), the {past.horizon}-day 80% range held {held}", "text")]
            )
    if record.drift:
        lines.append([(f"{record.model} has drifted: {record.drift}", "warn")])
    if record.old:
        lines.append([(f"{record.model} was trained over six months ago", "warn")])
    return lines


def report(records: Sequence[Record], look: Look) -> Group:
    return spaced(Group(*_parts(record, look, len(records) == 1)) for record in records)


def _parts(record: Record, look: Look, with_chart: bool) -> Iterator[RenderableType]:
    past = next(iter(record.by_horizon.values()))
    first, last = past.targets[[0, -1]].astype("M8[D]")
    title = [(printable(record.symbol), "text"), (f"  {record.model} · {first} to {last}", "muted")]
    yield Prose([title], look)
    if with_chart:
        yield chart(past, look, height=12)
    yield from (held_table(record, look), "", score_table(record.scores, look))
    yield Prose(remarks(record, record.by_horizon), look)


def _gain(score: Score) -> list[Cell]:
    if score.gain is None:
        return ["", ""]
    change = numbers.change(100 * score.gain, 1)
    if score.p_pinball is None or score.p_pinball > NOISE:
        return [change, ("too few bars" if score.p_pinball is None else "within noise", "muted")]
    return [(change, direction(score.gain)), ("beyond noise", "muted")]
