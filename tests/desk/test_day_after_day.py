"""A state machine plays days of refreshes, faults and edits against a simple model of what is true.

With `STOCKTUI_SOAK_SECONDS=600` it goes on for ten minutes, from new seeds.
"""

import os
import tempfile
import time
from datetime import UTC, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import stocktui
from tests.replay import Listing, walk
from tests.store.test_damage import first_page, overwrite, sql

PRICES = ["open", "high", "low", "close"]


class Trader(RuleBasedStateMachine):
    """One symbol. The model keeps every price, quantity and level in the shares of the first day."""

    def __init__(self, yahoo, home, sessions):
        super().__init__()
        self.yahoo, self.home = yahoo, Path(tempfile.mkdtemp(dir=home))
        (self.home / "cache").symlink_to(home / "cache")
        (self.home / "config.toml").write_text('[network]\npace = 0\n[forecast]\nmodel = "no-change"\n')
        self.truth = walk(len(sessions), start=400).set_axis(sessions)
        self.today, self.minutes = 40, 0
        self.splits, self.listed = {}, {}  # By day: those that happened, and those that Yahoo lists.
        self.missing, self.down, self.seen = set(), False, set()
        self.lots, self.alerts, self.ids, self.recorded = {}, {}, set(), set()
        self.desk = None
        self.restart()
        self.refresh()

    @property
    def shares(self):
        return float(np.prod(list(self.splits.values())))

    @property
    def day(self):
        return self.truth.index[self.today]

    def now(self):
        return self.day.to_pydatetime().replace(hour=21, minute=30, tzinfo=UTC) + timedelta(
            minutes=self.minutes
        )

    def publish(self):
        self.minutes += 6  # Longer than any pause.
        bars = self.truth[: self.day].copy()
        bars[PRICES] /= self.shares
        quote = {
            "regularMarketPrice": bars["close"].iloc[-1],
            "regularMarketPreviousClose": bars["close"].iloc[-2],
        }
        elsewhere = bars.copy()
        bars.loc[list(self.missing), PRICES] = np.nan
        self.yahoo.listings["X"] = Listing(bars, quote=quote, splits=dict(self.listed), elsewhere=elsewhere)
        self.yahoo.answers = {"yahoo.com": (503, "")} if self.down else {}

    @rule()
    def restart(self):
        self.teardown()
        self.desk = stocktui.open(home=self.home)
        self.desk._engine.context.now = self.now

    def teardown(self):
        if self.desk:
            self.desk.close()

    @rule(days=st.sampled_from([1, 1, 2, 9]))
    def days_pass(self, days):
        self.today, self.minutes, self.missing = min(self.today + days, len(self.truth) - 2), 0, set()

    @precondition(lambda self: len(self.splits) < 3)
    @rule(ratio=st.sampled_from([2, 3, 4, 1.5, 0.1]), listed=st.booleans())
    def split(self, ratio, listed):
        self.days_pass(1)
        self.splits[self.day] = ratio
        if listed:
            self.listed[self.day] = ratio

    @rule()
    def list_the_splits(self):
        self.listed = dict(self.splits)

    @rule()
    def lose_the_listings(self):
        self.listed = {}

    @rule()
    def list_a_split_that_never_happens(self):
        self.days_pass(1)
        self.listed[self.day] = 7

    @rule(back=st.integers(0, 6))
    def blank_a_bar(self, back):
        self.missing = {self.truth.index[self.today - back]}

    @rule(back=st.integers(1, 2))
    def revise_a_bar(self, back):
        self.truth.loc[self.truth.index[self.today - back], "volume"] += 1

    @rule(down=st.booleans())
    def outage(self, down):
        self.down = down

    @rule(table=st.sampled_from(["quotes", "latest_forecasts", "memos"]))
    def damage_a_cache(self, table):
        store = self.home / "store.sqlite"
        self.teardown()
        page = first_page(store, table)
        sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
        overwrite(store, page, b"\xff" * 16)
        self.restart()
        self.desk._engine.context.db.check()

    @precondition(lambda self: not self.down)
    @rule(quantity=st.integers(1, 50))
    def buy(self, quantity):
        self.refresh()
        self.minutes += 1
        id = self.desk.holdings_add("X", quantity, 100)[0].id
        assert id not in self.ids
        self.ids.add(id)
        self.lots[id] = quantity / self.shares

    @precondition(lambda self: self.lots)
    @rule()
    def remove_the_last_purchase(self):
        assert len(self.desk.holdings_remove(self.lots.popitem()[0])) == 1

    @precondition(lambda self: not self.down and self.day in self.splits and self.day not in self.recorded)
    @rule()
    def record_the_split_too(self):
        self.refresh()
        self.recorded.add(self.day)
        self.desk.holdings_record(f"split X {self.splits[self.day]} {self.day.date()}")

    @precondition(lambda self: not self.down and len(self.alerts) < 3)
    @rule(distance=st.sampled_from([-0.3, -0.02, 0.02, 0.3]))
    def set_an_alert(self, distance):
        self.refresh()
        self.minutes += 1
        level = self.truth["close"][self.day] * (1 + distance + len(self.alerts) / 1000)
        kind = "above" if distance > 0 else "below"
        (row,) = self.desk.alerts_add("X", kind, f"{level / self.shares:.8f}")
        self.alerts[row.id] = [kind, level, False]

    @rule()
    def refresh(self):
        self.publish()
        self.desk.watch("X")
        fired, held = self.desk.alerts_check(), self.desk.holdings()
        price, expected = self.truth["close"][self.day], 0
        rows = {row.id: row for row in self.desk.alerts()}
        for id, alert in self.alerts.items():
            assert self.down or not rows[id].waiting
            if not rows[id].waiting:
                kind, level, was_crossed = alert
                assert rows[id].level == pytest.approx(level / self.shares)
                alert[2] = price >= level if kind == "above" else price <= level
                expected += alert[2] and not was_crossed
        assert len(fired) == expected
        for lot in held:
            assert self.down or lot.value is not None, lot.problem
            if lot.value is not None and (lot.source == "Cboe" or not lot.stale):
                assert lot.quantity == pytest.approx(self.lots[lot.id] * self.shares)
                assert lot.value == pytest.approx(self.lots[lot.id] * price)
        if not self.down:
            bars = self.desk._engine.prices.stored("X")
            days = pd.DatetimeIndex(bars.days)
            assert set(days) >= self.seen | {self.day} - self.missing
            assert bars.close == pytest.approx(self.truth["close"][days].to_numpy() / self.shares, rel=1e-4)
            self.seen = set(days)

    @invariant()
    def nothing_of_the_users_is_lost(self):
        engine = self.desk._engine
        assert (
            {lot.id for lot in engine.holdings.contents().book.lots},
            {each.id for each in engine.alerts.all()},
        ) == (
            self.lots.keys(),
            self.alerts.keys(),
        )


@pytest.mark.timeout(3600)
def test_holdings_and_alerts_stay_right(yahoo, home, offline):
    days = pd.DatetimeIndex(offline.prices.calendars.named("XNYS").days)
    sessions = days[(days >= "2025-01-01") & (days < "2026-12-01")]
    soak = float(os.environ.get("STOCKTUI_SOAK_SECONDS", 0))
    end = time.monotonic() + soak
    options = settings(
        max_examples=20 if soak else 8,
        stateful_step_count=40 if soak else 20,
        derandomize=not soak,
        suppress_health_check=list(HealthCheck),
    )
    while True:
        run_state_machine_as_test(lambda: Trader(yahoo, home, sessions), settings=options)
        if time.monotonic() > end:
            break
