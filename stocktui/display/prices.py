"""The price chart: bars, their studies, earnings and the forecast fan."""

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.forecast import EARNINGS, fan, levels
from stocktui.display.layers import Candles, Columns, Label, Layer, Line, Points, Rule
from stocktui.display.look import SERIES, Look, direction
from stocktui.display.tables import Lines, Span, fit, segments
from stocktui.display.view import ChartView, averages
from stocktui.engine.analysis.charts import PriceSeries, RebasedSeries
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.engine.market.bars import Bars, Times

_AVERAGE_TONES = (
    "ma10",
    "ma20",
    "ma50",
    "up",
    "down",
)  # An average takes the one of its name, or a spare one.


@dataclass(frozen=True)
class PriceChart:
    """One symbol's bars, with a pane beneath for each study that has a scale of its own."""

    series: PriceSeries
    view: ChartView
    plan: PlanTerms | None = None

    def lines(self, width: int, height: int, look: Look) -> Lines:
        shown, times, studies = self.series.bars, self.series.times, self.view.studies
        last = float(shown.close[-1])
        ranges, targets = self._fan(len(shown))
        gutter = max(len(self._price(value, last)) for value in (shown.close.max(), shown.close.min())) + 3
        # Half a bar at each end, so that the first and last candles have a column to themselves.
        x_range = (-0.5, len(shown) + len(targets) - 0.5)
        layers: list[Layer] = [*ranges, *self._reports(shown)]
        planned = [] if shown.intraday else levels(self.plan)  # They would flatten a day's line.
        layers += [*self._overlays(), *(Rule(*level) for level in planned)]
        title = shown.interval
        if self.view.candles:
            candles, size = _candles(shown, (width - gutter) * len(shown) / (len(shown) + len(targets)))
            layers.append(candles)
            title = f"{size} × {title}" if size > 1 else title
        else:
            layers.append(Line(shown.close))
        layers += self._held(shown)
        title += f" · cost {self._price(self.series.cost, last)}" if self.series.cost else ""
        at = None if self.view.cursor is None else max(len(shown) - 1 - self.view.cursor, 0)
        tagged = last if at is None else float(shown.close[at])
        frame = Chart([], look=look, x_range=x_range, gutter=gutter, cursor=at, x_axis=False)
        tags = [(price, self._price(price, last), tone) for price, tone in (*planned, (tagged, "price"))]
        charts = [
            replace(
                frame,
                layers=layers,
                title=f"{title} · log" if self.view.log else title,
                log=self.view.log,
                tags=tags,
            )
        ]
        heights = [height]
        for name, pane in self._panes(frame, shown, at):
            rows = max(height // (8 if name == "volume" else 6), 1 if name == "volume" else 3)
            if name in studies and heights[0] - rows >= 7:
                charts.append(pane)
                heights = [heights[0] - rows, *heights[1:], rows]
        if len(charts) > 1:  # The axis of dates goes beneath the lowest.
            heights[0], heights[-1] = heights[0] - 1, heights[-1] + 1
        charts[-1] = replace(charts[-1], x_axis=True, times=np.append(times, targets))
        lines = [
            line for chart, rows in zip(charts, heights, strict=True) for line in chart.lines(width, rows)
        ]
        if at is not None and lines:
            lines[0] = segments(fit(self._readout(shown, at, times), width), look)
        return lines

    def _price(self, value: float, like: float) -> str:
        return numbers.price(value, like, places=self.series.decimals)

    def _fan(self, count: int) -> tuple[list[Layer], Times]:
        forecast, bars = self.series.forecast, self.series.bars
        if forecast is None:
            return [], np.array([], "M8[s]")
        steps = [step for step in forecast.steps if step.horizon <= max(count // 2, 5)]
        ahead = np.busday_offset([forecast.as_of], np.arange(1, steps[-1].horizon + 1), roll="backward")
        ahead[[step.horizon - 1 for step in steps]] = [step.target for step in steps]
        forming = int(ahead[0] <= bars.days[-1])  # The last bar is the first that is forecast.
        x = count - 1 - forming
        layers = fan(replace(forecast, steps=tuple(steps)), x, count - 1 if forecast.live else x)
        return layers, ahead[forming:].astype("M8[s]")

    def _reports(self, shown: Bars) -> list[Layer]:
        """A mark for each past report. The fan marks the coming one."""
        days = np.array(
            [report.day for report in self.series.earnings or () if not report.estimated], "M8[D]"
        )
        days = days[(shown.days[0] <= days) & (days <= shown.days[-1])]
        return [Label(x, None, EARNINGS, "warn") for x in np.searchsorted(shown.days, days)]

    def _held(self, shown: Bars) -> list[Layer]:
        """The user's cost and trades, where they are within the prices in view."""
        low, high = np.fmin(shown.low, shown.close).min(), np.fmax(shown.high, shown.close).max()
        cost, layers = self.series.cost, list[Layer]()
        for bought, mark, tone in () if shown.intraday else ((True, "▲", "up"), (False, "▼", "down")):
            first = shown.when(0)
            fills = [each for each in self.series.fills if each.bought == bought and each.day >= first]
            if fills := [each for each in fills if 0.95 * low <= each.price <= 1.05 * high]:
                x = shown.days.searchsorted(np.array([each.day for each in fills], "M8[D]"), "right") - 1
                layers.append(Points([each.price for each in fills], tone, x, mark=mark))
        return (
            [Rule(cost, "warn"), Label(0, cost, "cost", "warn"), *layers]
            if cost and low <= cost <= high
            else layers
        )

    def _overlays(self) -> list[Layer]:
        studies = self.series.studies
        layers: list[Layer] = []
        spare = cycle([tone for tone in _AVERAGE_TONES if tone not in studies])
        for name in reversed(averages(studies)):
            (line,) = studies[name]
            label = name.upper() + ("" if np.isfinite(line).any() else ": too few bars")
            layers.append(Line(line, name if name in _AVERAGE_TONES else next(spare), label=label))
        if "bollinger" in studies:
            lower, _, upper = studies["bollinger"]
            layers += [Line(lower, "forecast", label="Bollinger"), Line(upper, "forecast")]
        return layers

    def _panes(self, frame: Chart, shown: Bars, cursor: int | None) -> list[tuple[str, Chart]]:
        """Each is tagged with its value at the cursor, or else at the last bar."""
        studies, panes, at = self.series.studies, [], -1 if cursor is None else cursor
        if "rsi" in studies:
            (rsi,) = studies["rsi"]
            layers: list[Layer] = [Rule(30), Rule(70), Line(rsi, "ma20"), Label(-0.5, 100, "RSI", "muted")]
            tags = [
                (30, "30", "muted"),
                (70, "70", "muted"),
                (rsi[at], numbers.number(rsi[at], ".0f"), "ma20"),
            ]
            panes.append(("rsi", replace(frame, layers=layers, y_range=(0, 100), y_ticks=False, tags=tags)))
        if "macd" in studies:
            line, signal, gap = studies["macd"]
            if np.isfinite(line).any():
                layers = [
                    Columns(gap),
                    Line(signal, "ma10"),
                    Line(line),
                    Label(-0.5, np.nanmax(line), "MACD", "muted"),
                ]
                tags = [(0, "0", "muted"), (line[at], numbers.price(line[at], shown.close[-1]), "price")]
                panes.append(("macd", replace(frame, layers=layers, y_ticks=False, tags=tags)))
        if np.isfinite(shown.volume).any():
            peak = float(np.nanmax(shown.volume))
            tags = [(peak, numbers.volume(peak), "muted")]
            if cursor is not None:
                tags = [(shown.volume[at], numbers.volume(shown.volume[at]), "price")]
            panes.append(("volume", replace(frame, layers=[Columns(shown.volume)], y_ticks=False, tags=tags)))
        return panes

    def _readout(self, shown: Bars, at: int, times: Times) -> list[Span]:
        moment, close, change = times[at].item(), shown.close[at], self.series.changes[at]
        pattern = {"1d": "%a %Y-%m-%d", "1wk": "week of %Y-%m-%d", "1mo": "%b %Y"}.get(shown.interval)
        line = [(f" {moment:{pattern or '%Y-%m-%d %H:%M'}}", "forecast")]
        for name in ("open", "high", "low", "close"):
            line += [(f" {name[0].upper()} ", "muted"), (self._price(shown.rows[name][at], close), "text")]
        line += [(f" {numbers.change(change)}", direction(change)), (" V ", "muted")]
        forming = shown.unfinished and at == len(shown) - 1
        return [*line, (numbers.volume(shown.volume[at]), "text"), (" forming" if forming else "", "warn")]


def compared(series: RebasedSeries, log: bool, look: Look) -> Chart:
    layers: list[Layer] = [Rule(100)]
    for number, (symbol, line) in reversed(list(enumerate(series.levels.items()))):
        tone, known = SERIES[number % len(SERIES)], line[np.isfinite(line)]
        change = numbers.change(known[-1] - 100 if len(known) else None, 1)
        layers.append(Line(line, tone, label=f"{symbol} {change}"))
        if len(known):
            layers.append(Label(len(line) - 1, known[-1], symbol, tone))
    span = (0, len(series.times) * 1.1)
    return Chart(layers, "Rebased to 100", look=look, times=series.times, log=log, x_range=span)


def _candles(bars: Bars, columns: float) -> tuple[Candles, int]:
    """A candle needs a column, so bars are merged until they fit. Also gives how many make one."""
    size = int(np.ceil(len(bars) / max(columns, 1)))
    starts = np.unique(np.maximum(np.arange(len(bars) - size, -size, -size), 0))
    merged = bars.merged(starts)
    return Candles(merged.open, merged.high, merged.low, merged.close, starts + (size - 1) / 2), size
