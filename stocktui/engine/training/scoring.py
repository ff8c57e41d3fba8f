"""A new model's scores beside the baselines, and its verdict. A difference inside the noise is no win."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from msgspec import structs

from stocktui.engine.features.history import History
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.catalogue import Catalogue
from stocktui.engine.forecast.score_rows import NOISE, Score
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import NO_HEADLINES, Curves, HeadToHead
from stocktui.errors import Cancelled, StocktuiError


class BaselineForecasts:
    """The baselines' forecasts of the test bars, made on a thread of their own while TensorFlow starts."""

    def __init__(self, catalogue: Catalogue, note: Note) -> None:
        self._catalogue = catalogue
        self._note = note
        self._thread = ThreadPoolExecutor(1, "baselines")
        self._started: dict[tuple[History, tuple[int, ...]], Future[dict[str, Floats]]] = {}

    def start(self, history: History, origins: Ints, horizons: tuple[int, ...]) -> None:
        if (history, horizons) not in self._started:
            arguments = history, origins, horizons, self._note
            self._started[history, horizons] = self._thread.submit(self._catalogue.baselines, *arguments)

    def get(self, history: History, horizons: tuple[int, ...], cancelled: Stop = never) -> dict[str, Floats]:
        future = self._started[history, horizons]
        while not cancelled():
            if wait([future], timeout=0.05).done:
                return future.result()
        raise Cancelled

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def score(
    history: History, origins: Ints, horizons: Sequence[int], forecasts: Mapping[str, Floats], curves: Curves
) -> tuple[Score, ...]:
    """The scores of `forecasts`, of which the new model's come first. Empty if none has an outcome yet."""
    try:
        rows = scores.score(history, origins, horizons, forecasts)
    except StocktuiError:
        return ()
    epochs, seconds = len(curves.train), round(curves.seconds, 3)
    return tuple(
        structs.replace(row, epochs=epochs, fit_seconds=seconds) if row.model == rows[0].model else row
        for row in rows
    )


def verdict(rows: Sequence[Score], recipe: Recipe) -> str:
    """One line on the shortest horizon: a model of quantiles against GARCH, any other against no change."""
    by_model = {row.model: row for row in rows if row.horizon == rows[0].horizon}
    if recipe.loss == "pinball" and "garch" in by_model:
        return _pinball_verdict(by_model["garch"], "GARCH")
    if "no-change" not in by_model:
        return "no baseline to judge it by" if rows else "not scored: no bars were kept for a test"
    model, baseline = rows[0], by_model["no-change"]
    figures = f"MAPE {model.mape:.3g}% against {baseline.mape:.3g}% on {model.n_test:,} bars"
    return f"{_better_or_worse(baseline.mape - model.mape, baseline.p_error, 'no change')}: {figures}"


def headlines_verdict(rows: Sequence[Score]) -> str | None:
    """Whether headlines helped at the shortest horizon. None unless the fit was also made without them."""
    if not (without := next((row for row in rows if row.model == NO_HEADLINES), None)):
        return None
    figures = f"MAPE {rows[0].mape:.4g}% with them, {without.mape:.4g}% without"
    if without.p_error is None or without.p_error >= NOISE:
        return f"headlines did not help: {figures}, which is within noise"
    return f"headlines {'helped' if rows[0].mape < without.mape else 'did not help, they hurt'}: {figures}"


def head_to_head(rows: Sequence[Score], role: str) -> HeadToHead:
    """Which model won, where `rows` begin with the new model and then the other, which has that `role`."""
    new, old = rows[:2]
    significant = old.gain and old.p_pinball is not None and old.p_pinball < NOISE
    winner = (new if (old.gain or 0) > 0 else old).model if significant else None
    return HeadToHead(old.model, winner, _pinball_verdict(old, f"{old.model}, {role}"), tuple(rows))


def _pinball_verdict(rival: Score, name: str) -> str:
    gain = rival.gain or 0
    figures = f"pinball loss {abs(gain):.1%} {'lower' if gain > 0 else 'higher'} on {rival.n_test:,} bars"
    return f"{_better_or_worse(gain, rival.p_pinball, name)}: {figures}"


def _better_or_worse(gain: float, p_value: float | None, rival: str) -> str:
    if p_value is None:
        return f"too few test bars to tell it from {rival}"
    if p_value >= NOISE:
        return f"within noise of {rival}"
    return f"{'better' if gain > 0 else 'worse'} than {rival}"
