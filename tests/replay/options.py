"""Option chains for the stand-in, in the shape of Yahoo's."""

import math
from statistics import NormalDist

import pandas as pd


def options(listing, quote, query):
    """The result for the expiry that `query` names, or for the nearest."""
    days = listing.expiries
    if days is None:
        days = pd.date_range(listing.bars.index[-1] + pd.Timedelta(days=1), periods=8, freq="W-FRI")
    stamps = [int(pd.Timestamp(day, tz="UTC").timestamp()) for day in days]
    result = {"underlyingSymbol": quote["symbol"], "expirationDates": stamps, "quote": quote, "options": []}
    stamp = int(query.get("date", stamps[0] if stamps else 0))
    if stamp in stamps:
        price, day = quote["regularMarketPrice"], pd.Timestamp(stamp, unit="s")
        years = (listing.stamps([day])[0] + 23_400 - quote["regularMarketTime"]) / (365 * 86_400)
        deviation = listing.volatility * math.sqrt(max(years, 1e-6))
        step = 10 ** round(math.log10(price / 100))
        strikes = [round((round(price / step) + away) * step, 4) for away in range(-20, 21)]
        sides = {
            name: [contract(quote["symbol"], day, sign, price, strike, deviation) for strike in strikes]
            for name, sign in (("calls", 1), ("puts", -1))
        }
        result["options"] = [{"expirationDate": stamp, **sides}]
    return result


def contract(symbol, day, sign, price, strike, deviation):
    """Priced by Black and Scholes with no interest. Its implied volatility is false, as Yahoo's can be."""
    name = f"{symbol}{day:%y%m%d}{'C' if sign > 0 else 'P'}{round(1000 * strike):08}"
    row = {"contractSymbol": name, "strike": strike, "lastPrice": 1.0, "impliedVolatility": 0.5}
    if not deviation:
        return row | {"bid": 0, "ask": 0, "openInterest": 0}
    upper, cdf = math.log(price / strike) / deviation + deviation / 2, NormalDist().cdf
    value = sign * (price * cdf(sign * upper) - strike * cdf(sign * (upper - deviation)))
    half_spread = 0.01 + value / 100
    return row | {
        "bid": max(round(value - half_spread, 2), 0),
        "ask": round(value + half_spread, 2),
        "openInterest": round(5000 * math.exp(-20 * abs(strike / price - 1))),
    }
