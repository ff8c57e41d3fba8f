"""Running models and baselines, and scoring them."""
