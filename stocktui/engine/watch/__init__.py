"""Keeping watch: lists, alerts, and the jobs that keep their data fresh."""
