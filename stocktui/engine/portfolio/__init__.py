"""What the user holds, and what it is worth."""
