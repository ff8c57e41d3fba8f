"""The company card: its words and figures, and how they lie round its chart."""

from collections.abc import Sequence
from datetime import date, datetime

from stocktui.api.company import CompanyRow
from stocktui.api.company_card import CompanyCard
from stocktui.display import numbers, outlook
from stocktui.display.look import Look, direction
from stocktui.display.prices import PriceChart
from stocktui.display.tables import (
    Cell,
    Column,
    Lines,
    Span,
    apart,
    beside,
    dotted,
    fit,
    fitting,
    segments,
    track,
    wrap,
)
from stocktui.display.view import ChartView

COLUMNS: list[Column | str] = [
    Column.left("Symbol"),
    Column.left("Name", elastic=True),
    Column.left("Sector", elastic=True),
    *("Market cap", "P/E", "Yield", "Target"),
]
_KINDS = {"ETF": "Exchange-traded fund", "MUTUALFUND": "Mutual fund", "MONEYMARKET": "Money market fund"}
_DASH = (numbers.MISSING, "muted")
_LABEL = 13  # Characters before each figure.
_TRACK = 13  # Between the year's low and its high.
_WIDE, _BESIDE = 120, 66  # From this width on, the words stand beside the chart in a column of that width.


def cells(row: CompanyRow) -> list[Cell]:
    """A company in one line of a table."""
    return [
        row.symbol,
        row.name or "",
        row.sector or row.industry or _DASH,
        _size(row.market_cap, row),
        numbers.number(row.pe, ",.1f"),
        f"{row.dividend_yield:.2f}%" if row.dividend_yield else _DASH,
        numbers.price(row.target_mean) + (numbers.unit(row.currency) if row.target_mean else ""),
    ]


def card(of: CompanyCard, view: ChartView, width: int, height: int, look: Look) -> Lines:
    """The chart is sized to `height`, and a long description runs on past it."""
    words = _BESIDE if width >= _WIDE else width

    def lines(cells: Sequence[Cell], width: int) -> Lines:
        return [segments(fit(cell, width), look) for cell in cells]

    def prose(cell: Cell) -> list[list[Span]]:
        return [[(" ", "text"), *line] for line in wrap(cell, words - 2)]

    def chart(width: int, height: int) -> Lines:
        drawn: Lines = PriceChart(of.series, view).lines(width, height - 1, look) if of.series else []
        return [*drawn, *lines([_range(of, width)], width)]

    head = lines([_heading(of, width), [(" ", "text"), *_business(of.row)], ""], width)
    figures = [
        [(f" {'' if number else label}".ljust(_LABEL), "muted"), *line]
        for label, value in _figures(of)
        for number, line in enumerate(wrap(value, words - _LABEL - 1))
    ]
    summary = prose(of.row.summary) if of.row.summary else []
    if width >= _WIDE:
        left, rest = lines([*figures, "", *summary], words), width - words
        return head + beside([left, chart(rest, height - len(head))], [words, rest])
    room = height - len(head) - len(figures) - min(len(summary), 4)
    return [*head, *lines(figures, width), *chart(width, max(room, 9)), *lines(summary, width)]


def age(row: CompanyRow, now: datetime) -> Span:
    """How old the description and the targets are."""
    if row.profile_fetched is None:
        return "no profile is stored", "warn"
    seconds = (now - row.profile_fetched).total_seconds()
    return f"profile fetched {numbers.ago(row.profile_fetched, now)}", "warn" if seconds > 86_400 else "muted"


def _heading(of: CompanyCard, width: int) -> list[Span]:
    quote = of.quote
    traded = quote.local(quote.time)
    when = f"{traded:%H:%M %Z}" if quote.state == "open" and not quote.stale else _day(quote.day, of.now)
    late = f", {quote.delay} min late" if quote.delay and quote.state == "open" else ""
    price = [
        (_price(quote.price, of) + _unit(of.row), "text"),
        (f" {numbers.change(quote.change_pct)}", direction(quote.change_pct, 2)),
        (f" {when}{late} ", "warn" if quote.stale else "muted"),
    ]
    room = max(width - sum(len(text) for text, _ in price) - 2, 1)
    return apart(fit([(f" {quote.symbol} ", "price"), (quote.name or "", "text")], room), price, width)


