import pytest

from diglot import read_corpus


@pytest.fixture
def file(tmp_path):
    """Write a file byte for byte, and return its path."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def sides():
    def read(*paths, **options):
        return [(pair.source, pair.target) for pair in read_corpus(*paths, **options)]

    return read
