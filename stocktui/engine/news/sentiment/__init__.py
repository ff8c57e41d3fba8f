"""How good or bad a headline is for a symbol."""

from functools import cache

from stocktui.config import ScorerName
from stocktui.engine.news.sentiment.result import Scorer, Sentiment
from stocktui.engine.news.sentiment.weights import CHECKSUM

__all__ = ["Scorer", "Sentiment", "scorer", "version"]


@cache
def scorer(name: ScorerName) -> Scorer:
    """Loaded into this process on first use, then shared."""
    if name == "vader":
        from stocktui.engine.news.sentiment.vader import VaderScorer

        return VaderScorer()
    from stocktui.engine.news.sentiment.finance import FinanceScorer

    return FinanceScorer()


@cache
def version(name: ScorerName) -> str:
    """Changes with a scorer's weights. It loads none."""
    return name if name == "vader" else f"{name}-{CHECKSUM.read_text('ascii').strip()}"
