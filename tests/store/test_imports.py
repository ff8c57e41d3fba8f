import pandas as pd
import pytest

from tests.replay import walk


@pytest.fixture
def prices(tmp_path):
    def write(frame, name="MINE.csv"):
        frame.to_csv(tmp_path / name)
        return tmp_path / name

    return write


def stored(stocktui, symbol):
    return [row["close"] for row in stocktui("history", symbol, "--offline", "--format", "json").rows]


def test_an_import_can_be_quoted_and_forecast_and_is_never_fetched(stocktui, yahoo, prices):
    bars = walk(300)
    assert stocktui("import", prices(bars), "--symbol", "aapl", "--currency", "EUR").code == 0
    (quote,) = stocktui("quote", "AAPL", "--format", "json").rows
    assert (quote["price"], quote["currency"], quote["stale"]) == (bars["close"].iloc[-1], "EUR", True)
    assert stocktui("forecast", "AAPL", "--format", "json").rows[0]["close"] == bars["close"].iloc[-1]
    assert yahoo.requests == []
    stocktui("import", "--remove", "AAPL")
    assert len(stocktui("history", "AAPL", "--format", "json").rows) == 400


def test_fetched_bars_are_replaced_only_when_asked(stocktui, yahoo, prices):
    stocktui("history", "AAPL")
    fetched, file = stored(stocktui, "AAPL"), prices(walk(20, seed=9), "AAPL.csv")
    refused = stocktui("import", file)
    assert (refused.code, stored(stocktui, "AAPL")) == (1, fetched)
    assert "--replace" in refused.err
    assert (stocktui("import", file, "--replace").code, len(stored(stocktui, "AAPL"))) == (0, 20)


def test_a_later_file_extends_an_import_only_if_the_two_agree(stocktui, prices):
    bars = walk(30)
    stocktui("import", prices(bars[:20]))
    assert stocktui("import", prices(bars[15:] * 2)).code == 1
    assert stocktui("import", prices(bars[15:])).code == 0
    assert stored(stocktui, "MINE") == bars["close"].tolist()


def test_an_import_is_all_or_nothing(stocktui, yahoo, tmp_path):
    stocktui("history", "MSFT")
    file = tmp_path / "many.csv"
    file.write_text(
        "symbol,date,close\nAAA,2024-01-02,1\nAAA,2024-01-03,2\nMSFT,2024-01-02,3\nMSFT,2024-01-03,4\n"
    )
    assert stocktui("import", file).code == 1
    assert stored(stocktui, "AAA") == []


def test_headlines_are_imported_once(stocktui, tmp_path):
    file = tmp_path / "news.csv"
    rows = ["2024-01-02 15:00:10+00:00,ZZZ,Profit soars 27 %", "2024-01-03 15:00:10+00:00,ZZZ.,Sales plunge"]
    file.write_text("\n".join(["PUBLISHED,SYMBOL,HEADLINE", *rows]))
    assert [stocktui("import", file, "--format", "json").rows[0]["count"] for _ in range(2)] == [2, 0]
    rows = stocktui("news", "ZZZ", "--offline", "--format", "json").rows
    assert [(row["title"], row["label"]) for row in rows] == [
        ("Sales plunge", "negative"),
        ("Profit soars 27 %", "positive"),
    ]


def test_every_real_download_can_be_imported(stocktui, real_data):
    for path in (real_data / "downloads").iterdir():
        result = stocktui("import", path, "--replace", "--format", "json")
        assert result.code == 0, result.err
        assert len(stored(stocktui, result.rows[0]["symbol"])) == result.rows[0]["count"]


@pytest.mark.parametrize("fetched_before", [True, False])
@pytest.mark.parametrize("offline", [[], ["--offline"]])
def test_a_symbol_that_is_followed_stays_live_and_the_file_takes_another_name(
    stocktui, yahoo, prices, fetched_before, offline
):
    stocktui("holdings", "add", "AAPL", "1", "1", "--offline")
    if fetched_before:
        stocktui("holdings")
    result = stocktui("import", prices(walk(20, seed=9), "AAPL.csv"), "--replace", *offline)
    held = stocktui("holdings", "--format", "json")
    assert "FILE_AAPL" in result.err + held.err
    assert (held.rows[0]["value"], held.rows[0]["stale"]) == (
        yahoo.listings["AAPL"].bars["close"].iloc[-1],
        False,
    )
    assert (len(stored(stocktui, "AAPL")), len(stored(stocktui, "FILE_AAPL"))) == (400, 20)
    assert stocktui("quote", "FILE_AAPL", "--format", "json").rows[0]["source"] == "file"


def test_a_followed_name_that_no_source_lists_is_the_files_own(stocktui, yahoo, prices):
    stocktui("holdings", "add", "MINE", "2", "1", "--offline")
    minutes = walk(500).set_axis(
        pd.date_range("2024-01-02 14:30", periods=500, freq="min", tz="UTC", name="date")
    )
    assert stocktui("import", prices(minutes), "--currency", "USD").code == 0
    (lot,) = stocktui("holdings", "--format", "json").rows
    assert (lot["value"], lot["problem"]) == (2 * minutes["close"].iloc[-1], None)
