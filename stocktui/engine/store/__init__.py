"""The SQLite file and the saved models."""
