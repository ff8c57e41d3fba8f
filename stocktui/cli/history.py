from stocktui.api.history import HistoryApi
from stocktui.cli.common import command

history = command(HistoryApi.history)
