"""Searching and filtering the archive, and which stories are unread."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from stocktui.api import news
from stocktui.api.session import Session
from stocktui.engine.news import store
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.runtime import memos

START = int(datetime(2020, 1, 1, tzinfo=UTC).timestamp())


@pytest.fixture
def session(home):
    (home / "config.toml").write_text('[news]\nscorer = "vader"\n')
    with closing(Session("offline")) as opened:
        yield opened


def keep(session, titles, symbol="ACME", apart=60):
    items = [FeedItem(START + apart * number, True, title, "Wire") for number, title in enumerate(titles)]
    store.add(session.engine.context.db, symbol, items, session.now(), imported=True)


def titles(rows):
    return {row.title for row in rows}


@pytest.mark.parametrize("apart", [60, 0], ids=["in turn", "at one time"])
def test_a_filter_finds_every_match_however_far_back(session, apart):
    bad = [f"Acme plunges after fraud probe no{number}" for number in range(642)]
    keep(session, [*bad, *(f"Acme meets on day{number}" for number in range(3163))], apart=apart)
    assert len(news.archived(session, ["ACME"], "bad", "")) == 642
    page = news.NewsVisit(session).page(["ACME"], "bad", "", 1000)
    assert (len(page.rows), titles(page.rows), page.more) == (642, set(bad), False)
    assert news.NewsVisit(session).page(["ACME"], "all", "", 1000).more
    assert len(news.archived(session, ["ACME"], "all", "")) == 3805


def test_a_search_of_the_whole_list_reaches_each_symbols_oldest_story(session):
    for symbol in ("ACME", "BETA"):
        keep(session, ["A needle", *(f"Hay {number}" for number in range(900))], symbol)
    assert [row.symbol for row in news.archived(session, ["ACME", "BETA"], "all", "needle")] == [
        "ACME",
        "BETA",
    ]


def test_a_search_waits_for_no_score(session):
    keep(session, ["A needle", *(f"Hay {number}" for number in range(20_000))])
    visit, db = news.NewsVisit(session), session.engine.context.db
    assert [len(visit.page(["ACME"], "all", text, 1000).rows) for text in ("needle", "hay")] == [1, 1000]
    assert db.read("SELECT count(*) FROM headlines WHERE judge IS NOT NULL")[0][0] == 0


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("macy's", "Macy’s closes stores"),
        ("macy’s", "Macy's closes stores"),
        ("électricité", "ÉLECTRICITÉ de France rises"),
        ("electricite", "Électricité de France rises"),
        ("NESTLÉ", "Nestle rises"),
        ("rises  france wire", "France rises"),
        ("year-end", "Year–end rally"),
        ("100%", "Up 100% today"),
    ],
)
def test_a_search_ignores_case_accents_quotes_and_order(session, text, title):
    keep(session, [title, "Société Générale is up 1000 points"])
    assert titles(news.archived(session, ["ACME"], "all", text)) == {title}


def test_a_story_is_unread_until_the_visit_that_showed_it_ends(session):
    def unread(visit, symbol="ACME", text=""):
        return titles(visit.page([symbol], "all", text, 10).unread)

    keep(session, ["Before"])
    first = news.NewsVisit(session)
    assert unread(first) == set()
    keep(session, ["During"])
    keep(session, ["Elsewhere"], "BETA")
    assert unread(first) == unread(first) == {"During"}
    assert unread(news.NewsVisit(session)) == unread(news.NewsVisit(session), "BETA", "hidden") == set()
    assert unread(news.NewsVisit(session), "BETA") == {"Elsewhere"}


def test_the_time_of_the_last_look_that_was_kept_by_an_earlier_release_counts(session):
    memos.put(session.engine.context.db, "news seen", datetime(2020, 1, 1, tzinfo=UTC))
    keep(session, ["Since"])
    assert titles(news.NewsVisit(session).page(["ACME"], "all", "", 10).unread) == {"Since"}
