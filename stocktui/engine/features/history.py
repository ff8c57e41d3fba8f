"""Everything that a model may know of one symbol."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import Bars, Floats
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Earnings


@dataclass(frozen=True, eq=False)
class History:
    """A symbol's bars, with its calendar, its earnings dates and other series on the same bars."""

    bars: Bars  # Finished bars only.
    calendar: Calendar
    earnings: Earnings = None
    # Series from elsewhere, one value a bar, each known by that bar's close: `sentiment` (the mean score,
    # 0 without headlines), `vader` (the same by that scorer), `headlines` (their count), `vix`, `yield`,
    # `inflation`, `unemployment` and `gdp`. Any of them may be absent.
    exogenous: dict[str, Floats] = field(default_factory=dict)

    @property
    def has_news(self) -> NDArray[np.bool_]:
        return self.exogenous.get("headlines", np.zeros(len(self))) > 0

    def __len__(self) -> int:
        return len(self.bars)

    def __getitem__(self, span: slice) -> "History":
        exogenous = {name: values[span] for name, values in self.exogenous.items()}
        return History(self.bars[span], self.calendar, self.earnings, exogenous)
