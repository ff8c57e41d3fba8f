"""Settings and recipes that keep a fit short."""

import tomllib
from pathlib import Path

from stocktui.engine.training import recipes

SETTINGS = """
[training]
jobs = 1

[recipes]
tiny = { base = "returns-mlp", units = [4], window = 5, epochs = 3 }
tiny-lstm = { base = "sentiment-lstm", units = [4, 3], window = 5, epochs = 3 }
"""
RECIPES = recipes.load(tomllib.loads(SETTINGS)["recipes"], Path("config.toml"))
