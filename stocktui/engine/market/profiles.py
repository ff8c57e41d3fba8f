"""Keeping companies' profiles, each for a day."""

import math
from datetime import timedelta

from msgspec.structs import replace

from stocktui.engine.market.facts import CompanyProfile, KeyFigures
from stocktui.engine.market.quote import FILE, Quote
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import Database

_FRESH = timedelta(days=1)


class Profiles:
    """The stored profiles, and fetching them."""

    def __init__(self, context: Context, yahoo: Yahoo) -> None:
        self._context = context
        self._yahoo = yahoo

    def stored(self, quote: Quote) -> CompanyProfile | None:
        """A listing's profile. Its figures are left out if the price has since moved as far as in a split."""
        profile = read_profile(self._context.db, quote.symbol) if quote.source != FILE else None
        if profile and not _in_step(profile, quote):
            return replace(profile, targets=None, figures=KeyFigures())
        return profile

    def is_due(self, quote: Quote) -> bool:
        if not self._context.live or quote.source == FILE:
            return False
        profile = self.stored(quote)
        return not (profile and self._context.age(profile.fetched) < _FRESH and _in_step(profile, quote))

    def refresh(self, quote: Quote) -> None:
        profile = replace(self._yahoo.profile(quote.symbol), price=quote.price)
        before = read_profile(self._context.db, quote.symbol)
        if profile.summary or not (before and before.summary):  # A company does not stop being described.
            write_profile(self._context.db, quote.symbol, profile)


def read_profile(db: Database, symbol: str) -> CompanyProfile | None:
    return memos.get(db, f"profile:{symbol}", CompanyProfile)


def write_profile(db: Database, symbol: str, profile: CompanyProfile) -> None:
    memos.put(db, f"profile:{symbol}", profile)


def _in_step(profile: CompanyProfile, quote: Quote) -> bool:
    return profile.price is None or math.isclose(profile.price, quote.price, rel_tol=0.25)
