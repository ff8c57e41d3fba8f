"""Filling the archive from Google News."""

import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote_plus

import pytest

import stocktui as package
from stocktui.api.backfill import backfill_news
from stocktui.api.news import NewsApi
from stocktui.api.session import Session
from stocktui.engine.news.backfill import days_in
from stocktui.web.openapi import offered
from tests.replay import PACIFIC, Listing, rss, walk


def stories(days, each=1):
    morning = datetime.now(PACIFIC).replace(hour=7, minute=30, second=0, microsecond=0)
    return [
        ((morning - timedelta(days=back)).astimezone(UTC), f"Apple story {number} of day {back}")
        for back in range(1, days + 1)
        for number in range(each)
    ]


def windows(yahoo):
    return [re.search(r"after:\S+ before:[\d-]+", unquote_plus(each))[0] for each in yahoo.asked("after%3A")]


@pytest.fixture
def session(yahoo, home):
    (home / "config.toml").write_text('[network]\npace = 0\n[news]\nscorer = "vader"\n')
    with closing(Session()) as opened:
        yield opened


def stored(session):
    return {each.title: each for each in session.engine.archive.search(["AAPL"])}


def test_the_command_fills_the_period_and_gives_the_terms(stocktui, yahoo, session):
    yahoo.listings["AAPL"].past_news = stories(200)
    result = stocktui("news", "AAPL", "--backfill", "3m", "--format", "json")
    assert (result.code, len(result.rows)) == (0, 50)
    assert "personal, non-commercial" in result.err
    assert (
        {title for _, title in stories(91)} <= stored(session).keys() <= {title for _, title in stories(93)}
    )
    assert len(windows(yahoo)) == 14


def test_nothing_old_is_asked_for_unless_the_user_chose_it(stocktui, yahoo):
    stocktui("news", "AAPL")
    assert windows(yahoo) == []
    assert "backfill" not in offered(NewsApi.news)


def test_a_full_window_is_asked_for_again_in_parts(yahoo, session):
    yahoo.listings["AAPL"].past_news = stories(20, each=30)
    assert backfill_news(session, ["AAPL"], "20d")[0].added == len(stored(session)) == 600


def test_a_day_that_overflows_by_itself_ends_too(yahoo, session):
    yahoo.listings["AAPL"].past_news = stories(2, each=120)
    (row,) = backfill_news(session, ["AAPL"], "2d")
    assert row.days_left == 0 and row.added >= 100


def test_an_old_item_counts_only_once_its_day_has_ended(yahoo, session):
    published = stories(20)[-1][0]
    # Now and then Google leaves a time on an old item.
    yahoo.answers["after%3A"] = [(200, rss([(published, "Apple keeps its time")]))]
    yahoo.listings["AAPL"].past_news = [(published, "Apple loses its time")]
    backfill_news(session, ["AAPL"], "1m")
    known, _ = session.engine.archive.scores("AAPL", 0)
    midnight = published.astimezone(PACIFIC).replace(hour=0, minute=0).timestamp()
    assert known == [midnight + 86_400] * 2


def test_it_resumes_after_a_cancel_and_asks_for_no_settled_day_twice(yahoo, session):
    yahoo.listings["AAPL"].past_news = stories(70)
    seen = []
    (first,) = backfill_news(session, ["AAPL", "MSFT"], "10w", seen.append, lambda: len(windows(yahoo)) == 4)
    assert (first.days_left, [each.done for each in seen]) == (43, [0, 6, 13, 20, 27])
    with package.open() as desk:
        assert "AAPL: 42 past headlines added" in desk.news("AAPL", backfill="10w").notes
    assert len(stored(session)) == 70
    assert len(set(windows(yahoo))) == len(windows(yahoo)) == 12


@pytest.mark.parametrize("failure", [(429, ""), (503, ""), (200, "<html>Before you continue")])
def test_a_failure_keeps_what_came_and_the_next_run_fills_the_gap(stocktui, yahoo, session, failure):
    yahoo.listings["AAPL"].past_news = stories(30)
    yahoo.answers["after%3A"] = [None, failure]
    result = stocktui("news", "AAPL", "--backfill", "30d")
    assert (result.code, len(windows(yahoo))) == (1, 2)
    assert "stopped early (Google News: " in result.err and "24 days left" in result.err
    assert stocktui("news", "AAPL", "--backfill", "30d").code == 0
    assert len(stored(session)) == 30


def test_every_request_keeps_to_the_pace(yahoo, home):
    (home / "config.toml").write_text("[network]\npace = 0.02\n")
    with closing(Session()) as session:
        session.engine.quotes.refresh(["AAPL"])
        start = time.monotonic()
        backfill_news(session, ["AAPL"], "4w")
    assert time.monotonic() - start >= 0.12 * (len(windows(yahoo)) - 1) > 0.4


def test_a_small_company_is_looked_for_beyond_the_wires(yahoo, session):
    yahoo.listings["ZZQ"] = Listing(walk(), "Zenquist Inc.")
    backfill_news(session, ["AAPL", "ZZQ"], "1d")
    assert ["reuters" in each for each in yahoo.asked("after%3A")] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("AAPL --backfill soon", 2, "--backfill: give a period"),
        ("AAPL --backfill 0d", 2, "give a period"),
        ("AAPL --backfill 99y", 2, "longest period is 20y"),
        ("AAPL --backfill 1y --offline", 2, "offline"),
        ("NOPE --backfill 1y", 1, "NOPE"),
    ],
)
def test_what_cannot_be_done_is_refused_before_google_is_asked(stocktui, yahoo, arguments, code, cause):
    result = stocktui("news", *arguments.split())
    assert (result.code, windows(yahoo)) == (code, [])
    assert cause in result.err


def test_periods_are_read_as_people_write_them():
    assert [days_in(text) for text in ("90d", "2W", "6mo", " 1y", "2 years")] == [90, 14, 183, 365, 730]
