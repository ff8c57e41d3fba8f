from stocktui.api.rows import Rows
from stocktui.api.screens import ScreenRow, ScreensApi
from stocktui.cli.common import Run, command, say


def _say_if_none(_run: Run, rows: Rows[ScreenRow]) -> None:
    if not rows:
        say("no symbol passes")


screen = command(ScreensApi.screen, _say_if_none, signed=["expression"])
