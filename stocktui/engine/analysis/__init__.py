"""Figures computed from stored prices and forecasts: snapshots, metrics, returns and correlations."""
