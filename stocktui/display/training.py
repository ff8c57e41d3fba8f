"""The results of training and of comparisons, for the commands and the Train screen alike."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby
from typing import Any

import numpy as np
from rich.console import Group, RenderableType

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.layers import Band, Layer, Line, Points, Rule
from stocktui.display.look import SERIES, Look
from stocktui.display.tables import Cell, Column, Prose, Span, Table
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.runtime.text import printable
from stocktui.engine.training.leaderboard import LeaderboardRow, Spread
from stocktui.engine.training.results import Curves, Progress, Result, Track

_STAGES = {
    "loading": "loading", "starting": "starting TensorFlow", "ablating": "the same fit without headlines",
    "scoring": "scoring", "done": "ended",
}  # fmt: skip
_MEASURES = {
    "mape": ("MAPE %", ".3f"), "mae": ("MAE", ".4g"), "rmse": ("RMSE", ".4g"),
    "rmse_return": ("RMSE ret", ".3g"), "accuracy": ("Accuracy", ".3f"), "f1": ("F1", ".3f"),
    "pinball": ("Pinball", ".3g"), "coverage80": ("80% held", ".2f"), "fit_seconds": ("Seconds", ".1f"),
}  # fmt: skip
_SHORT = {"sentiment": "news", "bollinger": "boll", "inflation": "cpi", "unemployment": "jobless"}


def progress_line(progress: Progress) -> str:
    """The subject comes last, since it can be long and the line cut."""
    parts = [f"{progress.done} of {progress.total} done"] if progress.total > 1 else []
    parts.append(_STAGES.get(progress.stage, f"epoch {progress.epoch}/{progress.epochs}"))
    if progress.seconds_left:
        minutes, seconds = divmod(round(progress.seconds_left), 60)
        parts.append(f"{minutes}:{seconds:02} left")
    if progress.stage == "fitting":
        parts.append(f"loss {progress.curves.train[-1]:.3g}")
    return " · ".join([*parts, printable(progress.subject)])


def report(result: Result, look: Look, charts: bool = True) -> RenderableType:
    parts: list[RenderableType] = [Prose([*verdict_lines(result), *detail_lines(result)], look)]
    if result.scores:
        parts += [*error_tables(result, look), direction_table(result.scores, look)]
    if result.scores and charts:
        parts.append(confusion_table(result.scores[0], look))
    if charts:
        parts.append(loss_chart(result.curves, look, height=9))
    if charts and result.track:
        parts.append(track_chart(result.track, look, height=13))
    parts.append(Prose([result.backtest], look))
    return Group(*(each for part in parts for each in (part, "")))


def verdict_lines(result: Result) -> list[Span]:
    subject = f"{printable(result.symbol)}: " if result.scores else ""
    lines = [(subject + result.verdict, verdict_tone(result.verdict))]
    others = (result.headlines, *(each.verdict for each in (result.refit, result.shipped) if each))
    return lines + [(printable(line), verdict_tone(line)) for line in others if line]


def detail_lines(result: Result) -> list[Span]:
    curves = result.curves
    effort = f"{numbers.count(len(curves.train), 'epoch')} in {curves.seconds:.1f} s"
    if curves.kept < len(curves.train):
        effort += f", keeping epoch {curves.kept}"
    lines = [(f"saved as {result.model} · {effort} · cut-off {result.card.last_bar}", "muted")]
    if result.news and result.news.state == "enough":
        lines.append((str(result.news), "muted"))
    return lines


def verdict_tone(verdict: str) -> str:
    return {"better": "up", "worse": "down"}.get(verdict.partition(" ")[0], "text")


def error_tables(result: Result, look: Look, horizons: Collection[int] | None = None) -> list[Table]:
    """The errors beside the baselines'. The shipped model has a table of its own if its bars differ."""
    own, beside = (
        [row for row in rows if horizons is None or row.horizon in horizons]
        for rows in (result.scores, result.shipped.scores if result.shipped else ())
    )
    if beside and beside[0].n_test < own[0].n_test:
        return [error_table(own, look), error_table(beside, look, f"On the last {beside[0].n_test:,} bars")]
    rows = sorted([*own, *(row for row in beside if row.epochs is None)], key=lambda row: row.horizon)
    return [error_table(rows, look)] if rows else []


def error_table(scores: Sequence[Score], look: Look, title: str = "Model") -> Table:
    rows = [
        [
            *_who(row),
            *(_significant(error, 4) for error in (row.mae, row.mse, row.rmse)),
            f"{_significant(row.mape, 3)}%",
            _significant(row.pinball, 3),
            numbers.share(row.coverage80),
        ]
        for row in scores
    ]
    titles = ("Ahead", "MAE", "MSE", "RMSE", "MAPE", "Pinball", "80% held")
    return Table([Column.left(title, elastic=True), *titles], rows, look)


def direction_table(scores: Sequence[Score], look: Look) -> Table:
    """Without the baselines that never call a rise."""
    rows = []
    for row in scores:
        if row.epochs is not None or row.precision is not None:
            rates = (row.accuracy, row.precision, row.recall, row.f1, row.always_up)
            rows.append([*_who(row), *(numbers.share(rate, 1) for rate in rates)])
    titles = ("Ahead", "Accuracy", "Precision", "Recall", "F1", "Always up")
    return Table([Column.left("Direction", elastic=True), *titles], rows, look)


