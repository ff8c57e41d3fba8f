"""Keeping the store fresh: the jobs of an open app, and `catch_up` for one command."""
