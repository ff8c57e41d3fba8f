"""Every use case and its rows, written once for the commands, the screens, Python and HTTP.

A module is one feature. Each public method of its `Api` class is a use case: it takes what the command takes
and returns `Rows`. Its functions are what only a screen needs, such as the series of a chart.
"""
