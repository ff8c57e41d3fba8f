"""A forecast in one line, for beneath the chart."""

from stocktui.display import numbers
from stocktui.display.tables import Cell, Span
from stocktui.engine.forecast.result import DEFAULT, POOLED_REPORTS, Forecast, HitRate, ReportRecord

_POOLED = numbers.share(POOLED_REPORTS.held / POOLED_REPORTS.reports)


def summary(forecast: Forecast, held: HitRate | ReportRecord | None) -> list[Cell]:
    """The next range and its record: on report days, if it has a report inside. The weightiest part leads."""
    step = forecast.steps[0]
    low, high = (numbers.rough_price(end, forecast.close) for end in step.range(80))
    day = numbers.day(step.target) if step.horizon == 1 else f"{step.horizon} days"
    since = " (80%, from now)" if forecast.live else " (80%)"
    parts: list[Cell] = [[(f" {day} ", "muted"), (f"{low} to {high}", "forecast"), (since, "muted")]]
    if step.earnings:
        parts.append(
            [("earnings", "warn"), (_in_brief(held) if isinstance(held, ReportRecord) else "", "text")]
        )
    if forecast.model != DEFAULT:
        parts.append(forecast.model)
    tone = {"bullish": "up", "bearish": "down"}.get(forecast.lean, "muted")
    if not forecast.live:
        parts.append((f"{forecast.lean}, up {step.p_up:.0%}" if forecast.edge else forecast.lean, tone))
    if step.earnings is None:
        parts.append(("earnings unknown", "warn"))
    # With several models in the fan, the note is only about the longer horizons.
    if forecast.notes and all(each.model == step.model for each in forecast.steps):
        parts.append(("standing in: 2 says why", "warn"))
    if isinstance(held, HitRate):
        parts.append(f"held {held.share:.0%} of {held.days} {'whole ' if forecast.live else ''}days")
    return parts


def held_in_words(held: HitRate | None) -> list[Span]:
    if held is None:
        return []
    days = (
        f"the {held.days} days it forecast since {held.since}" if held.since else f"the last {held.days} days"
    )
    return [(f"The next-day 80% range held on {held.share:.0%} of {days}", "text")]


def held_on_reports(record: ReportRecord) -> list[Span]:
    """One company's record on report days, beside that of all companies."""
    pooled = f"{_POOLED} of {POOLED_REPORTS.reports:,} for all companies"
    if record.model != POOLED_REPORTS.model:
        pooled = f"{POOLED_REPORTS.model}'s {pooled}"
    own = f"held {record.held} of {record.reports} here" if record.reports else "is untested here"
    return [(f"On reports the 80% range {own}; {pooled}", "text")]


def _in_brief(record: ReportRecord) -> str:
    parts = [f"{record.held} of {record.reports}"] if record.reports else []
    parts += [f"{_POOLED} of all"] if record.model == POOLED_REPORTS.model else []
    return f": held {', '.join(parts)}" if parts else ""
