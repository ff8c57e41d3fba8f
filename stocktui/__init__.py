"""A terminal watchlist with range forecasts that show how they held."""

__version__ = "0.1.0"
