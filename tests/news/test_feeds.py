import csv
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from stocktui.engine.features.exogenous import daily_sentiment
from stocktui.engine.market.bars import Bars
from stocktui.engine.news import parsing, store
from stocktui.engine.news.headline import FeedItem
from tests.replay import rss


def ago(hours):
    return datetime.now(UTC).replace(microsecond=0, second=7) - timedelta(hours=hours)


def news(stocktui, symbol="AAPL"):
    return stocktui("news", symbol, "--format", "json")


def settings(home, text):
    (home / "config.toml").write_text(f"[network]\npace = 0\ntimeout = 0.5\n[news]\n{text}\n")


def test_someone_elses_story_is_listed_but_does_not_count(stocktui, yahoo, engine):
    yahoo.listings["AAPL"].news = [(ago(1), "Snap plunges on weak sales"), (ago(2), "Apple profit soars")]
    rows = news(stocktui).rows
    assert [(row["relevant"], row["publisher"]) for row in rows] == [
        (False, "Example Wire"),
        (True, "Example Wire"),
    ]
    assert rows[1]["label"] == "positive"
    assert "Snap" not in stocktui("news", "AAPL").out
    apple, microsoft = engine.snapshots.of(["AAPL", "MSFT"])
    assert (apple.mood.count, microsoft.mood) == (1, None)


def test_one_story_from_two_feeds_counts_once_and_stays_when_they_drop_it(stocktui, yahoo):
    yahoo.listings["AAPL"].news = [(ago(3), "Apple raises its dividend")]
    yahoo.answers["news.google.com"] = (200, rss([(ago(2), "UPDATE 2-Apple Raises Its Dividend - Reuters")]))
    (first,) = news(stocktui).rows
    yahoo.listings["AAPL"].news, yahoo.answers = [], {}
    assert news(stocktui).rows == [first]
    assert first["published"] < first["first_seen"]


@pytest.mark.parametrize("failure", [(500, ""), (200, {"errors": []})])
def test_the_rss_feed_stands_in_for_yahoos_news(stocktui, yahoo, failure):
    yahoo.answers = {"nexus-finance": failure, "feeds.finance": (200, rss([(ago(1), "Apple falls")]))}
    result = news(stocktui)
    assert (result.code, [row["title"] for row in result.rows]) == (0, ["Apple falls"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, "<html><p>Hello"), "not a feed"),
        ((200, ""), "empty"),
        ("endless", "over 5 MB"),
        ("hang", "timed out"),
        ((403, ""), "refused"),
    ],
)
def test_a_broken_feed_fails_alone(stocktui, yahoo, home, answer, cause):
    settings(home, 'feeds = ["https://example.org/feed?key=secret"]')
    yahoo.listings["AAPL"].news = [(ago(1), "Apple falls")]
    yahoo.answers["example.org/feed"] = answer
    result = news(stocktui)
    assert (result.code, len(result.rows)) == (0, 1)
    assert "example.org/feed: " in result.err
    assert cause in result.err
    assert "secret" not in result.err


def test_a_general_feed_is_fetched_once_and_shared_out(stocktui, yahoo, home):
    settings(home, 'yahoo = false\nyahoo_rss = false\ngoogle = false\nfeeds = ["https://example.org/all"]')
    yahoo.answers["example.org/all"] = (200, rss([(ago(1), "Apple falls"), (ago(1), "Microsoft rises")]))
    rows = stocktui("news", "AAPL", "MSFT", "--format", "json").rows
    assert [(row["symbol"], row["title"]) for row in rows] == [
        ("AAPL", "Apple falls"),
        ("MSFT", "Microsoft rises"),
    ]
    assert len(yahoo.asked("example.org")) == 1
    assert yahoo.asked("nexus") + yahoo.asked("rss") == []


