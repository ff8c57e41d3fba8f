"""How many requests go to Yahoo, when all is well and when it is not."""

import time
from datetime import UTC, datetime, timedelta
from http.cookiejar import Cookie

import pytest
import yfinance

from stocktui.api.refresh import JOBS
from stocktui.engine.refresh.job import Focus
from stocktui.errors import SourceError
from tests.replay import Listing, rss, walk


def many(yahoo, count):
    names = [f"S{number}" for number in range(count)]
    yahoo.listings |= dict.fromkeys(names, Listing(walk(3, end="2026-12-10"), open=True))
    return names


def to_yahoo(yahoo):
    return [address for address in yahoo.requests if "yahoo.com" in address.split("/")[1]]


class App:
    """Runs the refresh jobs as an open app does, on a clock that skips the rests."""

    def __init__(self, engine, focus, jobs=tuple(JOBS)):
        self.now, self.focus = datetime(2026, 12, 10, 15, tzinfo=UTC), focus
        engine.context.now = lambda: self.now
        self.next = {JOBS[name](engine): self.now for name in jobs}

    def run(self, seconds):
        end = self.now + timedelta(seconds=seconds)
        while (due := min(self.next.values())) < end:
            job, self.now = min(self.next, key=self.next.get), due
            self.next[job] = due + timedelta(seconds=max(job.step(self.focus, print).rest, 0.01))
        self.now = end


def test_a_long_list_keeps_to_the_budget_and_serves_first_what_is_in_view_or_held(engine, yahoo):
    names = many(yahoo, 500)
    engine.ledger_editor.add([engine.ledger_editor.parse("S499 1 1")])
    app = App(engine, Focus("S0", names, visible=names[:20]), ["quotes"])
    app.run(1)
    assert len(engine.quotes.stored(names)) == 500
    yahoo.requests.clear()
    app.run(120)
    assert len(to_yahoo(yahoo)) == 20
    assert [len(yahoo.asked(f"{name}%2C")) for name in ("S7", "S499")] == [20, 20]
    assert not any(quote.stale for quote in engine.quotes.stored(names).values())


def test_earnings_pages_and_news_wait_for_spare_requests(engine, yahoo, monkeypatch):
    monkeypatch.setattr("stocktui.engine.news.polling._SPACING", 0)
    names = many(yahoo, 45)
    app = App(engine, Focus("S0", names))
    app.run(65)
    yahoo.requests.clear()
    app.run(240)
    assert yahoo.asked("calendar/earnings") or yahoo.asked("nexus-finance")
    assert len(to_yahoo(yahoo)) <= 900 * 240 / 3600 + 4


@pytest.mark.parametrize("block", ["drop", "hang", (200, "Blocked")])
def test_a_blocked_cookie_host_is_named_and_charts_are_polled_slowly(engine, yahoo, block, stocktui):
    names = many(yahoo, 30)
    yahoo.answers["fc.yahoo.com"] = block
    app = App(engine, Focus("S0", names), ["quotes"])
    started = time.monotonic()
    app.run(30)
    assert time.monotonic() - started < 30
    assert len(engine.quotes.stored(names)) == 30
    assert len(to_yahoo(yahoo)) <= 30 + 6 + 6
    assert any("fc.yahoo.com" in (state.problem or "") for state in engine.upstream.states())
    assert "fc.yahoo.com" in stocktui("doctor", "--offline").out
    yahoo.answers.clear()
    app.now += timedelta(minutes=15)
    app.next = dict.fromkeys(app.next, app.now)
    app.run(1)
    assert not any(state.problem for state in engine.upstream.states())


def test_the_cookie_and_the_crumb_are_asked_for_once_and_a_new_crumb_when_it_expires(engine, yahoo):
    engine.quotes.refresh(["AAPL"])
    yahoo.requests.clear()
    engine.prices.refresh("AAPL")
    engine.quotes.refresh(["AAPL", "MSFT"])
    assert len(yahoo.requests) == 2
    yahoo.crumb = "second"
    engine.quotes.refresh(["AAPL", "MSFT"])
    assert "crumb=second" in yahoo.requests[-1]
    assert "/v7/finance/quote" in yahoo.requests[-1]


@pytest.mark.parametrize(("failures", "charts"), [(1, 0), (2, 0), (99, 10)])
def test_a_server_error_is_tried_again_and_sets_off_no_storm_of_charts(stocktui, yahoo, failures, charts):
    names = many(yahoo, 100)
    stocktui("quote", "AAPL")
    yahoo.requests.clear()
    yahoo.answers["/v7/finance/quote"] = [(502, "")] * failures
    assert len(stocktui("quote", *names, "--format", "json").rows) == (charts or 100)
    assert (len(yahoo.asked("/chart/")), len(yahoo.asked("/v7/"))) == (charts, min(failures + 1, 3))


