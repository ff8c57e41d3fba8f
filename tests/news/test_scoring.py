"""When headlines are scored, in what order, and what stands in until then."""

from contextlib import closing

import pytest

from stocktui.api import news
from stocktui.api.session import Session
from stocktui.display import headlines as cells
from stocktui.engine.news import store
from stocktui.engine.news.backlog import Backlog
from stocktui.engine.news.headline import FeedItem, Mood
from stocktui.engine.news.sentiment import Sentiment, scorer
from stocktui.errors import Cancelled


@pytest.fixture
def session():
    with closing(Session("offline")) as opened:
        yield opened


@pytest.fixture
def asked(session, monkeypatch):
    """The titles that have been scored, in order. Each scores 0.5."""
    titles = []

    def score(texts, _subject, _name):
        titles.extend(texts)
        return [Sentiment.of(0.5)] * len(texts)

    monkeypatch.setattr(session.engine.archive.scoring, "score", score)
    return titles


def hourly(session, symbol, count, first=0):
    now = int(session.now().timestamp()) - 60
    return [FeedItem(now - 3600 * age, True, f"{symbol} story {age}") for age in range(first, first + count)]


def keep(session, symbol, count, first=0):
    items = hourly(session, symbol, count, first)
    store.add(session.engine.context.db, symbol, items, session.now(), imported=True)


def test_unscored_news_is_neither_neutral_nor_no_news(session, asked):
    keep(session, "ACME", 3)
    visit = news.NewsVisit(session)
    rows = visit.page(["ACME"], "all", "", 10).rows
    assert rows == news.latest_news(session, "ACME", 10).headlines
    assert ({(row.label, row.score) for row in rows}, asked) == ({(None, None)}, [])
    assert visit.page(["ACME"], "good", "", 10).partial
    visit.page(["ACME"], "all", "", 10)
    visit.score(rows[:2])
    (snapshot,) = session.engine.snapshots.of(["ACME"])
    assert snapshot.mood == Mood(None, 3)
    assert len({cells.mood(each)[0] for each in (snapshot.mood, Mood(0.0, 3), None)}) == 3
    assert [row.score for row in news.archived(session, ["ACME"], "good", "")] == [0.5] * 3
    assert not visit.page(["ACME"], "good", "", 10).partial


def test_the_latest_come_first_then_the_selected_symbol_then_the_newest(session, asked):
    keep(session, "OLD", 300, first=1000)
    keep(session, "NEW", 300)
    keep(session, "SEEN", 300, first=5000)
    backlog, shares = Backlog(session.engine.context, session.engine.archive), []
    backlog.follow(dict.fromkeys(["SEEN", "OLD", "NEW"]))
    while progress := backlog.progress:
        shares.append(progress.share)
        backlog.score_some(["SEEN", "OLD", "NEW"], "SEEN")
    runs = [("SEEN", 60), ("OLD", 60), ("NEW", 60), ("SEEN", 240), ("NEW", 240), ("OLD", 240)]
    assert [title.split()[0] for title in asked] == [symbol for symbol, count in runs for _ in range(count)]
    assert asked[:2] == ["SEEN story 5000", "SEEN story 5001"]
    assert shares == sorted(shares) and shares[0] == 0
    keep(session, "OLD", 1)
    backlog.follow(dict.fromkeys(["SEEN", "OLD", "NEW"]))
    assert backlog.score_some(["OLD"], None) and asked[-1] == "OLD story 0"


def test_a_models_scores_are_complete_and_a_cancelled_run_resumes(session, asked):
    keep(session, "ACME", 120)
    archive, seen = session.engine.archive, []
    with pytest.raises(Cancelled):
        archive.scores("ACME", 0, progress=seen.append, cancelled=lambda: bool(seen))
    assert str(seen[0]) == "scoring ACME: 50 of 120 headlines"
    assert archive.scores("ACME", 0)[1] == [0.5] * 120
    assert len(asked) == 120


def test_off_topic_headlines_cost_no_scoring(session, asked):
    session.engine.archive.add("AAPL", [*hourly(session, "Apple", 2), *hourly(session, "Snap", 5)])
    assert len(session.engine.archive.scores("AAPL", 0)[1]) == len(asked) == 2


def test_a_files_headlines_are_scored_once(session, asked):
    items = hourly(session, "ACME", 70)
    archive = session.engine.archive
    assert archive.scores_of("ACME", items) == archive.scores_of("ACME", items)
    assert len(asked) == 70


def test_vader_can_be_asked_for_without_changing_the_archive(session):
    titles = ["Apple wins great praise", "Snap is terrible"]
    session.engine.archive.add("AAPL", [FeedItem(1_600_000_000, False, title) for title in titles])
    expected = [1_600_086_400], [scorer("vader").score(titles)[0].score]
    assert session.engine.archive.scores("AAPL", 0, scorer="vader") == expected
    assert session.engine.context.db.read("SELECT count(score) FROM headlines") == [(0,)]
