"""Whole jobs, from a file or a table to a `Result`. Each command is one call of one of them.

They say what they read and choose through the `somics` logger, at the level INFO.
"""
