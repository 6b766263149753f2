"""The error for a file that cannot be used as it is."""


class InputError(ValueError):
    """A file is unreadable or ambiguous. The message names the file, the place and the cause."""
