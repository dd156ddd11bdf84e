import pytest

from diglot import read_corpus


@pytest.fixture
def sides():
    def read(*paths, **options):
        return [(pair.source, pair.target) for pair in read_corpus(*paths, **options)]

    return read
