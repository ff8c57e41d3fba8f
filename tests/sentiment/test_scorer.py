"""The examples here are made up and model-labelled. They guard kinds of headline that the fit was taught."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from stocktui.engine import sample
from stocktui.engine.news.relevance import subject
from stocktui.engine.news.sentiment import Sentiment, scorer, weights
from stocktui.engine.news.sentiment.tokens import LONGEST, Tokenizer

OPPOSITES = [
    ("Acme loss narrows", "Acme loss widens"),
    ("Costs fall at Acme", "Costs rise at Acme"),
    ("Acme misses estimates but raises guidance", "Acme beats but cuts outlook"),
    ("Acme beats estimates", "Acme fails to beat estimates"),
    ("Acme expects sales to grow", "Acme does not expect sales to grow"),
    ("Acme shares rise despite earnings miss", "Acme shares fall despite record profit"),
    ("Acme reports smaller-than-expected loss", "Acme reports wider-than-expected loss"),
    ("Acme swings to profit", "Acme swings to a loss"),
    ("Acme sales rise", "Acme sales fall"),
    ("Acme hits record high", "Acme hits record low"),
    ("Stocks pare losses", "Stocks erase gains"),
    ("Acme revenue rise", "Acme revenue fall"),
    ("Ford orders rise", "Ford orders drop"),
    ("Unemployment falls to lowest in a decade", "Jobless claims jump"),
    ("Regulator drops probe into Acme", "SEC opens investigation into Acme"),
    ("Acme sales fall less than expected", "Acme sales rise less than expected"),
    ("Acme wins a large order from the navy", "Acme chief executive resigns"),
    ("Acme +12% on results", "Acme -12% on results"),
]
PIECES = (
    "loss costs not but as from to vs consensus 5 -3% $1,2.3.4 million cuts rises beats hits Apple , ; ( 📉"
)
TEXTS = st.text() | st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join)


def label(text, symbol=None):
    return scorer("finance").score([text], symbol and subject(symbol, None))[0].label


@pytest.mark.parametrize(("good", "bad"), OPPOSITES)
def test_the_sign_follows_the_meaning(good, bad):
    assert (label(good), label(bad)) == ("positive", "negative")


@pytest.mark.parametrize(
    "text", ["Acme to report earnings on Thursday", "Acme names new CFO", "", "決算発表", "🙂"]
)
def test_no_news_is_neutral(text):
    assert label(text) == "neutral"


@pytest.mark.parametrize("text", ["Acme will not cut its dividend", "Acme says no layoffs are planned"])
def test_denied_bad_news_is_not_bad(text):
    assert label(text) != "negative"


@pytest.mark.parametrize(
    ("text", "winner", "loser"),
    [
        ("Apple gains as Intel slumps", "AAPL", "INTC"),
        ("Intel Slumps While AMD Soars (AMD, INTC)", "AMD", "INTC"),
        ("Nvidia rallies, Tesla tumbles", "NVDA", "TSLA"),
        ("Apple and Microsoft fall as Nvidia soars", "NVDA", "AAPL"),
        ("AMD overtakes Intel in servers", "AMD", "INTC"),
        ("Intel falls behind AMD", "AMD", "INTC"),
        ("Goldman upgrades Apple, downgrades Intel", "AAPL", "INTC"),
    ],
)
def test_a_headline_is_scored_for_the_symbol_in_hand(text, winner, loser):
    assert (label(text, winner), label(text, loser)) == ("positive", "negative")


def test_a_suppliers_plunge_is_its_own():
    text = "Apple supplier Skyworks plunges on a weak forecast"
    skyworks = subject("SWKS", "Skyworks Solutions, Inc.")
    assert (label(text, "AAPL"), scorer("finance").score([text], skyworks)[0].label) == (
        "neutral",
        "negative",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Qorvo tumbles 12% after losing Apple contract", "neutral"),
        ("Cirrus Logic shares plunge as Apple drops chip plan", "neutral"),
        ("Globalstar rockets on $1.5 billion Apple satellite pact", "neutral"),
        ("Apple shares slide as supplier Lumentum cuts forecast", "negative"),
        ("Apple rises as TSMC reports strong orders", "positive"),
    ],
)
def test_a_customer_is_scored_by_its_own_move_alone(text, expected):
    assert label(text, "AAPL") == expected


def test_a_score_does_not_depend_on_the_texts_beside_it():
    texts = [text for pair in OPPOSITES[:7] for text in pair]
    assert scorer("finance").score(texts) == [scorer("finance").score([text])[0] for text in texts]


def test_the_subjects_name_carries_no_bias():
    boeing, nvidia = (
        scorer("finance").score([f"{name} raises outlook"], subject(symbol, None))
        for symbol, name in [("BA", "Boeing"), ("NVDA", "Nvidia")]
    )
    assert boeing == nvidia


def test_the_words_are_quoted_as_phrases():
    (phrase, pull), *_ = scorer("finance").words("Acme’s Loss Narrows in March")
    assert phrase == "Loss Narrows" and pull > 0


def test_the_words_are_those_on_the_verdicts_side():
    (phrase, pull), *others = scorer("finance").words("CEO resigns abruptly")
    assert "resigns" in phrase and max([pull, *(weight for _, weight in others)]) < 0
    assert scorer("finance").words("Acme to hold its annual meeting") == []


def test_the_words_leave_out_other_companies_news():
    words = scorer("finance").words("Apple gains as Intel slumps", subject("INTC", None))
    assert [phrase for phrase, _ in words] == ["slumps"]


def test_vader_is_plain_vader():
    text = "Great results, but a TERRIBLE outlook!"
    compound = SentimentIntensityAnalyzer().polarity_scores(text)["compound"]
    assert scorer("vader").score([text]) == [Sentiment("negative", compound)]
    assert {word for word, _ in scorer("vader").words(text)} == {"Great", "TERRIBLE"}


@pytest.mark.parametrize("name", ["finance", "vader"])
@given(text=TEXTS)
def test_any_text_gives_a_sane_result(name, text):
    apple = subject("AAPL", None)
    (result,) = scorer(name).score([text], apple)
    assert -1 <= result.score <= 1
    assert result == Sentiment.of(result.score)
    words = scorer(name).words(text, apple)
    assert all(phrase in text for phrase, _ in words)
    assert words == sorted(words, key=lambda pair: -abs(pair[1]))


@pytest.mark.parametrize("name", ["finance", "vader"])
def test_a_huge_text_is_judged_by_its_start(name):
    assert scorer(name).score(["Shares crash in fraud scandal. " * 100_000])[0].label == "negative"


def test_threads_share_a_scorer():
    texts = [text for pair in OPPOSITES[:4] for text in pair]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scorer("finance").score, [texts] * 8)) == [scorer("finance").score(texts)] * 8


@given(text=TEXTS | st.text("aé1 -", min_size=100, max_size=300))
def test_tokens_fit_the_network_and_keep_their_places(text):
    tokenizer = Tokenizer(["[SUBJECT]", "[CLS]", "[SEP]", "a", "##a", "e", "##e", "1", "##1", "-"])
    words = tokenizer.words(text, [(0, 3)])
    assert len(tokenizer.ids(words)) <= LONGEST
    assert all(left.start < left.end <= right.start for left, right in pairwise(words))


def test_the_shipped_files_belong_together():
    assert weights.CHECKSUM.read_text().strip() == weights.checksum()
    assert sum(path.stat().st_size for path in weights.FOLDER.iterdir()) <= 35_000_000
    kept = json.loads(sample.SCORES.read_text())["AAPL"]
    fresh = scorer("finance").score(list(kept), subject("AAPL", "Apple Inc."))
    # Processors round 8-bit sums differently, and a text can then leave a stage sooner.
    assert [each.score for each in fresh] == pytest.approx(list(kept.values()), abs=0.25)


def test_the_encoder_stays_out_of_the_callers_memory_and_terminal():
    code = (
        "import sys, stocktui; desk = stocktui.open(offline=True); rows = desk.sentiment('Sales soar');"
        "print(rows[0].label, bool(rows.words('Sales soar')), 'sentiment.stages' in str([*sys.modules]))"
    )
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == ("positive True False\n", "")
