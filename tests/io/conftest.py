import pytest

from somics import read_table


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as a file, and return its path."""

    def save(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(write):
    """Read text as a table."""
    return lambda content, **options: read_table(write(content), **options)
