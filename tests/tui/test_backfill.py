"""The News screen while headlines are fetched and scored."""

import threading

from stocktui.engine.news.scoring import Scoring
from stocktui.engine.news.sentiment import Sentiment
from tests.news.test_backfill import stories, windows


async def test_one_key_fetches_past_headlines_and_stops_that(opened, yahoo, home):
    (home / "config.toml").write_text('[network]\npace = 0.02\n[news]\nscorer = "vader"\n')
    yahoo.listings["AAPL"].past_news = stories(30)
    async with opened() as trader:
        await trader.press("3", "b")
        await trader.sees("Google's terms")
        await trader.type("soon")
        await trader.sees("give a period")
        assert windows(yahoo) == []
        await trader.type("10y")
        await trader.sees("fetching AAPL: ", "of 3,652 days", "Apple story 0 of day 1")
        await trader.press("b")
        await trader.sees("past headlines added")
        assert not trader.app.state.tasks


async def test_keys_work_while_headlines_wait_for_their_scores(opened, yahoo, monkeypatch):
    ready = threading.Event()

    def score(_self, texts, _subject, _name):
        ready.wait(20 if texts else 0)
        return [Sentiment.of(0.5)] * len(texts)

    monkeypatch.setattr(Scoring, "score", score)
    monkeypatch.setattr(Scoring, "words", lambda *_: [])
    yahoo.listings["AAPL"].news = stories(3)
    async with opened() as trader:
        await trader.press("3")
        await trader.sees("unscored", "Apple story 0 of day 3")
        await trader.press("f")
        await trader.sees("0 found so far")
        ready.set()
        await trader.sees("+0.50", "3 found")
