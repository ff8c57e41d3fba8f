from pathlib import Path

from stocktui.cli.common import Common, DayFirst, running
from stocktui.engine.imports import Imported
from stocktui.engine.market.symbols import parse
from stocktui.errors import UsageError


def import_files(
    *files: str,
    symbol: str | None = None,
    currency: str | None = None,
    replace: bool = False,
    remove: bool = False,
    day_first: DayFirst = None,
    common: Common = Common(),
) -> None:
    """Keep files of prices or headlines in the store. Each goes in whole or not at all.

    Parameters
    ----------
    symbol
        The name to keep it under. By default its own symbol column, or else the file's name.
    currency
        Of its prices, such as USD or GBp. Holdings need it.
    replace
        Replace bars that the symbol already has.
    remove
        Take the arguments as symbols, and drop their imported bars.
    """
    if symbol and len(files) > 1:
        raise UsageError("--symbol names one file")
    with running(common) as run:
        imports = run.engine.imports

        def add(file: str) -> list[Imported]:
            return imports.add(
                Path(file),
                symbol=symbol,
                currency=currency,
                overwrite=replace,
                day_first=day_first,
                note=run.note,
            )

        done = run.gather(files, (lambda text: [imports.remove(parse(text))]) if remove else add)
        run.print(map(vars, done), columns=list(Imported.__annotations__))
