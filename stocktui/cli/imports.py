from stocktui.api.imports import ImportsApi
from stocktui.cli.common import command

import_files = command(ImportsApi.import_files)
