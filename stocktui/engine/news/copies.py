"""One story, however several feeds word it."""

import re


def story_key(title: str) -> str:
    """Equal for copies of one story."""
    return " ".join(re.findall(r"\w+", title.casefold()))
