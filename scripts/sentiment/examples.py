"""What the encoder is fitted on: three public sets, and headlines made from the patterns beside this file."""

import csv
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from stocktui.engine.news.relevance.spelling import is_common_word

LABELS = ("negative", "neutral", "positive")
# The share of each set that an epoch draws. FinEntity's paragraphs are long, and least like headlines.
SHARES = {"twitter_financial_news": 1.0, "sentfin": 0.65, "finentity": 0.5}
EVENTS_EACH = 14  # Headlines from each pattern, in an epoch.
TURNS_EACH, TURNS_SIZE = 45, 3_200  # The same in the round of turns.txt, and all of that round's examples.
DIRECTIONS_EACH = 170  # From each pattern of directions.txt, in an epoch of the first refit.
OTHERS_EACH, RECALLED_EACH = 270, 90  # From those of others.txt and directions.txt, in the second refit.
HELD_BACK = 16  # One text in this many.

_MADE_UP_NAMES = 1_000
_SIGNS = dict(zip("-0+", LABELS, strict=True))
_FILLS = {
    "P": "Maria Lopez|John Carter|Wei Chen|Anna Berg|Raj Mehta|Tom Fischer|Okafor|Sato|Dubois|Miller",
    "T": "chips|phones|batteries|engines|software|trucks|servers|cloud services|turbines|aircraft|sensors"
    "|equipment|laptops|trains|electric cars|medical devices|satellites|displays",
    "L": "China|India|Germany|Texas|Brazil|Japan|the UK|Europe|Canada|Saudi Arabia|Ohio|Australia|Mexico",
}
_NAME_PARTS = (  # Of made-up companies.
    "Al|Bre|Cor|Dy|En|Fal|Gen|Hex|Ino|Jab|Kor|Lum|Mar|Nov|Or|Pel|Quan|Ry|Syn|Tel|Ul|Ver|Wex|Xy|Zen",
    "va|tex|ion|ara|ix|on|tra|co|dyne|ium|ex|ora|is|works|tron|ity|ent|o|us|field",
    "|||||| Systems| Labs| Micro| Holdings| Energy| Group| Devices| Therapeutics| Networks| Motor| Foods"
    "| Digital| Materials| Precision Industry| Auto Parts| Health| Optical| Power Systems",
)
# The sets label these by the noun alone, or call them neutral. A trader does neither.
_DISPUTED = {
    "negative": re.compile(r"loss\w* narrow|narrow\w* (\w+ ){0,2}loss", re.I),
    "neutral": re.compile(
        r"\b(ceo|cfo|chief executive)\b.{0,30}\b(resign|quits|steps down|ousted)"
        r"|\b(resigns|quits|steps down) as .{0,25}\b(ceo|cfo)"
        r"|\b(wins|bags|secures|lands|awarded)\b.{0,40}\b(order|contract)",
        re.I,
    ),
}
_LEADING_NAME = re.compile(r"(?:\$[A-Z]+ - )?((?:[A-Z][\w&.]+ ){1,3})(?=[a-z+-]|EPS|Q\d)")
_CASHTAG = re.compile(r"\$[A-Z]+\b")
_WIRE_CODE = re.compile(r" ?(<[\w.=]+>|\[[\w./]+\]|\(\(.*|\(Reporting by.*)")
_SENTENCE_END = re.compile(r"(?<=[a-z%]{2}[.?])\s+(?=[A-Z\"])")


class Example(NamedTuple):
    source: str
    text: str
    names: tuple[str, ...]  # What the subject is called in the text. Without any, the label is the whole's.
    label: str
    is_whole: bool = True  # Whether the label also holds for the text as a whole.

    @property
    def mentions(self) -> list[tuple[int, int]]:
        patterns = (rf"(?<!\w){re.escape(name)}(?!\w)" for name in self.names)
        return [match.span() for pattern in patterns for match in re.finditer(pattern, self.text, re.I)]


