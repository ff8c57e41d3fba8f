"""What training tells a front end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean
from typing import Literal

from stocktui.engine.forecast.saved_models import ModelCard
from stocktui.engine.forecast.score_rows import Score
from stocktui.engine.market.bars import Floats, Times
from stocktui.errors import Failure

Stage = Literal["loading", "starting", "fitting", "ablating", "scoring", "done"]
NewsState = Literal["enough", "too few", "too late"]  # Too late: all come after the training bars.
NO_HEADLINES = "no-headlines"  # In scores, the name of the same fit without its headlines.


@dataclass(frozen=True)
class Curves:
    """The mean loss in each epoch so far."""

    train: tuple[float, ...] = ()
    validation: tuple[float, ...] = ()  # Empty if no bars were set aside.
    kept: int = 0  # The epoch whose weights were kept, counting from 1.
    seconds: float = 0.0


@dataclass(frozen=True)
class Progress:
    """How far a `train` or a `compare` has got."""

    stage: Stage
    subject: str  # The source being loaded, or the fit that this is about.
    done: int = 0  # Fits that have ended, of `total`.
    total: int = 0
    epochs: int = 0  # Early stopping may end a fit sooner.
    curves: Curves = field(default_factory=Curves)
    seconds_left: float | None = None  # For `train`, of this fit; for `compare`, of the whole grid.

    @property
    def epoch(self) -> int:
        return len(self.curves.train)

    @property
    def share(self) -> float:
        """How much of the whole is done, from 0 to 1."""
        if self.total > 1:
            return self.done / self.total
        return 1.0 if self.stage in ("ablating", "scoring", "done") else self.epoch / max(self.epochs, 1)


Watcher = Callable[[Progress], None]
"""A function that is told of progress, often and from several threads."""


def unwatched(_progress: Progress) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Track:
    """The test bars at the shortest horizon, dated by the bar that was forecast. All are prices."""

    horizon: int
    times: Times
    actual: Floats
    predicted: Floats
    low: Floats  # Of the 80% range.
    high: Floats


@dataclass(frozen=True)
class NewsCoverage:
    """How many of the bars that a model would use have a headline."""

    symbol: str
    state: NewsState  # Unless there are enough to learn from, the figures are of the whole history.
    with_news: int
    bars: int
    first: date
    last: date
    daily: bool

    def __str__(self) -> str:
        of_all = f"of the {self.bars:,} {'days' if self.daily else 'bars'}"
        if self.state == "enough":
            days = f"{self.first:%Y-%m-%d} to {self.last:%Y-%m-%d}"
            return f"{self.with_news:,} {of_all} from {days} have a headline"
        if self.state == "too late":
            remedy = "start later" + (", or set span to headlines" if self.daily else "")
            return f"{self.with_news:,} {of_all} had a headline, but all after those it trains on: {remedy}"
        some = f"only {self.with_news:,}" if self.with_news else "none"
        needed = ", and it takes about six months of them" if self.daily else ""
        return f"{some} {of_all} had a headline{needed}"


@dataclass(frozen=True)
class HeadToHead:
    """The new model against another, on the bars after both cut-offs."""

    against: str
    winner: str | None  # None if the difference is noise, or there was nothing to compare.
    verdict: str
    scores: tuple[Score, ...] = ()


@dataclass(frozen=True, eq=False)
class Result:
    """A saved model on one symbol's test bars."""

    symbol: str
    card: ModelCard
    curves: Curves
    scores: tuple[Score, ...]  # At each horizon, the model and then its baselines. Empty with no test bars.
    verdict: str
    track: Track | None
    notes: tuple[str, ...]
    backtest: str  # Whether its calls would have made money on the test bars.
    refusal: str | None  # Why it gives no forecast from the last bar, if it does not.
    left_out: tuple[str, ...]  # Inputs that were not available.
    news: NewsCoverage | None = None  # None for a recipe that reads no headlines.
    headlines: str | None = None  # Whether they helped, if it read any.
    refit: HeadToHead | None = None  # Against the model in use. Only for `quantile-lstm`.
    shipped: HeadToHead | None = None  # Against the shipped model. Only for a point model.

    @property
    def model(self) -> str:
        return self.card.name

    @property
    def warnings(self) -> list[str]:
        """The notes and any refusal, each naming its symbol unless the model is of many."""
        subject = "" if self.card.kind == "range" else f"{self.symbol}: "
        return [subject + note.removeprefix(subject) for note in (*self.notes, self.refusal) if note]


@dataclass(frozen=True)
class TrainingRun:
    """The outcome of one `train`."""

    results: tuple[Result, ...]
    failures: tuple[Failure, ...]

    @property
    def tally(self) -> str | None:
        """How a refit did over all its symbols, where it was compared on several."""
        refits = [(each.model, each.refit) for each in self.results if each.refit and each.refit.scores]
        if len(refits) < 2:
            return None
        won = sum(refit.winner == model for model, refit in refits)
        lost = sum(refit.winner == refit.against for _, refit in refits)
        gain = fmean(refit.scores[1].gain or 0 for _, refit in refits)
        return (
            f"against the model in use it won on {won} of {len(refits)} symbols and lost on {lost}; "
            f"its pinball loss is {abs(gain):.1%} {'lower' if gain > 0 else 'higher'} on average"
        )