def _business(row: CompanyRow) -> list[Span]:
    kind = None if row.kind in (None, "EQUITY") else _KINDS.get(row.kind or "", f"{row.kind}".capitalize())
    staff = numbers.count(row.employees, "employee") if row.employees else None
    parts = (kind, row.sector, row.industry, row.country or row.exchange, staff)
    return dotted([(part, "muted") for part in parts if part])


def _figures(of: CompanyCard) -> list[tuple[str, Cell]]:
    """A company has every line, with a dash for what is missing. Anything else has only what it has."""
    row, company = of.row, of.row.kind in (None, "EQUITY")
    pe = f"{row.pe:,.1f}" if row.pe else None
    fees = f"{row.expense_ratio:.2f}% a year" if row.expense_ratio else None
    fund = [("Assets", row.assets and _size(row.assets, row)), ("Expenses", fees)]
    figures: list[tuple[str, Cell | float | None]] = [
        ("Market cap", row.market_cap and _size(row.market_cap, row)),
        *([] if company else fund),
        ("P/E", pe),
        ("52 weeks", _year(of)),
        ("Dividend", _dividend(of)),
        ("Target", _target(of)),
    ]
    if report := of.quote.next_report(of.now):
        figures.append(("Report", _day(report[0], of.now) + (", estimated" if report[1] else "")))
    return [(label, value or _DASH) for label, value in figures if value or company]  # type: ignore[misc]


def _year(of: CompanyCard) -> list[Span]:
    low, high, price = of.row.low_52w, of.row.high_52w, of.row.price
    if low is None or high is None:
        return []
    below = f"  {1 - price / high:.1%} below the high" if 0 < price < high else ""
    return [
        (f"{_price(low, of)} ", "text"),
        *track(low, high, price, _TRACK, "price"),
        (f" {_price(high, of)}", "text"),
        (below, "muted"),
    ]


def _dividend(of: CompanyCard) -> list[Span]:
    row, today = of.row, of.quote.local(of.now).date()
    parts: list[Cell] = []
    if row.dividend_yield:
        amount = f", {_price(row.dividend, of)}{_unit(row)} a year" if row.dividend else ""
        parts.append(f"{row.dividend_yield:.2f}%{amount}")
    if ex := row.ex_dividend_date:
        coming = ex >= today
        parts.append((f"{'goes' if coming else 'last'} ex {_day(ex, of.now)}", "warn" if coming else "muted"))
    if (paid := row.dividend_date) and paid >= (ex or paid):  # Or else it is that of the dividend before.
        parts.append((f"{'pays' if paid >= today else 'paid'} {_day(paid, of.now)}", "muted"))
    return dotted(parts)


def _target(of: CompanyCard) -> list[Span]:
    row = of.row
    if row.target_mean is None:
        return []
    upside = 100 * (row.target_mean / row.price - 1)
    parts: list[Cell] = [
        [
            (f"{_price(row.target_mean, of)}{_unit(row)} ", "text"),
            numbers.toned(upside, 1),
        ]
    ]
    if row.target_low and row.target_high:
        ends = (
            numbers.rough_price(end, row.price).removesuffix(".0")
            for end in (row.target_low, row.target_high)
        )
        parts.append((" to ".join(ends), "muted"))
    who = [numbers.count(row.analysts, "analyst") if row.analysts else "", row.rating]
    return dotted([*parts, *([(": ".join(filter(None, who)), "muted")] if any(who) else [])])


def _range(of: CompanyCard, width: int) -> Cell:
    if isinstance(of.forecast, str):
        return f" No range: {of.forecast}", "muted"
    return fitting(outlook.summary(of.forecast, of.held), width)


def _size(amount: float | None, row: CompanyRow) -> str:
    return f"{numbers.volume(amount, 2)} {row.cap_currency or ''}".strip() if amount else numbers.MISSING


def _price(value: float, of: CompanyCard) -> str:
    return numbers.price(value, of.row.price, places=of.quote.decimals)


def _unit(row: CompanyRow) -> str:
    return "" if row.kind in ("INDEX", "CURRENCY") else numbers.unit(row.currency)


def _day(day: date, now: datetime) -> str:
    return numbers.day(day) + ("" if day.year == now.year else f" {day.year}")
