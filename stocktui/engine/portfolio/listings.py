"""Which listing a broker's row is about, as far as the row itself can tell.

Where it cannot, the ledger keeps the name with what is known of it, as in `SAP@EUR`. No source lists such a
name, so nothing prices it until it has been looked up or mapped.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from unicodedata import normalize

from stocktui.engine.market import exchanges, symbols
from stocktui.engine.market.quote import whole_currency
from stocktui.engine.portfolio import currencies
from stocktui.engine.runtime.text import some

ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
CUSIP = re.compile(r"\d{3}[A-Z0-9]{5}\d")
US = "US"
"""As an exchange, any in the United States."""
UNKNOWN = "UNKNOWN"
"""As an exchange, one that only the user can tell."""
OR_US = "OR-US"
"""The hint that a currency may be only what a US listing was paid in."""

# Each market's suffix at Yahoo: its country, the unit of most of its prices, and its names.
_MARKETS = {
    "": "US USD NYSE NASDAQ NMS NDQ NSY AMEX ARCA NYSEARCA NYSEAMERICAN BATS CBOE IEX OTC PINK XNYS XNAS",
    "L": "GB GBp LSE LON LONDON LSEETF LONDONSTOCKEXCHANGE UK",
    "DE": "DE EUR XETRA ETR XET IBIS IBIS2 GER",
    "AS": "NL EUR AMS AEB EAM AMSTERDAM EURONEXTAMSTERDAM",
    "PA": "FR EUR EPA PAR SBF PARIS EURONEXTPARIS",
    "MI": "IT EUR BIT MIL BVME MILAN",
    "MC": "ES EUR BME MAD MCE MADRID",
    "BR": "BE EUR EBR BRU BRUSSELS",
    "HE": "FI EUR HEL HELSINKI",
    "LS": "PT EUR ELI LIS LISBON",
    "VI": "AT EUR VIE VIENNA",
    "F": "- EUR FRA FWB FRANKFURT",
    "IR": "- EUR DUBLIN",
    "SW": "CH CHF SIX SWX EBS VTX",
    "ST": "SE SEK STO SFB STOCKHOLM",
    "CO": "DK DKK CPH COPENHAGEN",
    "OL": "NO NOK OSL OSLO",
    "WA": "PL PLN WSE GPW",
    "TO": "CA CAD TSX TOR TORONTO",
    "V": "- CAD TSXV CVE VENTURE XTSX",
    "AX": "AU AUD ASX",
    "NZ": "NZ NZD NZX",
    "NS": "IN INR NSE XNSE",
    "BO": "- INR BSE BOM XBOM",
    "T": "JP JPY TYO TSEJ TOKYO",
    "HK": "HK HKD HKEX HKG SEHK",
    "SI": "SG SGD SGX",
    "KS": "KR KRW KRX",
    "TW": "TW TWD TWSE",
    "JK": "ID IDR IDX",
    "SA": "BR BRL B3 BVMF",
    "MX": "MX MXN BMV",
    "JO": "ZA ZAc JSE",
    "TA": "IL ILA TASE TLV",
    "KW": "KW KWF",
}
_UNITS = {suffix: about.split()[1] for suffix, about in _MARKETS.items()}
_BY_COUNTRY = {about.split()[0]: suffix for suffix, about in _MARKETS.items()}
_BY_EXCHANGE = {
    exchanges.BY_SUFFIX[suffix]: suffix for suffix in reversed(_MARKETS) if suffix not in ("", "KW")
}
_BY_EXCHANGE |= {name: suffix for suffix, about in _MARKETS.items() for name in about.split()[2:]}
_BY_EXCHANGE |= {US: "", "NASDAQGS": "", "NASDAQGM": "", "NASDAQCM": "", "ARCX": ""}
_FUND_HOMES = ("IE", "LU", "JE", "GB", "DE", "FR")  # Funds from these trade in dollars outside the US.

_STRIKE, _SIDE = r"\$?(?P<strike>\d[\d,]*(?:\.\d+)?)", r"(?P<side>CALL|PUT|C|P)"
_DAY = r"(?P<day>\d\d?/\d\d?/\d{2,4}|[A-Z]{3} \d\d? '?\d{2,4}|\d\d[A-Z]{3}\d\d)"
_OPTION_FORMS = (
    r"^[-.]?(?P<root>[A-Z]{1,6}\d?)[ -]*(?P<day>\d{6})(?P<side>[CP])(?P<strike>\d+(?:\.\d+)?)$",
    rf"\b(?P<root>[A-Z]{{1,6}}\d?) +{_DAY} +{_STRIKE} ?{_SIDE}$",
    rf"\b(?P<root>[A-Z]{{1,6}}\d?) +{_DAY} +{_SIDE} {_STRIKE}$",
)


@lru_cache(4096)
def listing(ticker: str, exchange: str, unit: str | None, isin: str) -> str:
    """The ledger's name for what has this ticker or ISIN, and is priced in `unit`. Any may be empty."""
    ticker = re.sub(r"^([A-Z]{1,5}) ([A-C])$", r"\1-\2", normalize("NFKC", ticker).upper().removeprefix("$"))
    if ":" in ticker:
        first, _, last = ticker.partition(":")
        exchange, ticker = (first, last) if first in _BY_EXCHANGE else (last, first)
    stem, _, ending = ticker.rpartition(".")
    if stem and ending in (US, "UK", "LON"):
        ticker, exchange = stem, exchange or ending
    elif stem and not ending:  # London writes its tickers of two letters so. After any other it is a stray.
        ticker, exchange = stem, exchange or ("LON" if len(stem) == 2 and unit != "USD" else "")
    hints = re.findall(r"[A-Z0-9-]+", exchange.upper())
    # An export gives all that was known of an unresolved name as its exchange.
    isin = isin or next(filter(ISIN.fullmatch, hints), "")
    unit = next(filter(None, map(currencies.named, hints)), unit)
    if not ticker or ISIN.fullmatch(ticker):
        return _unresolved(symbols.parse(ticker or isin), unit)
    ticker = symbols.parse(symbols.share_class(ticker) or ticker)
    if "." in ticker or symbols.asset_class(ticker) != "security" or CUSIP.fullmatch(ticker):
        return ticker
    if UNKNOWN in hints:
        return _unresolved(ticker, UNKNOWN)
    # The last word is the market in "Nasdaq Stockholm", and the first in "Nasdaq Global Select".
    names = ("".join(hints), *hints[-1:], *hints[:1]) if unit is None else ("".join(hints),)
    if (suffix := next((_BY_EXCHANGE[name] for name in names if name in _BY_EXCHANGE), None)) is None:
        suffix = _suffix(unit, isin[:2], has_exchange=bool(hints))
    return _unresolved(ticker, unit, isin, *hints) if suffix is None else with_suffix(ticker, suffix)