def test_atom_is_read_and_only_web_links_are_kept():
    atom = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Wire</title><entry>
    <title type="html">&lt;b&gt;AT&amp;amp;T&lt;/b&gt; gains</title><link href="file:///etc/hosts"/>
    <updated>2024-03-01T10:00:00-05:00</updated></entry></feed>"""
    assert parsing.feed(atom, ago(0)) == [FeedItem(1_709_305_200, True, "AT&T gains", "Wire", None)]


def test_nothing_is_from_the_future():
    now = ago(0)
    assert parsing.feed(rss([(ago(-50), "Early")]).encode(), now)[0].published == now.timestamp()


def test_outside_text_stays_text(stocktui, yahoo):
    titles = ["=SUM(A1) Apple [/bold] \x1b[31mred\x1b]0;x\x07 &amp; 苹果 🚀", "Apple plain"]
    yahoo.listings["AAPL"].news = [(ago(n + 1), title) for n, title in enumerate(titles)]
    rows = list(csv.DictReader(io.StringIO(stocktui("news", "AAPL", "--format", "csv").out)))
    assert rows[0]["title"] == "'=SUM(A1) Apple [/bold] red & 苹果 🚀"
    assert "=SUM(A1) Apple [/bold] red & 苹果 🚀" in stocktui("news", "AAPL").out


def test_social_posts_keep_their_own_tags_and_stay_apart(engine, yahoo):
    def post(body, tag=None):
        return {
            "body": body,
            "created_at": f"{ago(1):%FT%TZ}",
            "entities": {"sentiment": tag and {"basic": tag}},
        }

    messages = [post("$AAPL soars to a record", "Bearish"), post("$AAPL soars to a record")]
    yahoo.answers["stocktwits"] = (200, {"messages": messages})
    engine.poller.poll("AAPL")
    assert [(p.label, p.tagged) for p in store.social(engine.context.db, "AAPL").posts] == [
        ("negative", True),
        ("positive", False),
    ]
    assert engine.snapshots.of(["AAPL"])[0].mood is None


def test_a_long_list_causes_no_storm_and_the_selected_symbol_goes_first(engine):
    names, polled = [f"S{number}" for number in range(500)], []
    while symbol := engine.poller.next("S250", names):
        engine.poller.poll(symbol, social=False)
        polled.append(symbol)
    assert polled[0] == "S250"
    assert len(set(polled)) == len(polled) <= 23


def test_a_change_of_scorer_scores_the_archive_again(stocktui, yahoo, home):
    yahoo.listings["AAPL"].news = [(ago(1), "Apple loss narrows")]
    assert news(stocktui).rows[0]["label"] == "positive"
    settings(home, 'scorer = "vader"')
    assert stocktui("news", "AAPL", "--offline", "--format", "json").rows[0]["label"] == "negative"


@pytest.mark.parametrize(
    ("published", "timed", "day"),
    [
        ("2024-03-08T20:59:00", True, "2024-03-08"),  # A minute before a winter close.
        ("2024-03-08T21:00:00", True, "2024-03-11"),  # At the close, so after the weekend.
        ("2024-03-11T20:30:00", True, "2024-03-12"),  # The clocks have changed.
        ("2024-03-28T21:00:00", True, "2024-04-01"),  # Good Friday.
        ("2024-07-03T17:30:00", True, "2024-07-05"),  # After an early close, before a holiday.
        ("2024-03-12T00:00:00", False, "2024-03-13"),  # Only the day is known.
        ("2024-03-12T07:00:00", False, "2024-03-13"),  # Google's midnight.
    ],
)
def test_a_headline_belongs_to_the_first_close_after_it(engine, published, timed, day):
    calendar = engine.prices.calendars.named("XNYS")
    bars = Bars.of("X", "1d", calendar.after(np.datetime64("2024-03-01"), 100), close=1)
    item = FeedItem(int(np.datetime64(published, "s").astype(int)), timed, "")
    scores, counts = daily_sentiment([item.known, 0], [0.5, 1], calendar.ends(bars))
    assert (bars.days[counts > 0].astype(str).tolist(), scores.sum()) == ([day], 0.5)


def test_a_headline_after_the_bell_is_not_known_to_the_sessions_last_hourly_bar(engine):
    bars = Bars.of("X", "1h", ["2024-03-11T18:30", "2024-03-11T19:30", "2024-03-12T13:30"], close=1)
    after_the_bell = int(np.datetime64("2024-03-11T20:05", "s").astype(int))
    _, counts = daily_sentiment([after_the_bell], [1], engine.prices.calendars.named("XNYS").ends(bars))
    assert counts.tolist() == [0, 0, 1]


def test_recorded_feeds_are_read(stocktui, yahoo, engine, real_data):
    def body(name):
        return (real_data / "responses" / name).read_bytes()

    yahoo.answers = {
        "nexus-finance": (200, body("news_graphql_AAPL.derived.json")),
        "stocktwits": (200, body("stocktwits_AAPL.json")),
    }
    stocktui("news", "AAPL")
    rows = news(stocktui).rows
    assert len(rows) == 10
    assert not any(row["relevant"] for row in rows if "Snap" in row["title"] or "Broadcom" in row["title"])
    assert len(store.social(engine.context.db, "AAPL").posts) == 30
    google = parsing.google(body("google_news_reuters.xml"), ago(0))
    assert (len(google), {item.publisher for item in google}) == (100, {"Reuters"})
    assert sum(item.title.endswith("Reuters") for item in google) == 1  # That one names it twice.
    assert sum(not item.timed for item in google) >= 15
    assert len(parsing.feed(body("yahoo_rss_TSLA.xml"), ago(0))) == 20
    assert all(item.url and item.timed for item in parsing.feed(body("cnbc_rss.xml"), ago(0)))


def test_an_item_with_no_date_is_kept_only_once(engine):
    feed = b'<rss version="2.0"><channel><item><title>Apple falls</title></item></channel></rss>'
    assert [engine.archive.add("AAPL", parsing.feed(feed, ago(hours))) for hours in (200, 100)] == [1, 0]
