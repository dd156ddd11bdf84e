import json
from pathlib import Path

import pytest

import diglot


@pytest.fixture(scope="session")
def python_code():
    """A small folder of real code."""
    return Path(json.__file__).parent


@pytest.fixture(scope="session")
def codecs(python_code):
    styles = ("separators", "boundaries")
    return {style: diglot.Codec.train(python_code, style=style, merges=800) for style in styles}


@pytest.fixture(scope="session")
def codec(codecs):
    return codecs["separators"]


@pytest.fixture(scope="session")
def codec_path(codec, tmp_path_factory):
    path = tmp_path_factory.mktemp("vocab") / "json.codec"
    codec.save(path)
    return path
