"""How good or bad a headline is for a symbol."""

from functools import cache

from stocktui.config import ScorerName
from stocktui.engine.news.sentiment.finance import FinanceScorer
from stocktui.engine.news.sentiment.result import Scorer, Sentiment
from stocktui.engine.news.sentiment.vader import VaderScorer

__all__ = ["Scorer", "Sentiment", "scorer", "version"]


@cache
def scorer(name: ScorerName) -> Scorer:
    """Loaded on first use, then shared."""
    return FinanceScorer() if name == "finance" else VaderScorer()


def version(name: ScorerName) -> str:
    return scorer(name).version
