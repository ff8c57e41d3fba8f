from typing import Any

from stocktui.api.backtests import BacktestRow, BacktestRows, BacktestsApi, EquityRow
from stocktui.cli.common import Drawn, Run, command

_LAST_TRADES = 8


def _table(run: Run, rows: BacktestRows[Any]) -> Drawn:
    if not rows or rows.row_type is EquityRow:
        return None
    from rich.console import Group

    from stocktui.display import backtest as display
    from stocktui.display.tables import Prose

    if rows.row_type is not BacktestRow:
        return display.trades_table(rows, run.look)
    if len(rows) > 1:
        return display.summary_table(rows, run.look)
    trades = rows.tests[0].trades()
    more = [f"The last {_LAST_TRADES}; --view trades has all."] if len(trades) > _LAST_TRADES else []
    last = display.trades_table(trades[-_LAST_TRADES:], run.look)
    head = Prose(display.headline(rows[0]), run.look)
    return Group(head, display.charts(rows.tests[0], run.look), "", last, *more)


backtest = command(BacktestsApi.backtest, _table, signed=["rule", "exit"])
