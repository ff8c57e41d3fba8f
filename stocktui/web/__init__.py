"""The app in a browser: a guarded server round textual-serve's terminal, with one app process to a tab."""
