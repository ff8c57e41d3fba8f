"""The lines round every screen: the tabs, the status and the hints."""

from collections.abc import Callable
from datetime import timedelta
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual import events

from stocktui.display import numbers
from stocktui.display.tables import Span, apart, dotted, segments, width_of
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market.quote import FILE, NASDAQ
from stocktui.tui.widgets.pane import Pane

_STATES = {"open": "open", "pre": "pre-market", "post": "after hours", "closed": "closed"}


class Tabs(Pane):
    """The numbered screens, with the one in view marked."""

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        line = segments([(" stocktui ", "forecast")], self.look, Style(bold=True)) if width >= 90 else []
        self._starts = []
        for page, number in self.state.tabs.items():
            self._starts.append(Segment.get_line_length(line))
            if page == self.app.current_mode:
                line.append(
                    Segment(f" {number} {page.title()} ", self.look.style("forecast") + Style(reverse=True))
                )
            else:
                line += segments([(f" {number} ", "muted"), (f"{page.title()} ", "text")], self.look)
        return [line]

    def on_click(self, event: events.Click) -> None:
        self.app.switch_mode(
            list(self.state.tabs)[max(sum(start <= event.x for start in self._starts) - 1, 0)]
        )


class Status(Pane):
    """Where the prices come from and how old they are; then what is failing, and why."""

    def __init__(self, subject: Callable[[], SymbolSnapshot | None]) -> None:
        super().__init__()
        self._subject = subject

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        state = self.state
        session = state.session
        activity = state.activity or (state.tasks[min(state.tasks)] if state.tasks else "")
        if session.mode == "demo":
            parts = [(f"SAMPLE, as of {session.now():%Y-%m-%d}", "warn")]
            parts += [(f"{state.unreachable}; r tries again", "down")] if state.unreachable else []
        else:
            parts, problems = self._source(self._subject() or state.row), self._problems()
            while problems and len(parts) > 2 and sum(len(text) + 3 for text, _ in parts + problems) > width:
                parts.pop()
            parts += problems
            waiting = sum(not (row.recent or row.unknown) for row in state.by_symbol.values())
            if waiting and session.live and not activity:
                activity = f"{len(state.by_symbol) - waiting} of {len(state.by_symbol)} loaded"
                parts = (
                    [part for part in parts[:2] if part not in problems] + problems if width < 100 else parts
                )
        while state.tasks and len(parts) > 1 and parts[-1][1] in ("muted", "text"):  # Progress needs room.
            if sum(len(text) + 3 for text, _ in parts) + len(activity) < width:
                break
            parts.pop()
        return [
            segments(apart([(" ", "text"), *dotted(parts)], (f"{activity} ", "forecast"), width), self.look)
        ]

    def _source(self, subject: SymbolSnapshot | None) -> list[Span]:
        state = self.state
        session = state.session
        parts = [] if session.live else [("offline", "warn")]
        if subject is None:
            return parts
        if (quote := subject.quote) is None:
            return parts or [("no quote" if state.refresher.answered else "asking for prices…", "muted")]
        if quote.source == FILE:
            return [*parts, (f"imported, as of {quote.day}", "warn")]
        now = session.now()
        seconds = (now - quote.fetched).total_seconds()
        age = numbers.ago(quote.fetched, now)
        backup = subject.series and (subject.series.backup or (subject.series.source,))[0]
        bars = [(f"bars from {NASDAQ}", "warn")] if backup == NASDAQ else []
        if quote.stands_in:
            return [(f"{quote.source}, {quote.delay} min late", "warn"), *bars, (f"fetched {age}", "muted")]
        if quote.doubted or (subject.recent and not quote.stale and not subject.split_consistent):
            return [*parts, ("this quote is in doubt" if quote.doubted else "checking for a split", "warn")]
        if quote.stale and now - quote.time > timedelta(days=7) and seconds < 3600:
            return [*parts, (f"stale, last traded {quote.day}", "warn")]
        if quote.stale:
            return [*parts, (f"stale, fetched {age if seconds >= 60 else 'under a minute ago'}", "warn")]
        local = quote.local(quote.time)
        traded = (
            f"{local:%H:%M %Z}"
            if (now - quote.time).total_seconds() < 43_200
            else f"{numbers.day(local)} close"
        )
        delay = f", {quote.delay} min late" if quote.delay and quote.state == "open" else ""
        latest = f"price of {traded}{delay}"
        if quote.state in ("pre", "post") and (trade := quote.extended_trade):
            latest = (
                f"{numbers.price(trade.price, places=quote.decimals)} at {quote.local(trade.time):%H:%M %Z}"
            )
        market = f"{quote.exchange or 'Market'} {_STATES[quote.state]}"
        return [
            ("live", "up"),
            (market, "text"),
            *bars,
            (latest, "muted"),
            (f"fetched {age}", "muted"),
        ]

    def _problems(self) -> list[Span]:
        state = self.state
        now = state.session.now()
        # Prices first. Sources that fail for the same cause are named together. A card tells of its own.
        failing = [each for each in state.session.services() if each.problem and each.topic != "company"]
        problems = [(state.problem, "down")] if state.problem else []
        for each in failing:
            if each.topic == "prices":
                pause = each.retry and each.retry > now and f", retry in {numbers.age(now, each.retry)}"
                return [*problems, (f"{each.name}: {each.problem}{pause or ''}", "down")]
        failing.sort(key=lambda each: str(each.problem))
        for cause, services in groupby(failing, lambda each: each.problem):
            problems.append((f"{', '.join(each.name for each in services)}: {cause}", "warn"))
        return problems


class Hints(Pane):
    """As many of the active keys as fit. Help and quit always do."""

    def paint(self, width: int, height: int) -> list[list[Segment]]:
        bindings = {
            active.binding.action: active.binding for active in reversed(self.screen.active_bindings.values())
        }
        shown = [binding for binding in reversed(bindings.values()) if binding.show]
        order = {getattr(binding, "action", ""): n for n, binding in enumerate(self.screen.BINDINGS)}
        shown.sort(key=lambda binding: order.get(binding.action, -1))
        hints: list[list[Span]] = []
        always: list[Span] = []
        for word, group in groupby(shown, lambda binding: binding.description):
            hint = [
                (f" {' '.join(map(self.app.get_key_display, group))} ", "forecast"),
                (f"{word} ", "muted"),
            ]
            if word in ("help", "quit"):
                always += hint
            else:
                hints.append(hint)
        line: list[Span] = []
        for hint in hints:
            if width_of(line + hint + always) < width:
                line += hint
        return [segments(apart(line, always, width), self.look)]