def _suffix(unit: str | None, country: str, has_exchange: bool) -> str | None:
    home = _BY_COUNTRY.get(country)
    if unit is None:
        return "" if country == US or not (country or has_exchange) else None
    if unit == "USD":
        return None if country in _FUND_HOMES else ""
    if unit == "GBp":
        return "L"
    return home if home and whole_currency(_UNITS[home])[0] == whole_currency(unit)[0] else None


def _unresolved(name: str, *hints: str | None) -> str:
    return f"{name}@{'+'.join(sorted({hint.upper()[:20] for hint in hints if hint}))}"


def is_exchange(text: str) -> bool:
    return re.sub(r"\W", "", text.upper()) in _BY_EXCHANGE


def with_suffix(ticker: str, suffix: str) -> str:
    return f"{ticker.lstrip('0').zfill(4) if suffix == 'HK' else ticker}.{suffix}" if suffix else ticker


def is_unresolved(name: str) -> bool:
    return "@" in name or (len(name) == 9 and CUSIP.fullmatch(name) is not None)


def spelled(name: str) -> str:
    """A ledger's name as the file had it."""
    return name.partition("@")[0]


def named(names: Iterable[str]) -> str:
    """Some of the ledger's names, each once, for a message. Empty if there are none."""
    return some(sorted({*map(spelled, names)}))


def hints(name: str) -> list[str]:
    """What is known of an unresolved name: currencies, an ISIN, the words for its exchange."""
    return [hint for hint in name.partition("@")[2].split("+") if hint]


def suffixes(currency: str) -> list[str]:
    """Those of the markets that trade in a currency."""
    return [suffix for suffix, unit in _UNITS.items() if whole_currency(unit)[0] == currency]


def likely_unit(name: str) -> str | None:
    """The unit that a listing's spelling suggests, for one that has no quote."""
    if "@" in name:
        return next(filter(None, map(currencies.named, hints(name))), None)
    if symbols.asset_class(name) == "crypto":
        return currencies.named(name.rpartition("-")[2])
    return _UNITS.get(name.rpartition(".")[2] if "." in name else "")


def option_symbol(text: str) -> str | None:
    """Yahoo's symbol for an option that a broker spells as `AAPL 01/17/2025 150.00 C`, or the like."""
    text = text.upper().strip()
    if len(text) > 200 or not (
        match := next(filter(None, (re.search(f, text) for f in _OPTION_FORMS)), None)
    ):
        return None
    digits = match["strike"].replace(",", "")
    strike = int(digits) if len(digits) == 8 and digits.isdigit() else round(1000 * float(digits))
    for form in ("%y%m%d", "%m/%d/%y", "%m/%d/%Y", "%b %d %y", "%b %d %Y", "%d%b%y"):
        try:
            day = datetime.strptime(match["day"].replace("'", ""), form)
        except ValueError:
            continue
        return f"{match['root']}{day:%y%m%d}{match['side'][0]}{strike:08d}"
    return None
