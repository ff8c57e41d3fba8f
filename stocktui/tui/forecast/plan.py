"""The plan for a trade in the selected symbol, and the keys that nudge it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Group
from textual.events import Paste

from stocktui.api import plans
from stocktui.api.kept_plans import keep_plan
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import numbers
from stocktui.display import plan as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, beside
from stocktui.engine.forecast.plan_terms import DAYS, MOST_DAYS, PlanRequest, PlanTerms
from stocktui.errors import StocktuiError, UsageError
from stocktui.tui import keys
from stocktui.tui.dialogs.ask import Ask
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.widgets.sheet import rendered
from stocktui.tui.worker import SerialWorker

_EXAMPLE = (
    "A stop, a target, days and the money at risk: 112 131 10d $500. Or: short stop 5% target 10% risk 250"
)
_ROUND_AMOUNTS = [figure * 10.0**power for power in range(13) for figure in (10, 15, 20, 25, 30, 40, 50, 75)]
_FIRST_RISK = 100.0
_TABLE = 52  # Columns that the chances by day take.


class PlanView(ForecastView):
    """A symbol without terms of the user's is shown with those of `plans.noise_terms`."""

    tab, export_name, beside_fan = "plan", "plan", False
    BINDINGS = [*keys.PLAN]

    def __init__(self) -> None:
        super().__init__()
        self._subject: ForecastSubject | None = None
        self._days: int = DAYS  # These two carry over from one symbol's plan to the next.
        self._risk: float | None = None
        self._rates, self._keeping = SerialWorker(self, "rate"), SerialWorker(self, "plan", every=True)
        self._rate_asked: object = None

    def present(self, subject: ForecastSubject) -> None:
        self._subject, session = subject, self.state.session
        own = self.state.levels.plans.get(subject.forecast.symbol)
        self.show(partial(_draw, session, subject, self._terms(subject), own is None))
        if (
            self._risk
            and subject.quote
            and self._rate_asked != (wanted := (subject.quote.currency, session.now().date()))
        ):
            self._rate_asked = wanted
            self._rates.run(partial(plans.fetch_rate, session, subject.quote), lambda _: self.redraw())

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        session, terms = self.state.session, self._terms(subject)
        return lambda: plans.plan_rows(session, subject.forecast, terms())

    def fail(self, cause: str) -> None:
        self._subject = None
        super().fail(cause)

    def ask(self) -> None:
        """Asks for the terms in one line."""
        if (subject := self._subject) is None:
            return
        symbol = subject.forecast.symbol
        own = self.state.levels.plans.get(symbol)

        def read(line: str) -> PlanTerms | None:
            latest = self._subject or subject  # The price has moved while the line was typed.
            try:
                request = PlanRequest.typed(line, self._days, self._risk) if line else None
                return request and _rounded(request.at(latest.forecast.price), latest, request)
            except UsageError as error:
                raise StocktuiError(_in_words(error)) from None

        question = f"Plan a trade in {symbol}, now at {numbers.price(subject.forecast.price)}"
        self.app.push_screen(
            Ask(question, read, _line(own) if own else "", example=_EXAMPLE, done=partial(self._keep, symbol))
        )

    def step(self, by: int) -> bool:
        self._change(lambda terms, _: terms._replace(days=min(max(terms.days + by, 1), MOST_DAYS)))
        return True

    def action_stop(self, direction: str) -> None:
        def nudged(terms: PlanTerms, subject: ForecastSubject) -> PlanTerms:
            # A level that the price has passed moves on from the price.
            start = (max if terms.short else min)(terms.stop, subject.forecast.price)
            return terms._replace(stop=_nudged(start, direction, subject))

        self._change(nudged)

    def action_target(self, direction: str) -> None:
        def nudged(terms: PlanTerms, subject: ForecastSubject) -> PlanTerms:
            price = subject.forecast.price
            start = (min if terms.short else max)(terms.target or price**2 / terms.stop, price)
            return terms._replace(target=_nudged(start, direction, subject))

        self._change(nudged)

    def action_risk(self, direction: str) -> None:
        def nudged(terms: PlanTerms, _: ForecastSubject) -> PlanTerms:
            if (risk := terms.risk) is None:
                return terms._replace(risk=_FIRST_RISK)
            if direction == "up":
                return terms._replace(
                    risk=min((each for each in _ROUND_AMOUNTS if each > risk), default=risk)
                )
            return terms._replace(risk=max((each for each in _ROUND_AMOUNTS if each < risk), default=risk))

        self._change(nudged)

    def action_side(self) -> None:
        def mirrored(terms: PlanTerms, subject: ForecastSubject) -> PlanTerms:
            twice = 2 * subject.forecast.price
            target = terms.target and twice - terms.target
            return _rounded(
                terms._replace(short=not terms.short, stop=twice - terms.stop, target=target), subject
            )

        self._change(mirrored)

    def action_noise(self) -> None:
        def at_noise(terms: PlanTerms, subject: ForecastSubject) -> PlanTerms:
            noise = _rounded(plans.noise_terms(subject.forecast, terms.short, terms.days, None), subject)
            return terms._replace(stop=noise.stop)

        self._change(at_noise)

    def action_alerts(self) -> None:
        state, subject = self.state, self._subject
        if state.unreachable:
            state.tell("These are the sample's prices, so no alert is set on them.")
        elif subject:
            symbol = subject.forecast.symbol

            def told(conditions: list[str]) -> None:
                state.tell(
                    f"Alert{'s' if conditions[1:] else ''} set for {symbol}: {', and '.join(conditions)}."
                )

            self._change(
                lambda terms, _: terms,
                lambda terms: state.edits.run(partial(plans.set_alerts, state.session, symbol, terms), told),
            )

    def action_record(self) -> None:
        """Opens the ledger's line with the trade in it, for the user to correct to their fill."""
        state = self.state
        if (subject := self._subject) is None:
            return

        def offer(plan: plans.Plan) -> None:
            row = plan.row
            if row.quantity:
                side, price = "short" if row.side == "short" else "buy", round(row.price, _places(subject))
                line = f"{side} {row.symbol} {numbers.quantity(row.quantity)} {numbers.quantity(price)}"
                state.act("app.page_holdings", "holdings.add", Paste(line.replace(",", "")))
            else:
                state.tell("The plan has no number of shares yet. Press + for the money to risk.")

        if state.unreachable:
            state.tell("These are the sample's prices, so no trade is recorded at them.")
        else:
            terms = self._terms(subject)
            state.edits.run(
                lambda: plans.latest_plan(state.session, subject.forecast, terms()),
                offer,
                lambda cause: state.tell(f"Not recorded: {_in_words(cause)}."),
            )

    def _terms(self, subject: ForecastSubject) -> Callable[[], PlanTerms]:
        """A call that gives the terms in view. It may have to draw paths, so it runs on a worker."""
        own, days, risk = self.state.levels.plans.get(subject.forecast.symbol), self._days, self._risk
        return lambda: own or _rounded(plans.noise_terms(subject.forecast, False, days, risk), subject)

    def _change(
        self, edit: Callable[[PlanTerms, ForecastSubject], PlanTerms], then: Callable[[PlanTerms], Any] = repr
    ) -> None:
        """Edits the terms on the worker that the next key waits for."""
        if (subject := self._subject) is None:
            return
        terms = self._terms(subject)

        def done(changed: PlanTerms) -> None:
            self._keep(subject.forecast.symbol, changed)
            then(changed)

        self.state.edits.run(
            lambda: edit(terms(), subject).checked(subject.forecast.price),
            done,
            lambda cause: self.state.tell(f"Not changed: {_in_words(cause)}."),
        )

    def _keep(self, symbol: str, terms: PlanTerms | None) -> None:
        if terms:
            self.state.levels.plans[symbol], self._days, self._risk = terms, terms.days, terms.risk
        else:
            self.state.levels.plans.pop(symbol, None)
        self._keeping.run(partial(keep_plan, self.state.session, symbol, terms))
        if self._subject:
            self.present(self._subject)


