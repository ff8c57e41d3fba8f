"""How good or bad a headline is for a symbol."""

from functools import cache
from typing import Literal

from stocktui.engine.news.sentiment.result import Label, Scorer, Sentiment

__all__ = ["Label", "Scorer", "Sentiment", "scorer"]


@cache
def scorer(name: Literal["finance", "vader"]) -> Scorer:
    """Loaded on first use, then shared."""
    from stocktui.engine.news.sentiment.vader import VaderScorer

    return VaderScorer()
