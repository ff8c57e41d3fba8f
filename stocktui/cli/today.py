from dataclasses import replace

from stocktui.api.today.rows import TodayRows
from stocktui.api.today.sections import TodayApi
from stocktui.cli.common import Drawn, Run, command

_MAIL_WIDTH = 78


def _page(run: Run, rows: TodayRows) -> Drawn:
    """Today as a page. Off a terminal it is in ASCII, since cron's mail may name no character set."""
    from rich.segment import SegmentLines

    from stocktui.display.tables import segments
    from stocktui.display.today import page

    if run.console.is_terminal:
        lines = page(rows, run.console.width, plain=run.look.glyphs == "ascii")
        return SegmentLines([segments(line, run.look) for line in lines], new_lines=True)
    spell = replace(run.look, glyphs="ascii").spell
    return [spell("".join(text for text, _ in line)).rstrip() for line in page(rows, _MAIL_WIDTH, plain=True)]


today = command(TodayApi.today, _page)
