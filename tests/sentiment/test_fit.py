import random

import pytest

from scripts.sentiment import examples


@pytest.fixture
def sets(tmp_path):
    folder = tmp_path / "sentiment"
    folder.mkdir()
    tweets = [f"Zig {number} http://t.co/{link},positive,train" for number in range(200) for link in "ab"]
    tweets += [f"Zag {number},negative,valid" for number in range(50)]
    (folder / "twitter_financial_news.csv").write_text("\n".join(["text,label,split", *tweets]))
    rows = [
        f"Zog up as Zug falls {number},{label},{entity},2"
        for number in range(100)
        for label, entity in (("positive", "Zog"), ("negative", "Zug"))
    ]
    for name in ("sentfin", "finentity"):
        (folder / f"{name}.csv").write_text("\n".join(["text,label,entity,n_entities", *rows]))
    return examples.read(tmp_path)


def test_the_reported_rows_are_never_read_and_a_text_stays_on_one_side(sets):
    fitted, held = ({row.text.partition(" http")[0] for row in side} for side in sets)
    assert fitted and held and not fitted & held
    assert not any("Zag" in text for text in fitted | held)


@pytest.mark.parametrize("epoch", [examples.refit_epoch, examples.others_epoch])
def test_a_label_for_one_of_two_companies_always_has_its_subject(sets, epoch):
    drawn = epoch(sets[0], random.Random(0))
    assert all(row.mentions for row in drawn if not row.is_whole)
    events = [row.text for row in drawn if row.source == "events"]
    assert events and not any(mark in text for text in events for mark in "{}<>|")
