"""Sizes past which input is refused at once. All are far above real use."""

MB = 1_000_000

FILE_BYTES = 500 * MB  # Once unpacked.
FILE_ROWS = 5_000_000
SYMBOLS = 10_000  # In a list, a file or a command.
SYMBOL_LENGTH = 64
RESPONSE_BYTES = 20 * MB
FEED_BYTES = 5 * MB
TEXT_LENGTH = 1_000  # Characters of a headline or a name; the rest is cut.
AMOUNT = 10**15  # A quantity, a cost or an alert's level.
BACKFILL_YEARS = 20
EXPRESSION_LENGTH = 500  # Characters.
EXPRESSION_DEPTH = 32  # Operations within each other.
EXPRESSION_BARS = 5_000  # The n of sma(n) and its like.
TRANSACTIONS = 500_000  # In the ledger.
HORIZON = 20  # Bars.
REMOTE_SYMBOLS = 1_000  # In one request over HTTP.
REMOTE_ROWS = 200_000  # In one answer over HTTP.
REMOTE_FORECASTS = 2_000_000  # Symbols times days times horizons, behind the risk in one answer over HTTP.
MODEL_BYTES = 100 * MB
