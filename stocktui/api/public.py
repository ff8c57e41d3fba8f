"""The names that `import stocktui` offers beside `open`."""

from stocktui.api.alerts import AlertRow
from stocktui.api.backtests import BacktestRow, EquityRow
from stocktui.api.company import CompanyRow
from stocktui.api.comparison import CompareRow
from stocktui.api.desk import Desk
from stocktui.api.doctor import Finding
from stocktui.api.earnings import EarningsRow
from stocktui.api.explore import CorrelationRow, DailyReturnRow, RegressionRow
from stocktui.api.forecasts import ForecastRow, PriceChanceRow
from stocktui.api.history import BarRow
from stocktui.api.holdings import HoldingRow, TransactionRow
from stocktui.api.ledger import LedgerEdit, Lot
from stocktui.api.ledger_files import AddedLots, LedgerRow
from stocktui.api.lists import ListRow
from stocktui.api.models import ModelChoice, ModelDetails, ModelRow, RecipeRow, SettingRow
from stocktui.api.news import NewsRow, SentimentRow
from stocktui.api.options import ContractRow, ExpiryRow
from stocktui.api.performance import DailyValueRow, SummaryRow
from stocktui.api.plans import PlanRow
from stocktui.api.portfolio import ClosedRow, PositionRow, SectorRow
from stocktui.api.quotes import QuoteRow
from stocktui.api.risk import RiskRecordRow, RiskRow
from stocktui.api.rows import Rows
from stocktui.api.screens import ScreenRow
from stocktui.api.today.rows import TodayRow
from stocktui.api.training import LossRow, PredictionRow, TrainRow
from stocktui.api.watch import WatchRow
from stocktui.engine.analysis.backtest import BacktestTrade
from stocktui.engine.analysis.explore import ReturnSummary
from stocktui.engine.forecast.score_rows import LiveScore, Score
from stocktui.engine.imports import Imported
from stocktui.engine.watch.alerts.alert import FiredAlert
from stocktui.errors import Cancelled, Failure, SourceError, StocktuiError, UsageError

__all__ = [
    "AddedLots", "AlertRow", "BacktestRow", "BacktestTrade", "BarRow", "Cancelled", "ClosedRow", "CompanyRow",
    "CompareRow", "ContractRow", "CorrelationRow", "DailyReturnRow", "DailyValueRow", "Desk", "EarningsRow",
    "EquityRow", "ExpiryRow", "Failure", "Finding", "FiredAlert", "ForecastRow", "HoldingRow", "Imported",
    "LedgerEdit", "LedgerRow", "ListRow", "LiveScore", "LossRow", "Lot", "ModelChoice", "ModelDetails",
    "ModelRow", "NewsRow", "PlanRow", "PositionRow", "PredictionRow", "PriceChanceRow", "QuoteRow",
    "RecipeRow", "RegressionRow", "ReturnSummary", "RiskRecordRow", "RiskRow", "Rows", "Score", "ScreenRow",
    "SectorRow", "SentimentRow", "SettingRow", "SourceError", "StocktuiError", "SummaryRow", "TodayRow",
    "TrainRow", "TransactionRow", "UsageError", "WatchRow",
]  # fmt: skip
