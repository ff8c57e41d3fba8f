"""Alerts: what to watch for, and when it happened."""
