import pytest
from lm.oracle import random_sentences

from diglot import LanguageModel


@pytest.fixture(scope="session")
def sentences():
    return random_sentences(seed=1, count=400)


@pytest.fixture(scope="session", params=["mkn", "glm"])
def model(request, sentences):
    return LanguageModel.train(sentences, order=4, smoothing=request.param)
