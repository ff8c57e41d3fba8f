"""The commands. Each is made from a use case's signature, and its module adds only the form for people."""
