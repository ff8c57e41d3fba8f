"""The examples here are made up and model-labelled."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.news.relevance import subject

# A paragraph is a symbol with Yahoo's name for it, then headlines that are (+) and are not (-) about it.
CASES = Path(__file__).with_name("relevance_cases.txt").read_text(encoding="utf-8").split("\n\n")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split()[0])
def test_a_headline_counts_only_if_it_is_about_the_symbol(case):
    heading, *lines = case.splitlines()
    symbol, _, name = heading.partition(" ")
    known = subject(symbol, name or None)
    assert [("+ " if known.is_in(line[2:]) else "- ") + line[2:] for line in lines] == lines


def test_aliases_are_plain_text_in_any_case():
    known = subject("ZZZZ", None, ["Oracle of Omaha", "C++ (beta)", "", " "])
    assert known.is_in("The ORACLE OF OMAHA speaks") and known.is_in("New c++ (beta) tools")
    assert not known.is_in("Nothing here, at all.")


def test_a_publisher_is_not_a_subject():
    assert not subject("TRI", "Thomson Reuters Corporation", ["Reuters"]).is_in("Oil rises - Reuters")


@given(
    symbol=st.sampled_from(["A", "GS", "X.L", "^X", "X=F", "X=X", "X-USD"]), name=st.text(), title=st.text()
)
def test_any_name_and_title_give_spans_inside_the_title(symbol, name, title):
    title = f"{title} {name}"
    assert all(0 <= start < end <= len(title) for start, end in subject(symbol, name, [name]).mentions(title))


def test_the_recorded_apple_feed_loses_its_strays(real_data):
    recording = (real_data / "responses" / "news_graphql_AAPL.derived.json").read_text()
    titles = re.findall(r'"title"\s*:\s*"(.*?)"', recording)
    about = list(filter(subject("AAPL", "Apple Inc.").is_in, titles))
    assert any("Snap" in title for title in titles) and any("Broadcom" in title for title in titles)
    assert about == [title for title in titles if "Apple" in title or "iPhone" in title]
