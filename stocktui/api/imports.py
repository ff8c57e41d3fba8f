"""Keeping users' files of prices and headlines in the store."""

from functools import partial

from stocktui.api import arguments
from stocktui.api.arguments import File
from stocktui.api.rows import Rows
from stocktui.api.session import Api
from stocktui.engine.imports import Imported as Imported
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import UsageError


class ImportsApi(Api):
    def import_files(
        self,
        *files: File,
        symbol: str | None = None,
        currency: str | None = None,
        replace: bool = False,
        remove: bool = False,
        day_first: bool | None = None,
        cancelled: Stop = never,
    ) -> Rows[Imported]:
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
        session, imports, messages = self._session, self._engine.imports, self._session.messages()
        if symbol and len(files) > 1:
            raise UsageError("`symbol` names one file")
        if remove:
            symbols = arguments.symbols(session, [str(each) for each in files], None, messages)
            return Rows(Imported, messages.gather(symbols, lambda each: [imports.remove(each)]), messages)
        add = partial(
            imports.add,
            symbol=symbol,
            currency=currency,
            overwrite=replace,
            day_first=day_first,
            note=messages.note,
            cancelled=cancelled,
        )
        paths = [arguments.file(session, each) for each in arguments.at_least_one(files, "file")]
        return Rows(Imported, messages.gather(paths, add), messages)
