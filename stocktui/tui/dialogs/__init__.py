"""Questions and choices that open over a screen."""
