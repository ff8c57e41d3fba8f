"""The plans that the user has typed in the app, kept for as long as each trade was meant to last."""

from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from stocktui.api.session import Session
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.engine.market import split_events
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.database import StoreError

_PREFIX = "plan:"


class _KeptPlan(NamedTuple):
    terms: PlanTerms
    splits: float  # What splits had divided the symbol's stored prices by when it was typed.
    until: date


def kept_plans(session: Session) -> dict[str, PlanTerms]:
    """Each symbol's plan, in today's shares. It loads no numpy."""
    db, today = session.engine.context.db, session.now().date()
    kept, splits = memos.under(db, _PREFIX, _KeptPlan), split_events.observed(db)
    return {
        symbol: each.terms.after_split(splits.get(symbol, 1) / each.splits)
        for symbol, each in kept.items()
        if today <= each.until
    }


def keep_plan(session: Session, symbol: str, terms: PlanTerms | None) -> None:
    """None forgets the symbol's plan."""
    db = session.engine.context.db
    with suppress(StoreError):  # The plan then lasts until the app is closed.
        if terms is None:
            memos.drop(db, _PREFIX + symbol)
        else:
            until = session.now().date() + timedelta(terms.days * 7 // 5 + 3)  # With weekends, and a holiday.
            memos.put(db, _PREFIX + symbol, _KeptPlan(terms, split_events.observed(db).get(symbol, 1), until))
