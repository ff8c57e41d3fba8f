"""The services that quotes and bars come from."""
