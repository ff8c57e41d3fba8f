"""Numbers as a trader types them."""

import re
from decimal import Decimal

from stocktui.errors import StocktuiError

_NUMBER = re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,15}|(?=\.\d))(?:\.\d*)?")


def parse_number(text: str) -> float:
    return float(parse_decimal(text))


def parse_decimal(text: str) -> Decimal:
    """The number in `250`, `$1,250.50`, `650p` or `5%`. A decimal comma could be thousands, so is refused."""
    bare = text.strip().lstrip("$@").rstrip("%p")
    if not _NUMBER.fullmatch(bare):
        raise StocktuiError(f"'{text}' is not a number: write it like 1250.50, in the listing's own unit")
    return Decimal(bare.replace(",", ""))
