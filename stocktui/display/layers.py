"""What a chart can hold. Where `x` is left out it counts from 0; NaN is a gap."""

from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Line:
    y: ArrayLike
    tone: str = "price"
    x: ArrayLike | None = None
    label: str = ""


@dataclass(frozen=True)
class Points:
    y: ArrayLike
    tone: str = "price"
    x: ArrayLike | None = None
    label: str = ""
    mark: str | None = None  # One character; by default the finest dot there is.


@dataclass(frozen=True)
class Columns:
    """Bars that stand on zero, or hang from it."""

    y: ArrayLike
    tone: str = "faint"
    x: ArrayLike | None = None
    label: str = ""


@dataclass(frozen=True)
class Candles:
    open: ArrayLike
    high: ArrayLike
    low: ArrayLike
    close: ArrayLike
    x: ArrayLike | None = None


@dataclass(frozen=True)
class Band:
    """A shaded area behind everything else. An `inner` one is the stronger shade."""

    low: ArrayLike
    high: ArrayLike
    x: ArrayLike | None = None
    label: str = ""
    inner: bool = False
    edged: bool = False  # With lines along its edges, which are finer than the shading's whole cells.


@dataclass(frozen=True)
class Rule:
    """A dotted line across the chart."""

    y: float
    tone: str = "faint"


@dataclass(frozen=True)
class Label:
    """Text beside a point or, with no `y`, along the bottom."""

    x: float
    y: float | None
    text: str
    tone: str = "text"


Layer = Line | Points | Columns | Candles | Band | Rule | Label
