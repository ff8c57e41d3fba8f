"""A model that reads headlines, once a symbol uses it."""

from contextlib import closing
from datetime import timedelta

import pytest

from stocktui.api.refresh import Focus, RefreshScheduler
from stocktui.api.session import Session
from stocktui.api.training import TrainingApi
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.news.scoring import Scoring
from stocktui.engine.news.sentiment import Sentiment


@pytest.fixture
def scored(monkeypatch):
    """The titles that have been scored."""
    titles = []

    def score(_self, texts, _subject, _name):
        titles.extend(texts)
        return [Sentiment.of(0.5)] * len(texts)

    monkeypatch.setattr(Scoring, "score", score)
    return titles


def add_stories(session, name, ages):
    now = int(session.now().timestamp())
    items = [FeedItem(now - int(age * 86_400), True, f"{name} story {n}") for n, age in enumerate(ages)]
    session.engine.archive.add("AAPL", items, imported=True)


@pytest.fixture
def session(yahoo, scored):
    with closing(Session("live")) as opened:
        add_stories(opened, "Old", range(365))
        TrainingApi(opened).train("AAPL", recipe="tiny", inputs="close,sentiment", name="mine", use=True)
        yield opened


def test_in_the_app_no_forecast_waits_for_a_long_run_of_scoring(session, scored):
    scheduler, forecasts = RefreshScheduler(session), session.engine.forecasts
    focus = Focus("AAPL", ("AAPL",), quoted=True)
    for job in scheduler.start_due(focus):
        scheduler.finish(job, None)
    add_stories(session, "New", [1 + n / 100 for n in range(1000)])
    scored.clear()
    waiting = forecasts.at_close("AAPL")
    assert len(scored) < 200 and waiting.model == "quantile-lstm"
    assert waiting.notes == ("AAPL: mine waits for its headlines to be scored; quantile-lstm stands in",)
    while (result := scheduler.step("scoring", focus)).changed:
        scheduler.finish("scoring", result)
    assert "inputs" in scheduler.start_due(focus)
    assert forecasts.at_close("AAPL").notes == ("AAPL: mine looks only 1 bar ahead; quantile-lstm stands in",)


def test_a_command_fetches_the_headlines_that_it_reads(session, scored, yahoo, stocktui):
    yahoo.listings["AAPL"].news = [(session.now() - timedelta(days=6), "Apple wins a large order")]
    for _ in range(2):
        assert stocktui("forecast", "AAPL", "--horizon", 1, "--format", "json").rows[0]["model"] == "mine"
    assert "Apple wins a large order" in scored and len(yahoo.asked("nexus-finance")) == 1