def _draw(
    session: Session,
    subject: ForecastSubject,
    terms: Callable[[], PlanTerms],
    suggested: bool,
    width: int,
    height: int,
    look: Look,
) -> Lines:
    forecast, given = subject.forecast, terms()
    try:
        plan = plans.latest_plan(session, forecast, given)
    except UsageError:
        stopped = (forecast.price >= given.stop) if given.short else (forecast.price <= given.stop)
        name, level, away = ("stop", given.stop, "←→") if stopped else ("target", given.target, "><")
        raise StocktuiError(
            f"{forecast.symbol} is at {numbers.price(forecast.price)}, and has reached the {name} at "
            f"{numbers.price(level)}. Press {away[given.short]} to move it, or p for another plan."
        ) from None
    words: list[Cell] = display.lines(plan)
    words += [(note, "warn") for note in (forecast.why_not_live, plans.why_no_shares(plan)) if note]
    if suggested or not given.risk:
        wanted = (
            "your own stop, target and risk"
            if suggested
            else "the money at risk, and get the number of shares"
        )
        words.append((f"Press p to give {wanted}.", "forecast"))
    elif plan.row.quantity:
        words.append(("Press a for alerts at these levels, and R to record the trade.", "forecast"))
    if width < 80 + _TABLE:
        below = rendered(Prose(words, look), width)
    else:
        parts = [
            rendered(Prose(words, look), width - _TABLE - 2),
            rendered(Group(display.by_day(plan, look)), _TABLE),
        ]
        below = [[], *beside(parts, [width - _TABLE, _TABLE])]
    chart = display.chart(plan, look, past=max(width // 7, 20, 2 * given.days))
    return chart.lines(width, max(height - len(below), 7)) + below


def _places(subject: ForecastSubject) -> int:
    return max(numbers.decimals(subject.forecast.price), (subject.quote and subject.quote.decimals) or 0)


def _rounded(terms: PlanTerms, subject: ForecastSubject, request: PlanRequest | None = None) -> PlanTerms:
    """The terms at prices that an order could have. Those that the `request` gave as prices stay."""
    stop, target = (
        level if level is None or (given and not given.percent) else round(level, _places(subject))
        for level, given in (
            (terms.stop, request and request.stop),
            (terms.target, request and request.target),
        )
    )
    return terms._replace(stop=stop or terms.stop, target=target).checked(subject.forecast.price)


def _nudged(level: float, direction: str, subject: ForecastSubject) -> float:
    """The next round price. A step is at most a fifth of a usual day's move."""
    forecast, places = subject.at_close, _places(subject)
    most = max(forecast.close * math.sqrt(forecast.periods[0].usual) / 5, 10**-places)
    power = math.pow(10, math.floor(math.log10(most) + 1e-9))
    step: float = max(figure * power for figure in (1, 2, 5) if figure == 1 or figure * power <= most)
    count = round(level / step, 6)
    return round(step * (math.floor(count) + 1 if direction == "up" else math.ceil(count) - 1), places)


def _line(terms: PlanTerms) -> str:
    """With the side, or a long whose stop the price has passed would be read as a short."""
    figures = {"stop": terms.stop, "target": terms.target, "days": terms.days, "risk": terms.risk}
    given = (f"{name} {numbers.quantity(figure)}" for name, figure in figures.items() if figure)
    return " ".join(("short" if terms.short else "long", *given))


def _in_words(error: object) -> str:
    return str(error).replace("`", "")
