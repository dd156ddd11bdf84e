import pytest
import torch
from quality.tiny import QUICK, make_encoder, rated_rows

from diglot import QualityModel


@pytest.fixture(scope="package", autouse=True)
def _own_cache_and_one_thread(tmp_path_factory):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # tiny tensors only wait for each other on more
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIGLOT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="package")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="package")
def train_rows():
    return rated_rows(3000, seed=1)


@pytest.fixture(scope="package")
def dev_rows():
    return rated_rows(600, seed=2)


@pytest.fixture(scope="package")
def test_rows():
    return rated_rows(500, seed=3)


@pytest.fixture(scope="package")
def train(encoder, train_rows, dev_rows):
    def run(rows=train_rows, validation=dev_rows, **changes):
        settings = QUICK | {"pretrained_model": encoder, "features": False, "max_epochs": 12}
        return QualityModel.train(rows, validation=validation, **settings | changes)

    return run


@pytest.fixture(scope="package")
def hts_model(train):
    return train(loss="hts")


@pytest.fixture(scope="package")
def mse_model(train):
    return train(loss="mse")


@pytest.fixture(scope="package")
def reference_model(train, train_rows, dev_rows):
    return train(train_rows[:500], dev_rows[:200], reference=True, features=True)
