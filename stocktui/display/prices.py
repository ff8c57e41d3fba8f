"""The price chart: bars, their studies, earnings and the forecast fan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.forecast import EARNINGS, fan
from stocktui.display.layers import Candles, Columns, Label, Layer, Line, Rule
from stocktui.display.look import SERIES, Look, direction
from stocktui.display.tables import Lines, Span, fit, segments
from stocktui.display.view import RANGES, ChartView
from stocktui.engine.features import indicators
from stocktui.engine.forecast.result import Forecast
from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.earnings import Earnings

_WARM_UP = 300  # Bars before the range that the studies are computed from.
_AVERAGES = {"ma50": 50, "ma20": 20, "ma10": 10}


@dataclass(frozen=True)
class PriceChart:
    bars: Bars  # All that there are, at the view's interval.
    view: ChartView
    timezone: str = "UTC"
    earnings: Earnings = None
    forecast: Forecast | None = None

    @property
    def shown(self) -> Bars:
        return self.bars[first_shown(self.bars, self.view, self.timezone) :]

    def lines(self, width: int, height: int, look: Look) -> Lines:
        shown, studies = self.shown, self.view.studies
        close = self.bars.close[-len(shown) - _WARM_UP :]
        last = float(close[-1])
        times = local_times(shown, self.timezone)
        ranges, targets = self._fan(len(shown))
        gutter = max(len(numbers.price(value, last)) for value in (shown.close.max(), shown.close.min())) + 3
        # Half a bar at each end, so that the first and last candles have a column to themselves.
        x_range = (-0.5, len(shown) + len(targets) - 0.5)
        layers: list[Layer] = [*ranges, *self._reports(shown)]
        layers += self._overlays(close, len(shown))
        title = self.bars.interval
        if self.view.candles:
            candles, size = _candles(shown, (width - gutter) * len(shown) / (len(shown) + len(targets)))
            layers.append(candles)
            title = f"{size} × {title}" if size > 1 else title
        else:
            layers.append(Line(shown.close))
        at = None if self.view.cursor is None else max(len(shown) - 1 - self.view.cursor, 0)
        tagged = last if at is None else float(shown.close[at])
        frame = Chart([], look=look, x_range=x_range, gutter=gutter, cursor=at, x_axis=False)
        tags = [(tagged, numbers.price(tagged, last), "price")]
        charts = [
            replace(frame, layers=layers, title=title + " log" * self.view.log, log=self.view.log, tags=tags)
        ]
        heights = [height]
        for name, pane in self._panes(frame, shown, close):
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

    def _fan(self, count: int) -> tuple[list[Layer], Times]:
        forecast, finished = self.forecast, self.bars.finished()
        if (
            forecast is None
            or self.bars.interval != "1d"
            or not len(finished)
            or forecast.as_of != finished.when(-1)
        ):
            return [], np.array([], "M8[s]")
        steps = [step for step in forecast.steps if step.horizon <= max(count // 2, 5)]
        origin = count - 1 - self.bars.unfinished
        ahead = np.busday_offset(finished.days[-1:], np.arange(1, steps[-1].horizon + 1), roll="backward")
        ahead[[step.horizon - 1 for step in steps]] = [step.target for step in steps]
        return fan(replace(forecast, steps=tuple(steps)), origin), ahead[self.bars.unfinished :].astype(
            "M8[s]"
        )

    def _reports(self, shown: Bars) -> list[Layer]:
        """Those that have been. The fan marks the coming one."""
        if not self.earnings or self.bars.interval != "1d":
            return []
        days = np.array([report.day for report in self.earnings if not report.estimated], "M8[D]")
        days = days[(shown.days[0] <= days) & (days <= shown.days[-1])]
        return [Label(x, None, EARNINGS, "warn") for x in np.searchsorted(shown.days, days)]

    def _overlays(self, close: Floats, count: int) -> list[Layer]:
        layers: list[Layer] = [
            Line(indicators.moving_average(close, length)[-count:], name, label=name.upper())
            for name, length in _AVERAGES.items()
            if name in self.view.studies
        ]
        if "bollinger" in self.view.studies:
            lower, _, upper = indicators.bollinger(close)
            layers += [Line(lower[-count:], "forecast", label="Bollinger"), Line(upper[-count:], "forecast")]
        return layers

    def _panes(self, frame: Chart, shown: Bars, close: Floats) -> list[tuple[str, Chart]]:
        count, panes = len(shown), []
        if "rsi" in self.view.studies:
            rsi = indicators.rsi(close)[-count:]
            layers: list[Layer] = [Rule(30), Rule(70), Line(rsi, "ma20"), Label(-0.5, 100, "RSI", "muted")]
            tags = [
                (30, "30", "muted"),
                (70, "70", "muted"),
                (rsi[-1], numbers.number(rsi[-1], ".0f"), "ma20"),
            ]
            panes.append(("rsi", replace(frame, layers=layers, y_range=(0, 100), y_ticks=False, tags=tags)))
        if "macd" in self.view.studies:
            line, signal, gap = (part[-count:] for part in indicators.macd(close))
            if np.isfinite(line).any():
                layers = [
                    Columns(gap),
                    Line(signal, "ma10"),
                    Line(line),
                    Label(-0.5, np.nanmax(line), "MACD", "muted"),
                ]
                tags = [(0, "0", "muted"), (line[-1], numbers.price(line[-1], close[-1]), "price")]
                panes.append(("macd", replace(frame, layers=layers, y_ticks=False, tags=tags)))
        if np.isfinite(shown.volume).any():
            peak = float(np.nanmax(shown.volume))
            tags = [(peak, numbers.volume(peak), "muted")]
            panes.append(("volume", replace(frame, layers=[Columns(shown.volume)], y_ticks=False, tags=tags)))
        return panes

    def _readout(self, shown: Bars, at: int, times: Times) -> list[Span]:
        moment, close = times[at].item(), shown.close[at]
        index = len(self.bars) - len(shown) + at
        before = self.bars.close[index - 1] if index else np.nan
        change = 100 * (close - before) / abs(before) if before else np.nan
        pattern = {"1d": "%a %Y-%m-%d", "1wk": "week of %Y-%m-%d", "1mo": "%b %Y"}.get(shown.interval)
        line = [(f" {moment:{pattern or '%Y-%m-%d %H:%M'}}", "forecast")]
        for name in ("open", "high", "low", "close"):
            line += [(f" {name[0].upper()} ", "muted"), (numbers.price(shown.rows[name][at], close), "text")]
        line += [(f" {numbers.change(change)}", direction(change)), (" V ", "muted")]
        forming = shown.unfinished and at == len(shown) - 1
        return [*line, (numbers.volume(shown.volume[at]), "text"), (" forming" * forming, "warn")]


def compared(series: Sequence[Bars], view: ChartView, timezone: str, look: Look) -> Chart:
    """Each rebased to 100 at the first time that all of them have, on the times of any of them."""
    start = max(series[0].time[first_shown(series[0], view, timezone)], *(bars.time[0] for bars in series))
    times = np.unique(np.concatenate([bars.time[bars.time >= start] for bars in series]))
    layers: list[Layer] = [Rule(100)]
    for number, bars in reversed(list(enumerate(series))):
        close = bars.close[np.searchsorted(bars.time, times, side="right") - 1]
        rebased = np.where((times <= bars.time[-1]) & (close[0] > 0), 100 * close / close[0], np.nan)
        label = (
            f"{bars.symbol} {numbers.change(100 * (close[-1] / close[0] - 1) if close[0] > 0 else None, 1)}"
        )
        layers.append(Line(rebased, SERIES[number % len(SERIES)], label=label))
        if close[0] > 0:
            layers.append(
                Label(len(times) - 1, 100 * close[-1] / close[0], bars.symbol, SERIES[number % len(SERIES)])
            )
    axis = local_times(Bars.of("", series[0].interval, times), timezone)
    return Chart(layers, "Rebased to 100", look=look, times=axis, log=view.log, x_range=(0, len(times) * 1.1))


def first_shown(bars: Bars, view: ChartView, timezone: str) -> int:
    span = RANGES[view.range][1]
    if span is None:
        return 0
    if not bars.intraday:
        return int(np.searchsorted(bars.time, bars.time[-1] - np.timedelta64(span, "D")))
    recent = bars[-span * 1440 :]
    days = local_times(recent, timezone).astype("M8[D]")
    return len(bars) - len(recent) + int(np.searchsorted(days, np.unique(days)[-span:][0]))


def local_times(bars: Bars, timezone: str) -> Times:
    """Intraday bars by the exchange's clock."""
    if not bars.intraday:
        return bars.time
    zone = ZoneInfo(timezone)
    days, which = np.unique(bars.days, return_inverse=True)
    noons = (days + np.timedelta64(12, "h")).tolist()
    offsets = np.array([noon.replace(tzinfo=UTC).astimezone(zone).utcoffset() for noon in noons], "m8[s]")
    return np.asarray(bars.time + offsets[which])


def _candles(bars: Bars, columns: float) -> tuple[Candles, int]:
    """A candle needs a column, so bars are merged until they fit. Also gives how many make one."""
    size = int(np.ceil(len(bars) / max(columns, 1)))
    starts = np.unique(np.maximum(np.arange(len(bars) - size, -size, -size), 0))
    merged = bars.merged(starts)
    return Candles(merged.open, merged.high, merged.low, merged.close, starts + (size - 1) / 2), size
