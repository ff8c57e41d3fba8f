"""What the user keeps watch with: lists, saved filters and alerts."""
