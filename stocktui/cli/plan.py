from stocktui.api.plans import PlanRows, PlansApi
from stocktui.cli.common import Drawn, Run, command


def _table(run: Run, rows: PlanRows) -> Drawn:

    from stocktui.display import plan as display
    from stocktui.display.tables import spaced

    if not rows.plans:
        return display.listing(list(rows), run.look)
    return spaced(display.report(each, run.look) for each in rows.plans)


plan = command(PlansApi.plan, _table, signed=["stop", "target", "risk"])
