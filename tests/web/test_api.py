"""The JSON API of `stocktui web`."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from stocktui.api.desk import Desk
from stocktui.api.session import Session
from stocktui.engine.runtime import limits
from stocktui.errors import UsageError
from tests.replay import walk


def get(address, **options):
    try:
        answer = urlopen(Request(address, **options), timeout=60)
    except HTTPError as error:
        answer = error
    with answer:
        body = answer.read()
        is_json = answer.headers.get_content_type() == "application/json"
        return answer.status, json.loads(body) if is_json else body, answer.headers


@pytest.mark.parametrize(
    ("route", "command"),
    [
        ("forecast?symbols=AAPL,nvda&horizon=1,5", "forecast AAPL NVDA --horizon 1,5"),
        ("plan?symbols=AAPL&stop=5%25&target=190&risk=500", "plan AAPL --stop 5% --target 190 --risk 500"),
        ("plan?symbols=AAPL&stop=+5%25", "plan AAPL --stop +5%"),
        (
            "forecast?symbols=AAPL&last=170&at=2023-09-21T17:00+02:00",
            "forecast AAPL --last 170 --at 2023-09-21T15:00Z",
        ),
        ("forecast?symbols=AAPL&as_of=2023-04-28&price=180", "forecast AAPL --as-of 2023-04-28 --price 180"),
        ("quote?symbols=AAPL&symbols=META", "quote AAPL META"),
        ("watch?list=sample&sort=day&reverse=true", "watch --sort day --reverse"),
        ("history?symbols=AAPL&interval=1mo", "history AAPL --interval 1mo"),
        (
            "sentiment?texts=Profit+soars,+again&scorer=vader",
            ["sentiment", "Profit soars, again", "--scorer", "vader"],
        ),
        ("explore?view=correlation", "explore --view correlation"),
        ("models_show?name=quantile-lstm", "models show quantile-lstm"),
        ("earnings?symbols=AAPL&start=2023-01-01", "earnings AAPL --start 2023-01-01"),
        (
            "options?symbols=AAPL&premium=4.5&expiry=2023-09-29",
            "options AAPL --premium 4.5 --expiry 2023-09-29",
        ),
        ("screen?expression=rsi(14)%3C40&as_of=2022-06-16", "screen rsi(14)<40 --as-of 2022-06-16"),
        (
            "backtest?symbols=AAPL&rule=close%3Esma(50)&cost=0.1",
            "backtest AAPL --rule close>sma(50) --cost 0.1",
        ),
        ("holdings", "holdings"),
        ("portfolio?view=summary&period=1Y", "portfolio --view summary --period 1Y"),
        ("risk?symbols=AAPL,NVDA&amounts=5000,-2000", "risk AAPL NVDA --amounts 5000,-2000"),
        ("today", "today"),
        ("company?symbols=AAPL,NVDA", "company AAPL NVDA"),
    ],
)
def test_a_route_gives_its_commands_json(served, stocktui, route, command):
    words = command.split() if isinstance(command, str) else command
    assert get(f"{served.address}api/{route}")[:2] == (
        200,
        stocktui(*words, "--demo", "--format", "json").rows,
    )


def test_the_description_has_only_read_only_routes_and_their_rows_fields(served):
    document = get(f"{served.address}api/openapi.json")[1]
    assert served.token not in json.dumps(document)
    assert set(document["paths"]) == {
        *(
            "/alerts",
            "/alerts_history",
            "/backtest",
            "/company",
            "/earnings",
            "/today",
            "/evaluate",
            "/explore",
            "/forecast",
            "/history",
            "/holdings",
            "/lists",
            "/options",
            "/portfolio",
            "/risk",
            "/plan",
            "/screen",
        ),
        *("/models", "/models_recipes", "/models_show", "/news", "/quote", "/sentiment", "/watch"),
    }
    parameters = [each for path in document["paths"].values() for each in path["get"]["parameters"]]
    assert all(each["description"] for each in parameters)
    assert not {each["name"] for each in parameters} & {"earnings", "headlines", "file", "output", "sources"}
    for route, row in (("forecast?symbols=AAPL", "ForecastRow"), ("watch", "WatchRow")):
        schema = document["components"]["schemas"][row]
        assert list(get(f"{served.address}api/{route}")[1][0]) == list(schema["properties"])


@pytest.mark.parametrize(
    ("route", "named"),
    [
        ("forecast", "symbols"),
        ("forecast?symbols=", "symbols"),
        ("forecast?symbols=AAPL&horizon=21", "horizon"),
        ("forecast?symbols=AAPL&horizon=soon", "horizon"),
        ("forecast?symbols=AAPL&as_of=May", "as_of"),
        ("forecast?symbols=AAPL&price=nan", "price"),
        ("forecast?symbols=AAPL&price=1&price=2", "price"),
        ("forecast?symbols=AAPL&model=../store", "model"),
        ("forecast?symbols=AAPL&interval=7x", "interval"),
        ("forecast?symbols=AAPL&horizons=1", "horizons"),
        ("forecast?symbols=AAPL&earnings=dates.csv", "earnings"),
        ("quote?list=none", "list"),
        ("evaluate?symbols=AAPL&live=maybe", "live"),
        ("explore?view=all", "view"),
        ("models_show", "name"),
        ("models_show?name=../store", "name"),
        ("models_recipes?name=none", "name"),
        ("quote?symbols=" + ",".join(f"S{n}" for n in range(1001)), "symbols"),
        ("forecast?list=Sample&since=2000-01-01&horizon=" + ",".join(map(str, range(1, 21))), "symbols"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_parameter_gets_a_400_that_names_it(served, route, named):
    status, body, _ = get(f"{served.address}api/{route}")
    assert (status, body["parameter"], named in body["error"]) == (400, named, True)


@pytest.mark.parametrize(
    "route", ["train?symbols=AAPL", "alerts_check", "alerts_add", "import_files", "close", ""]
)
def test_nothing_that_changes_anything_is_offered(served, route):
    assert get(f"{served.address}api/{route}")[0] == 404


def test_the_guards_of_the_app_cover_the_api(served):
    route = f"{served.address}api/holdings"
    assert get(f"{served.origin}/api/holdings")[0] == 403
    assert get(route, headers={"Origin": "http://example.org"})[0] == 403
    assert get(route, headers={"Host": "example.org"})[0] == 403
    assert get(route, method="POST")[0] == 405


def test_one_symbols_failure_spares_the_others(served):
    status, rows, headers = get(f"{served.address}api/quote?symbols=NOPE,AAPL")
    assert (status, len(rows), json.loads(headers["Stocktui-Failures"])) == (
        200,
        1,
        ["NOPE: no quote is stored"],
    )
    assert get(f"{served.address}api/quote?symbols=NOPE")[:2] == (
        404,
        {"error": "NOPE: no quote is stored", "parameter": None, "notes": []},
    )


def test_a_symbol_is_never_read_as_a_file(serve, tmp_path):
    for name in ("MINE", "mine.csv"):
        walk().to_csv(tmp_path / name)
    served = serve("--demo", cwd=tmp_path)
    for name, status in (("MINE", 404), ("mine.csv", 400), (tmp_path / "MINE", 400)):
        assert get(f"{served.address}api/history?symbols={name}")[0] == status


def test_a_token_in_the_settings_outlasts_a_restart(serve, home, stocktui):
    (home / "config.toml").write_text(f'[web]\ntoken = "{"a1" * 12}"\n')
    assert [serve("--demo").token for _ in range(2)] == ["a1" * 12] * 2
    (home / "config.toml").write_text('[web]\ntoken = "short"\n')
    result = stocktui("web", "--demo")
    assert (result.code, "web.token" in result.err, "short" in result.err) == (2, True, False)


def test_prices_move_and_a_slow_request_holds_up_no_other(serve, yahoo, home):
    (home / "config.toml").write_text("[network]\npace = 0\ntimeout = 60\n")
    api = f"{serve(upstream=yahoo.url).address}api/"
    assert get(f"{api}forecast?symbols=AAPL")[0] == 200
    yahoo.answers["chart/MSFT"] = "hang"
    with ThreadPoolExecutor() as threads:
        slow = [threads.submit(get, f"{api}history?symbols=MSFT") for _ in range(6)]
        while len(yahoo.asked("chart/MSFT")) < 6:
            time.sleep(0.01)
        yahoo.listings["AAPL"].quote = {"regularMarketPrice": 123.5}
        assert get(f"{api}quote?symbols=AAPL")[1][0]["price"] == 123.5
        assert get(f"{api}forecast?symbols=NVDA")[0] == 200
        assert not any(each.done() for each in slow)
        yahoo.stopped.set()


def test_a_risk_is_limited_by_the_forecasts_behind_its_few_rows(monkeypatch):
    monkeypatch.setattr(limits, "REMOTE_FORECASTS", 1_000)
    with Desk(Session("demo", remote=True)) as desk:
        assert desk.risk("AAPL", "NVDA", amounts="1,1", since="2023-09-01")
        with pytest.raises(UsageError, match="`since`"):
            desk.risk("AAPL", "NVDA", amounts="1,1", view="record")
