"""The Today screen and the `today` command."""
