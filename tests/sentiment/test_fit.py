from scripts import fit_sentiment
from stocktui.engine.news.sentiment.features import Reader
from stocktui.engine.news.sentiment.finance import Weights


def test_the_fit_learns_from_training_rows_alone(tmp_path):
    folder = tmp_path / "sentiment"
    folder.mkdir()
    words = {"zig": "positive", "zag": "negative", "zog": "neutral"}
    rows = [f"{word} {number},{label},train" for word, label in words.items() for number in range(20)]
    rows += [f"zig held {number},negative,valid" for number in range(50)]
    (folder / "twitter_financial_news.csv").write_text("\n".join(["text,label,split", *rows]))
    for name in ("sentfin", "finentity"):
        (folder / f"{name}.csv").write_text("text,label,entity\n")

    reader = Reader()
    examples = fit_sentiment.training_examples(tmp_path)
    weights = Weights.of(
        fit_sentiment.fit([(example, fit_sentiment.read(reader, example)) for example in examples])
    )

    assert {word: weights.judge(reader.read(word).features).label for word in words} == words
    assert "word:held" not in weights.positive
