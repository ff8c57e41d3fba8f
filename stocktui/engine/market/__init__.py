"""Symbols, calendars, quotes and bars, from Yahoo or from files."""
