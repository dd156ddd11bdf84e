import pytest
from align.toy import toy_corpus


@pytest.fixture(scope="session")
def toy():
    return toy_corpus(300, seed=1)


@pytest.fixture
def toy_file(toy, tmp_path):
    path = tmp_path / "toy.txt"
    path.write_text("".join(f"{source} ||| {target}\n" for source, target in toy.pairs))
    return path
