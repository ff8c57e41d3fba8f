"""Bars and headlines as model inputs, written once for training and forecasting."""
