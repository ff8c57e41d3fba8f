from itertools import count

import numpy as np
import pytest

import stocktui
from tests.replay import Listing, walk


@pytest.fixture
def desk(yahoo, home):
    (home / "config.toml").write_text('[network]\npace = 0\n[forecast]\nmodel = "ewma"\n')
    with stocktui.open() as opened:
        yield opened


@pytest.fixture
def lists(yahoo):
    """Lists a symbol at one price, or at these closes up to the last session. Gives their days."""

    def add(symbol, closes, currency="USD", name=None, **quote):
        closes = [closes] * 5 if np.isscalar(closes) else closes
        bars = walk(len(closes)).assign(
            **dict.fromkeys(("open", "high", "low", "close"), np.array(closes, float))
        )
        yahoo.listings[symbol] = Listing(bars, name or symbol, currency, quote=quote)
        return list(bars.index.date)

    return add


@pytest.fixture
def written(tmp_path):
    numbers = count()

    def write(*lines):
        (path := tmp_path / f"file{next(numbers)}.csv").write_text("\n".join(lines))
        return path

    return write


@pytest.fixture
def imports(desk, written):
    return lambda *lines, **options: desk.holdings_import(written(*lines), **options)
