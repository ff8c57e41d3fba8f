"""Every use case on one object: what `stocktui.open()` returns, and what HTTP serves."""

from typing import Self

from stocktui.api.alerts import AlertsApi
from stocktui.api.backtests import BacktestsApi
from stocktui.api.company import CompanyApi
from stocktui.api.comparison import ComparisonApi
from stocktui.api.doctor import DoctorApi
from stocktui.api.earnings import EarningsApi
from stocktui.api.evaluation import EvaluationApi
from stocktui.api.explore import ExploreApi
from stocktui.api.forecasts import ForecastsApi
from stocktui.api.history import HistoryApi
from stocktui.api.holdings import HoldingsApi
from stocktui.api.imports import ImportsApi
from stocktui.api.ledger import LedgerApi
from stocktui.api.ledger_files import LedgerFilesApi
from stocktui.api.lists import ListsApi
from stocktui.api.models import ModelsApi
from stocktui.api.news import NewsApi
from stocktui.api.options import OptionsApi
from stocktui.api.plans import PlansApi
from stocktui.api.portfolio import PortfolioApi
from stocktui.api.quotes import QuotesApi
from stocktui.api.risk import RiskApi
from stocktui.api.screens import ScreensApi
from stocktui.api.today.sections import TodayApi
from stocktui.api.training import TrainingApi
from stocktui.api.watch import WatchApi


class Desk(
    AlertsApi,
    CompanyApi,
    BacktestsApi,
    ComparisonApi,
    DoctorApi,
    EarningsApi,
    EvaluationApi,
    ExploreApi,
    ForecastsApi,
    HistoryApi,
    HoldingsApi,
    ImportsApi,
    LedgerApi,
    LedgerFilesApi,
    ListsApi,
    ModelsApi,
    NewsApi,
    OptionsApi,
    PlansApi,
    PortfolioApi,
    QuotesApi,
    ScreensApi,
    RiskApi,
    TodayApi,
    TrainingApi,
    WatchApi,
):
    """stocktui from Python. Each command is a method of the same name, with its flags as keywords.

    It is safe to share between threads, and prints nothing.
    """

    def close(self) -> None:
        """Ends every wait and every child process."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
