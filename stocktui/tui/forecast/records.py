"""How the symbol's forecasts have held: made again for past bars, and as they were issued."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Group, RenderableType

from stocktui.api.evaluation import live_rows, record_rows
from stocktui.api.rows import Rows
from stocktui.display import record as records
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose
from stocktui.engine.forecast.record import Record
from stocktui.engine.forecast.score_rows import LiveScore
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.widgets.sheet import rendered

_SCORING = "Scoring its past forecasts beside the baselines…"


class TrackRecordView(ForecastView):
    tab, export_name = "track", "track-record"

    def present(self, subject: ForecastSubject) -> None:
        record = subject.track.record if subject.track else _SCORING
        self.show(record if isinstance(record, str) else partial(_draw_record, record, subject.horizon))

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        return partial(record_rows, self.state.session, subject.at_close, subject.horizon)


class LiveRecordView(ForecastView):
    tab, export_name = "live", "live-record"

    def present(self, subject: ForecastSubject) -> None:
        in_sample = self.state.session.mode == "demo"
        self.show(partial(_draw_live, subject.track.live, in_sample) if subject.track else _SCORING)

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        return partial(live_rows, self.state.session, subject.forecast.symbol)


def _draw_record(record: Record, horizon: int, width: int, height: int, look: Look) -> Lines:
    past = record.by_horizon.get(horizon) or next(iter(record.by_horizon.values()))
    scores = [score for score in record.scores if height > 40 or score.horizon == past.horizon]
    gap = [""] if height > 30 else []
    parts: list[RenderableType] = [
        records.held_table(record, look),
        *gap,
        records.score_table(scores, look),
        *gap,
    ]
    below = rendered(Group(*parts, Prose(records.remarks(record, [past.horizon]), look)), width)
    return (
        records.chart(past, look, last=max(width - 8, 20)).lines(width, max(height - len(below), 7)) + below
    )


def _draw_live(live: list[LiveScore], in_sample: bool, width: int, height: int, look: Look) -> Lines:
    about = "Each forecast is kept as it was issued, never rewritten, and scored when its day comes."
    about += " The sample's clock is stopped, so none comes due." if in_sample else ""
    rest = (
        records.live_table(live, look) if live else Prose(["None has been issued for this symbol yet."], look)
    )
    return rendered(Group(Prose([(about, "muted")], look), "", rest), width)
