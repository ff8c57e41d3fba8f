from stocktui.api.earnings import EarningsApi, EarningsRows
from stocktui.cli.common import Drawn, Run, command


def _table(run: Run, rows: EarningsRows) -> Drawn:
    from stocktui.display import earnings as display

    return display.report(rows, run.look)


earnings = command(EarningsApi.earnings, _table)
