"""From typed names and symbols to listings."""

from contextlib import closing

import pytest

from stocktui.api.session import Session
from stocktui.api.symbols import SymbolFinder
from stocktui.errors import StocktuiError
from tests.replay import Listing, walk

MORE = {
    "TSLA": "Tesla, Inc.", "JPM": "JPMorgan Chase & Co.", "JP": "Jupai Holdings", "BRK-B": "Berkshire",
    "BEST": "BEST Inc.", "BUY": "USCF Fund", "BBY": "Best Buy Co.", "FBK": "FB Corp.", "NESN.SW": "Nestlé",
}  # fmt: skip


@pytest.fixture
def resolve(yahoo):
    yahoo.listings |= {symbol: Listing(walk(20), name) for symbol, name in MORE.items()}
    search = yahoo.search
    nicknames = {"jp morgan": "jpm", "google": "alphabet", "nestle": "nestlé"}
    yahoo.search = lambda text: search(nicknames.get(text, text))
    with closing(Session()) as session:
        yield lambda text: SymbolFinder(session).resolve(text)


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Tesla, Inc.", "TSLA"),
        ("JP MORGAN", "JPM"),
        ("tesla, apple", "TSLA AAPL"),
        ("TESLA; Tesla, Inc., NESTLE", "TSLA NESN.SW"),
        ("google", "GOOG"),
        ("GOOGLE, NESN.SW", "GOOG NESN.SW"),
        ("best buy", "BBY"),
        ("BEST BUY", "BEST BUY"),
        ("tsla msft", "TSLA MSFT"),
        ("brk.b, $aapl", "BRK-B AAPL"),
    ],
)
def test_names_and_symbols_are_resolved(resolve, text, symbols):
    resolved = resolve(text)
    assert (resolved.symbols, resolved.notes) == (symbols.split(), [])


def test_what_the_source_does_not_know_is_left_out_and_named(resolve):
    resolved = resolve("TSLA NOPE, FB, no such company")
    assert (resolved.symbols, resolved.notes) == (
        ["TSLA"],
        ["Yahoo does not know 'NOPE', 'FB', 'no such company'."],
    )
    with pytest.raises(StocktuiError, match="does not know"):
        resolve("NOPE")


def test_half_of_a_name_is_not_added_when_the_search_fails(resolve, yahoo):
    yahoo.answers["/finance/search"] = (500, "")
    with pytest.raises(StocktuiError, match="Cannot look up 'JP MORGAN'"):
        resolve("JP MORGAN")


def test_a_list_costs_one_request_for_quotes_and_few_searches(resolve, yahoo):
    assert len(resolve(" ".join(MORE)).symbols) == len(MORE)
    assert (len(yahoo.asked("/finance/quote")), yahoo.asked("/search")) == (1, [])
    resolved = resolve(", ".join(["TSLA", *(f"company {number}" for number in range(40))]))
    assert (len(yahoo.asked("/search")), resolved.notes[-1]) == (8, "Only 8 names are looked up at once.")


def test_without_the_source_only_what_is_spelled_as_a_symbol_is_taken(resolve, yahoo):
    yahoo.answers[""] = "drop"
    resolved = resolve("tsla AMD, vod.l, JP MORGAN, Tesla, Inc.")
    assert (resolved.found, resolved.unchecked) == ([], ["TSLA", "AMD", "VOD.L"])
    assert resolved.notes[0].startswith("Cannot look up 'JP MORGAN', 'Tesla, Inc.'")
