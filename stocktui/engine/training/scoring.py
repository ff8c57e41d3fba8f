"""Scores in one line. A difference inside the noise is never called a win."""

from collections.abc import Sequence

from stocktui.engine.forecast.score_rows import NOISE, Score
from stocktui.engine.training.results import Refit


def verdict(scores: Sequence[Score], of_ranges: bool) -> str:
    """At the shortest horizon: a model of ranges against GARCH, and any other against no change."""
    rows = {row.model: row for row in scores if row.horizon == scores[0].horizon}
    if of_ranges and "garch" in rows:
        return _of_ranges(rows["garch"], "GARCH")
    if "no-change" not in rows:
        return "no baseline to judge it by" if scores else "not scored: no bars were kept for a test"
    model, still = scores[0], rows["no-change"]
    figures = f"MAPE {model.mape:.3g}% against {still.mape:.3g}% on {model.n_test:,} bars"
    return f"{_ruling(still.mape - model.mape, still.p_error, 'no change')}: {figures}"


def refit(scores: Sequence[Score]) -> Refit:
    """`scores` begin with the new model and then the one in use."""
    new, old = scores[:2]
    told_apart = old.gain and old.p_pinball is not None and old.p_pinball < NOISE
    winner = (new if (old.gain or 0) > 0 else old).model if told_apart else None
    return Refit(old.model, winner, _of_ranges(old, f"{old.model}, the model in use"), tuple(scores))


def _of_ranges(rival: Score, name: str) -> str:
    gain = rival.gain or 0
    figures = f"pinball loss {abs(gain):.1%} {'lower' if gain > 0 else 'higher'} on {rival.n_test:,} bars"
    return f"{_ruling(gain, rival.p_pinball, name)}: {figures}"


def _ruling(lead: float, p_value: float | None, rival: str) -> str:
    if p_value is None:
        return f"too few test bars to tell it from {rival}"
    if p_value >= NOISE:
        return f"within noise of {rival}"
    return f"{'better' if lead > 0 else 'worse'} than {rival}"
