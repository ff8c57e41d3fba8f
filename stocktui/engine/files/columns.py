"""What vendors, brokers and people call each column."""

import re
import unicodedata
from functools import cache

# Spellings are written as `key` leaves them. Where a file has several, the earliest wins.
SPELLINGS = {
    "date": """published publishedat publishedutc publisheddate publishdate pubdate timepublished
        datetime purchasedate buydate dateacquired tradedate date tradingdate tradingday pricedate
        reportdate reporteddate earningsdate acquired observationdate exchangedate dateutc datetimeutc
        timestamp
        datum data fecha dato tarih seance handelstag дата 日付 日期 交易日期 날짜 일자
        opentime timeopen gmttime localtime timeutc createdat unixtimestamp unixtime unix epoch
        windowstart tsevent time zeit day month period dt ts t""",
    "time": "time timeofday uhrzeit zeit heure hora ora czas время 時刻 时间 timestamp",
    "symbol": """symbol ticker tickersymbol stocksymbol symbols tickers stock stockid sym tic tscode code
        symbole simbolo kurzel instrument pair тикер コード 代码 股票代码""",
    "name": "name security company companyname asset index",
    "open": """open openprice opening openingprice priceopen pxopen first erster eroffnung eroffnungskurs
        eroffn ouv ouverture apertura abertura otwarcie acilis oppningskurs откр 始値 开盘 开盘价
        開盤價 시가 o""",
    "high": """high highprice highest dayhigh pricehigh pxhigh max maximum hoch tageshoch hochst plushaut haut
        maximo maxima massimo hoog najwyzszy yuksek макс 高値 最高 最高价 最高價 고가 h""",
    "low": """low lowprice lowest daylow pricelow pxlow min minimum tief tagestief tiefst plusbas bas minimo
        minima laag najnizszy dusuk мин 安値 最低 最低价 最低價 저가 l""",
    "close": """close closelast closeprice closing closingprice priceclose pxlast schlusskurs schluss cloture
        fermeture cierre fechamento chiusura slot slotkoers zamkniecie kapanis slutkurs 終値 收盘 收盘价
        收盤價 종가 closeclosepriceadjustedforsplits last lastprice settle settlement dernier zuletzt letzter
        ultimo laatste ostatnio simdi цена price kurs cours precio preco prezzo nav ltp value c""",
    "adj_close": """adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedprice adjusted
        調整後終値""",
    "volume": """volume vol totalvolume sharevolume sharestraded totaltradedquantity tottrdqty noofshares
        pxvolume stuecke stucke stuck volumen volumi volym wolumen hac объем 出来高 成交量 거래량 tickvol
        tickvolume numberofshares v""",
    "dividend": "dividend dividends dividendamount exdividend divcash",
    "split": "stocksplits stocksplit splits split splitratio splitcoefficient splitfactor",
    "segment": "timeid",
    "seconds": "secondsinbucket",
    "size": "size tradesize qty quantity",
    "when": "when timing reporttime earningstime calltime timeofday session hour time",
    "title": "title headline headlines newstitle articletitle titel titre titulo schlagzeile news text",
    "publisher": "publisher source sourcename provider outlet site quelle",
    "url": "url link articleurl href",
}
NUMERIC = frozenset(
    {"open", "high", "low", "close", "adj_close", "volume", "dividend", "split"}
    | {"segment", "seconds", "size"}
)

# A unit such as "(USD)" is no part of a name. A scale such as "(000s)" is: that column is not in plain units.
_UNIT = re.compile(r"[(\[](?!.*(?:000|thousand|mill|\b[km]\b)).*[)\]]|\s(?:in )?(?:usd|eur|gbp|inr)$")


def key(heading: str) -> str:
    """A heading without its case, accents, punctuation or numbering (Alpha Vantage has `4. close`)."""
    letters = unicodedata.normalize("NFKD", heading.casefold().replace("ı", "i"))
    return "".join(filter(str.isalnum, letters)).lstrip("0123456789")


@cache
def _meanings() -> dict[str, dict[str, int]]:
    meanings: dict[str, dict[str, int]] = {}
    for name, spellings in SPELLINGS.items():
        for rank, spelling in enumerate(spellings.split()):
            # Hangul and kana come apart under `key`.
            meanings.setdefault(spelling if spelling.isascii() else key(spelling), {})[name] = rank
    return meanings


def meanings(heading: str) -> dict[str, int]:
    """The columns that a heading can stand for, each with its rank among that column's spellings."""
    heading = heading[:80].strip().casefold()
    if "%" in _UNIT.sub("", heading):  # A change in something, not the thing.
        return {}
    return _meanings().get(key(heading)) or _meanings().get(key(_UNIT.sub("", heading)), {})


def match(headings: dict[int, str], wanted: tuple[str, ...]) -> dict[str, int]:
    """The position of each wanted column that is there. A heading goes to the first that wants it."""
    free = {position: meanings(heading) for position, heading in headings.items()}
    if not {"o", "h", "l", "c"} <= {heading.casefold() for heading in headings.values()}:
        # By itself, C or V is a symbol.
        free = {position: ranks for position, ranks in free.items() if len(headings[position]) > 1}
    found = {}
    for name in wanted:
        ranked = [(ranks[name], position) for position, ranks in free.items() if name in ranks]
        if ranked:
            found[name] = min(ranked)[1]
            del free[found[name]]
    return found
