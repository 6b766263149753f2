"""The error for a file that cannot be used as it is."""


class InputError(ValueError):
    """A file is unreadable or ambiguous. The message names the file, the place and the cause.

    Examples
    --------
    >>> from pathlib import Path
    >>> from somics import read_table
    >>> Path("empty.tsv").touch()
    >>> read_table("empty.tsv")
    Traceback (most recent call last):
    somics.errors.InputError: empty.tsv: the file holds no values
    """
