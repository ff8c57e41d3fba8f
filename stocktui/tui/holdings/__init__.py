"""The views of the Holdings screen."""
