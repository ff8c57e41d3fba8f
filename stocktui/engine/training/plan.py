"""What passes between the pipeline and the child process that fits. Free of numpy and TensorFlow."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from stocktui.engine.forecast.saved_models import ModelCard

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from stocktui.engine.market.bars import Ints

STARTUP = "stocktui.engine.training.startup"  # What a child imports before its first fit.


@dataclass(frozen=True, eq=False)
class Plan:
    """A fit, ready to run as `fit(data, recipe, report=...) -> Fitted`."""

    fit: str  # As "module:function".
    data: Any
    card: ModelCard
    tests: "list[Ints]"  # For each history, the bars to forecast from. All are after the card's cut-off.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Curves:
    """The mean loss in each epoch so far."""

    train: tuple[float, ...] = ()
    validation: tuple[float, ...] = ()  # Empty if no bars were set aside.
    kept: int = 0  # The epoch whose weights were kept, counting from 1.
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Fitted:
    curves: Curves
    network: bytes = b""
    weights: "list[NDArray[Any]]" = field(default_factory=list)  # For a later fit to start from.
    outputs: "NDArray[Any] | None" = None  # Whatever else the planner asked the network for.