def training_rows(data: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that may be fitted on, with the name of its set."""
    for source in SHARES:
        with (data / "sentiment" / f"{source}.csv").open(encoding="utf-8", newline="") as file:
            yield from ((source, row) for row in csv.DictReader(file) if row.get("split", "train") == "train")


def read(data: Path) -> tuple[list[Example], list[Example]]:
    """The examples to fit on, and those held back. A text's rows and copies stay on one side."""
    fitted, held = [], []
    for source, row in training_rows(data):
        example = _example(source, row)
        if zlib.crc32(re.sub(r"http\S+|\W", "", row["text"].lower()).encode()) % HELD_BACK == 0:
            held.append(example if row.get("entity") else example._replace(names=()))
        elif not (example.label in _DISPUTED and _DISPUTED[example.label].search(example.text)):
            fitted.append(example)
    return fitted, held


def _example(source: str, row: dict[str, str]) -> Example:
    text, entity = row["text"], row.get("entity")
    if not entity:
        return Example(source, text, _company(text), row["label"])
    sentences = _SENTENCE_END.split(_WIRE_CODE.sub("", text))
    first = next((place for place, sentence in enumerate(sentences) if entity in sentence), 0)
    return Example(source, " ".join(sentences[first:]), (entity,), row["label"], row["n_entities"] == "1")


def _company(tweet: str) -> tuple[str, ...]:
    """The names of the one company that a tweet is plainly about, if there is one."""
    tags = set(_CASHTAG.findall(tweet))
    name = match[1].strip() if (match := _LEADING_NAME.match(tweet)) else ""
    if len(tags) > 1:
        return ()
    is_name = name and (tweet.startswith("$") or not is_common_word(name.split()[0]))
    return (name, *tags) if is_name else tuple(tags)


def epoch(fitted: Sequence[Example], chance: random.Random) -> list[Example]:
    """One epoch's examples."""
    drawn = [example for example in fitted if chance.random() < SHARES[example.source]]
    named = [example for example in drawn if example.names and example.text.startswith(example.names[0])]
    drawn += _events("events.txt", EVENTS_EACH, fitted, chance)
    drawn += _bystanders([row for row in named if row.label != "neutral" and row.is_whole], chance)
    return _mixed(drawn, chance)


def turns_round(fitted: Sequence[Example], chance: random.Random) -> list[Example]:
    """Headlines of the kinds that four epochs leave wrong, among enough others that nothing is forgotten."""
    turns = _mixed(list(_events("turns.txt", TURNS_EACH, fitted, chance)), chance)
    drawn = turns + epoch(fitted, chance)[: TURNS_SIZE - len(turns)]
    chance.shuffle(drawn)
    return drawn


def refit_epoch(fitted: Sequence[Example], chance: random.Random) -> list[Example]:
    """An epoch with terse headlines too, in opposite pairs."""
    made = [
        *_events("directions.txt", DIRECTIONS_EACH, fitted, chance),
        *_events("turns.txt", EVENTS_EACH, fitted, chance),
    ]
    drawn = _mixed(made, chance) + epoch(fitted, chance)
    chance.shuffle(drawn)
    return drawn


def others_epoch(fitted: Sequence[Example], chance: random.Random) -> list[Example]:
    """An epoch with headlines that name a second company. Many of their names are made up."""
    names = ["".join(chance.choice(part.split("|")) for part in _NAME_PARTS) for _ in range(_MADE_UP_NAMES)]
    made = [
        *_events("others.txt", OTHERS_EACH, fitted, chance, names),
        *_events("directions.txt", RECALLED_EACH, fitted, chance),
        *_events("turns.txt", EVENTS_EACH, fitted, chance),
    ]
    drawn = _mixed(made, chance) + epoch(fitted, chance)
    chance.shuffle(drawn)
    return drawn


def _mixed(drawn: list[Example], chance: random.Random) -> list[Example]:
    """Shuffled. A label that holds both ways is seen at times with its subject, and at times without."""
    chance.shuffle(drawn)
    return [row._replace(names=()) if row.is_whole and chance.random() < 0.45 else row for row in drawn]


def _bystanders(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Real headlines, retold as those of another company's supplier or rival. To it they are neutral."""
    for example in chance.sample(examples, len(examples) // 20):
        text = (
            f"Acme {chance.choice(['supplier', 'supplier', 'rival', 'partner', 'customer'])} {example.text}"
        )
        yield Example("events", text, ("Acme",), "neutral", False)
        yield example._replace(text=text)


def _events(
    file: str, count: int, fitted: Sequence[Example], chance: random.Random, more_names: Sequence[str] = ()
) -> Iterator[Example]:
    """So many headlines from each pattern in a file, about companies that FinEntity names and any others."""
    known = {row.names[0] for row in fitted if row.source == "finentity" and len(row.names[0]) < 20}
    companies = sorted({*known, *more_names})
    for signs, pattern in _patterns(file):
        for _ in range(count):
            names = chance.sample(companies, 2)
            side = chance.randrange(len(signs))
            is_whole = side == 0 and signs not in ("+-", "-+") and not _is_aside(signs, pattern)
            text = _filled(pattern, names, chance)
            yield Example("events", text, (names[side],), _SIGNS[signs[side]], is_whole)


def _patterns(file: str) -> Iterator[tuple[str, str]]:
    """Each pattern's labels and text, with the file's lists of words written out."""
    lists: dict[str, str] = {}
    lines = Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines()
    for head, text in (line.split(" ", 1) for line in lines if line and not line.startswith("#")):
        written = re.sub(r"<([a-z]+)>", lambda match: lists[match[1]], text)
        if head.startswith("="):
            lists[head[1:]] = f"{{{written}}}"
        else:
            yield head, written


def _is_aside(signs: str, pattern: str) -> bool:
    """Whether the pattern is neutral only for the company named, being the news of an unnamed other."""
    return signs == "0" and "supplier" in pattern


def _filled(pattern: str, names: Sequence[str], chance: random.Random) -> str:
    text = pattern
    while "{" in text:  # The innermost choices first.
        text = re.sub(r"\{([^{}]*)\}", lambda match: chance.choice(match[1].split("|")), text)
    fills = {slot: chance.choice(choices.split("|")) for slot, choices in _FILLS.items()}
    fills["A"], fills["B"] = names
    fills["N"] = str(chance.randint(2, 60))
    fills["M"] = (
        f"{chance.choice('$$$€£')}{chance.randint(2, 900)} {chance.choice(['million', 'billion', 'mln'])}"
    )
    ending = chance.choice([*[""] * 12, ", sources say", " - report", ", filing shows", " on Monday"])
    return re.sub(r"<(\w)>", lambda match: fills[match[1]], text) + ending