def test_a_rate_limit_pauses_all_of_yahoos_hosts(engine, yahoo):
    engine.quotes.refresh(["AAPL"])
    yahoo.answers["/chart/"] = (429, "")
    with pytest.raises(SourceError):
        engine.prices.refresh("AAPL")
    yahoo.requests.clear()
    engine.poller.poll("AAPL")
    with pytest.raises(SourceError, match="rate limited"):
        engine.earnings_dates.refresh("AAPL")
    assert (to_yahoo(yahoo), bool(yahoo.asked("news.google.com"))) == ([], True)


def test_an_earnings_page_with_no_table_is_tried_again_soon(engine, yahoo):
    engine.quotes.refresh(["AAPL", "MSFT"])
    yahoo.listings["MSFT"].reports = [datetime(2026, 10, 28, 16)]
    for symbol in ("AAPL", "MSFT"):
        engine.earnings_dates.refresh(symbol)
    assert engine.earnings_dates.due(["AAPL", "MSFT"]) == []
    later = engine.context.now() + timedelta(minutes=20)
    engine.context.now = lambda: later
    assert engine.earnings_dates.due(["AAPL", "MSFT"]) == ["AAPL"]


@pytest.mark.parametrize(
    "fields",
    [
        {"regularMarketTime": 1e18},
        {"regularMarketTime": -1e12},
        {"exchangeTimezoneName": "Mars/Olympus"},
        {"exchangeTimezoneName": "../x"},
        {"earningsTimestamp": 1e15},
        {"marketState": []},
    ],
)
def test_one_bad_row_spares_the_rest_of_its_batch(stocktui, yahoo, fields):
    yahoo.listings["MSFT"].quote = fields
    rows = stocktui("quote", "AAPL", "MSFT", "GOOG", "--format", "json").rows
    assert {row["symbol"] for row in rows if not row["stale"]} >= {"AAPL", "GOOG"}
    assert yahoo.asked("/chart/") == []


def test_a_saved_cookie_without_a3_is_ignored(engine, yahoo):
    engine.quotes.refresh(["AAPL"])
    cookie = Cookie(
        0, "GUCS", "x", None, False, ".yahoo.com", True, True, "/", True, True, 2**32, False, None, None, {}
    )
    yfinance.cache.get_cookie_cache().store("curlCffi", {".yahoo.com": {"/": {"GUCS": cookie}}})
    engine.quotes.refresh(["MSFT"])
    assert not engine.quotes.stored(["MSFT"])["MSFT"].stale


@pytest.mark.parametrize("name", ["cache_get", "get_raw_json"])
def test_prices_still_come_if_yfinance_renames_a_private_name(stocktui, yahoo, monkeypatch, name):
    kind = yfinance.data.YfData
    if name == "cache_get":
        monkeypatch.setattr(kind, name, kind.get)
    else:
        monkeypatch.delattr(kind, name)
    assert stocktui("quote", "AAPL").code == stocktui("history", "AAPL").code == 0


def test_the_problem_of_a_feed_that_only_stands_in_clears_when_it_is_not_needed(engine, yahoo):
    yahoo.answers = {"nexus-finance": (500, ""), "feeds.finance": (500, rss([]))}
    engine.poller.poll("AAPL")
    yahoo.answers, yahoo.listings["AAPL"].news = {}, [(datetime.now(UTC), "Apple rises")]
    engine.poller.poll("AAPL")
    assert not any(state.problem for state in engine.upstream.all_states())


def test_doctor_tries_each_route_once_and_says_whether_it_was_understood(stocktui, yahoo):
    listing, now = yahoo.listings["AAPL"], datetime.now(UTC)
    listing.elsewhere, listing.reports, listing.news = (
        listing.bars,
        [datetime(2026, 10, 28, 16)],
        [(now, "Apple rises")],
    )
    posts = {"messages": [{"id": 1, "body": "$AAPL up", "created_at": f"{now:%Y-%m-%dT%H:%M:%SZ}"}]}
    yahoo.answers = {"/rss": (200, rss([(now, "Apple falls - Reuters")])), "stocktwits": (200, posts)}
    rows = stocktui("doctor", "--live", "--format", "json").rows
    assert [row["value"].partition(":")[0] for row in rows] == ["understood"] * 14, rows
    assert (
        len(
            [
                each
                for each in yahoo.requests
                if not any(step in each for step in ("/fc.", "crumb?", "/getcrumb", "/guce."))
            ]
        )
        == 14
    )
    yahoo.answers |= {"nasdaq": (200, "<html>"), "/chart/": (200, {"chart": {}}), "fc.yahoo": "drop"}
    result = stocktui("doctor", "--live", "--format", "json")
    failed = {row["name"]: row["value"] for row in result.rows if not row["ok"]}
    assert (result.code, set(failed)) == (
        1,
        {"Nasdaq", "Yahoo chart", "Yahoo quotes", "Yahoo profiles", "Yahoo options", "Yahoo movers"},
    )
    assert "fc.yahoo.com" in failed["Yahoo quotes"]
    assert stocktui("doctor", "--live", "--offline").code == 2
