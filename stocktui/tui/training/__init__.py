"""The three views of the Train screen."""
