"""The symbols that stand for a market as a whole."""

from collections.abc import Iterable

from stocktui.engine.market import symbols

VIX, TEN_YEAR = "^VIX", "^TNX"
INDICES = {
    "^GSPC": "S&P 500", "^IXIC": "Nasdaq", "^DJI": "Dow", "^RUT": "Russell", VIX: "VIX", TEN_YEAR: "10y",
}  # fmt: skip
SECTORS = {
    "XLB": ("Materials", "Mater"),
    "XLC": ("Communications", "Comms"),
    "XLE": ("Energy", "Energy"),
    "XLF": ("Financials", "Finance"),
    "XLI": ("Industrials", "Indust"),
    "XLK": ("Technology", "Tech"),
    "XLP": ("Staples", "Staples"),
    "XLRE": ("Real estate", "REITs"),
    "XLU": ("Utilities", "Utils"),
    "XLV": ("Health care", "Health"),
    "XLY": ("Discretionary", "Discr"),
}
"""The fund that holds each sector of the S&P 500, with the sector's name in full and in short."""
US_MARKET = "SPY"  # Unlike its index, it trades before and after hours.
_BITCOIN = "BTC-USD"
_BY_CALENDAR = {
    "XNYS": US_MARKET, "24/7": _BITCOIN, "BVMF": "^BVSP", "XAMS": "^AEX", "XASX": "^AXJO", "XBOM": "^NSEI",
    "XETR": "^GDAXI", "XFRA": "^GDAXI", "XHKG": "^HSI", "XKRX": "^KS11", "XLON": "^FTSE", "XMAD": "^IBEX",
    "XPAR": "^FCHI", "XSWX": "^SSMI", "XTAI": "^TWII", "XTKS": "^N225", "XTSE": "^GSPTSE",
    **dict.fromkeys(("XBRU", "XCSE", "XDUB", "XHEL", "XLIS", "XMIL", "XOSL", "XSTO", "XWBO"), "^STOXX50E"),
}  # fmt: skip


def market_of(symbol: str) -> str | None:
    """What a symbol moves with: its home index, or Bitcoin for another coin. None if that is not known."""
    return None if symbol == _BITCOIN else _BY_CALENDAR.get(symbols.calendar_name(symbol))


def markets_of(wanted: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(market_of, wanted))))