def confusion_table(score: Score, look: Look) -> Table:
    rows: list[list[Cell]] = [
        ["called up", (f"{score.true_up:,}", "up"), f"{score.false_up:,}"],
        ["called down", f"{score.false_down:,}", (f"{score.true_down:,}", "up")],
    ]
    return Table([Column.left(""), "rose", "did not"], rows, look)


def loss_chart(curves: Curves, look: Look, height: int | None = None) -> Chart:
    epochs = np.arange(1, len(curves.train) + 1)
    layers: list[Layer] = [Line(curves.train, "price", epochs, "train")]
    if curves.validation:
        layers.append(Line(curves.validation, "ma10", epochs, "validation"))
    span = (1, max(len(epochs), 2))
    return Chart(layers, "Loss by epoch", height, look, x_range=span, x_format=_whole, log=True)


def track_chart(track: Track, look: Look, height: int | None = None, last: int = 80) -> Chart:
    """Only the `last` bars: with more than a column has room for, each line would hide the other."""
    layers: list[Layer] = [
        Line(track.predicted[-last:], "ma10", label="predicted"),
        Line(track.actual[-last:], "price", label="actual"),
    ]
    if look.tints:  # Drawn in characters, the band would hide the lines.
        layers.append(Band(track.low[-last:], track.high[-last:], label="80%"))
    title = f"Last {len(track.times[-last:])} test bars, {track.horizon} ahead"
    return Chart(layers, title, height, look, times=track.times[-last:])


def leaderboard_table(
    standings: Sequence[LeaderboardRow], look: Look, measures: Sequence[str] = ("mape", "accuracy")
) -> Table:
    """A column that is the same in every row is left out. ± is the deviation over seeds."""
    fitted = [row for row in standings if row.loss]
    described = {
        Column.left("Symbol"): lambda row: printable(row.symbol),
        Column("Bars"): lambda row: row.interval,
        Column("Ahead"): lambda row: str(row.horizon),
        Column.left("Loss"): lambda row: row.loss or "",
        Column("Window"): lambda row: str(row.window or ""),
        Column.left("Inputs", True): lambda row: _inputs(row.inputs),
    }
    shown = {column: write for column, write in described.items() if len({*map(write, fitted)}) > 1}
    rows: list[list[Cell]] = [
        [
            (row.model, "text" if row.loss else "muted"),
            *(write(row) for write in shown.values()),
            *(_spread(row.measures.get(name), _MEASURES[name][1]) for name in measures),
            (row.verdict.partition(":")[0], verdict_tone(row.verdict)),
        ]
        for row in (_with_always_up(standings) if "accuracy" in measures else standings)
    ]
    titles = (_MEASURES[name][0] for name in measures)
    return Table([Column.left("Model"), *shown, *titles, Column.left("Verdict", True)], rows, look)


def _with_always_up(standings: Sequence[LeaderboardRow]) -> Iterator[LeaderboardRow]:
    """After the rows that share their test bars, the accuracy of calling a rise on every one."""
    for _, alike in groupby(standings, lambda row: (row.symbol, row.interval, row.horizon)):
        rows = list(alike)
        accuracy = {"accuracy": Spread(rows[0].measures["always_up"].mean, None)}
        unfitted: dict[str, Any] = {"loss": None, "window": None, "inputs": (), "verdict": ""}
        yield from (*rows, replace(rows[0], model="always up", measures=accuracy, **unfitted))


def window_chart(standings: Sequence[LeaderboardRow], look: Look, height: int | None = None) -> Chart | None:
    """MAPE against window for the first symbol and horizon in `standings`. None unless the window varies."""
    place = [(row.symbol, row.interval, row.horizon) for row in standings]
    rows = [row for row, own in zip(standings, place, strict=True) if own == place[0]]
    lines: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
    for row in rows:
        if row.window and row.loss:
            lines[row.model, row.loss, _inputs(row.inputs)][row.window] = row.measures["mape"].mean
    if not any(len(errors) > 1 for errors in lines.values()):
        return None
    differs = [len(set(part)) > 1 for part in zip(*lines, strict=True)]
    layers: list[Layer] = [Rule(row.measures["mape"].mean) for row in rows if row.model == "no-change"]
    for (key, errors), tone in zip(sorted(lines.items()), cycle(SERIES)):
        windows, mapes = zip(*sorted(errors.items()), strict=True)
        label = " ".join(part for part, varies in zip(key, differs, strict=True) if varies)
        layers += [Line(mapes, tone, windows, label), Points(mapes, tone, windows, mark="●")]
    title = f"{printable(rows[0].symbol)} MAPE % by window (dotted: no change)"
    return Chart(layers, title, height, look, x_format=_whole)


def _who(score: Score) -> list[Cell]:
    return [(score.model, "muted" if score.epochs is None else "text"), str(score.horizon)]


def _significant(value: float, digits: int) -> str:
    """Trailing zeros stay, so that the figures of a column line up."""
    return f"{value:,.0f}" if round(value, 1) >= 10 ** (digits - 1) else f"{value:#.{digits}g}"


def _spread(spread: Spread | None, spec: str) -> list[Span]:
    if spread is None:
        return [(numbers.MISSING, "muted")]
    scatter = "" if spread.deviation is None else f" ±{spread.deviation:{spec if 'f' in spec else '.2g'}}"
    return [(format(spread.mean, spec), "text"), (scatter, "muted")]


def _inputs(inputs: Sequence[str]) -> str:
    return "+".join(_SHORT.get(name, name) for name in inputs)


def _whole(value: float) -> str:
    return f"{value:.0f}" if value == round(value) else ""
