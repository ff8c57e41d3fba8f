"""Where the finance scorer's files are. scripts/fit_sentiment.py writes them."""

import zlib
from pathlib import Path

FOLDER = Path(__file__).parents[3] / "assets" / "sentiment"
VOCABULARY = FOLDER / "vocabulary.txt"
CHECKSUM = FOLDER / "checksum.txt"
STAGES = [FOLDER / f"stage-{number}.tflite" for number in range(1, 7)]


def checksum() -> str:
    total = 0
    for path in STAGES:
        total = zlib.crc32(path.read_bytes(), total)
    return f"{total:08x}"
