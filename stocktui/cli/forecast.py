from stocktui.api.forecasts import ForecastRows, ForecastsApi
from stocktui.cli.common import Drawn, Run, command


def _table(run: Run, rows: ForecastRows) -> Drawn:

    from stocktui.display import forecast as display
    from stocktui.display.tables import spaced

    if not rows.reports:
        return display.listing(rows, run.look)
    return spaced(display.report(describe(), run.look) for describe in rows.reports)


forecast = command(ForecastsApi.forecast, _table, signed=["price"])
