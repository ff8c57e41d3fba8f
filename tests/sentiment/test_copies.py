import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.news.copies import story_key

STORY = "Nestle's U.S. sales rise 5% to $2.5 billion, beating P&G"


@pytest.mark.parametrize(
    "copy",
    [
        STORY.upper(),
        f"“{STORY}.”",
        f"{STORY} - Reuters",
        f"{STORY} | The Motley Fool",
        f"{STORY} By Investing.com",
        f"{STORY} -sources - Bloomberg.com",
        f"{STORY}, sources say",
        f"{STORY} (NSRGY, PG)",
        f"UPDATE 2-{STORY}",
        f"RPT-EXCLUSIVE-{STORY}",
        f"Exclusive: {STORY}",
        f"(Reuters) - {STORY}",
        "Nestlé’s US sales  rise 5 pct to $2.5 bln beating P&amp;G",
        "Nestle's (OTC:NSRGY) US Sales Rise 5 Percent To $2.5B, Beating P&G",
    ],
)
def test_copies_share_a_key(copy):
    assert story_key(copy) == story_key(STORY)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Apple rises", "Apple falls"),
        ("Apple will cut jobs", "Apple will not cut jobs"),
        ("Apple sues Google", "Google sues Apple"),
        ("Apple +5%", "Apple -5%"),
        ("Apple up 1.5%", "Apple up 15%"),
        ("EPS of -$0.10", "EPS of $0.10"),
        ("Fined $5 million", "Fined $5 billion"),
        ("Apple - Buy", "Apple - Sell"),
        ("Apple: earnings preview", "Tesla: earnings preview"),
        ("Earnings preview (AAPL)", "Earnings preview (TSLA)"),
        ("AAPL 📈", "AAPL 📉"),
        ("株価が上昇", "株価が下落"),
        ("???", "!!!"),
    ],
)
def test_different_stories_do_not(one, other):
    assert story_key(one) != story_key(other)


@given(st.text(st.characters(categories=["L", "N", "Zs"]), min_size=1).filter(str.strip))
def test_a_publishers_tail_never_changes_a_key(title):
    assert story_key(f"{title} - Reuters") == story_key(title)
