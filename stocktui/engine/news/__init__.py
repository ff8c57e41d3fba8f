"""Headlines: feeds, relevance and sentiment."""
