import shutil

import pytest
from web.samples import ask, cause, running

from diglot.core.errors import InputError
from diglot.corpus.pairs import Languages
from diglot.web.served import load_models

SOURCE = "Save the file now."
TAGS = {"fr": Languages("en", "fr_CA"), "he": Languages("en-US", "fr"), "ja": Languages("en", "ja")}


@pytest.fixture(scope="module")
def several(models):
    """The Hebrew model poses as French, so that answers show which of two close tags was taken."""
    with running([models / name for name in (*TAGS, "lm")], languages=TAGS) as client:
        yield client


@pytest.mark.parametrize(
    ("address", "start"),
    [
        ("", "Enregistrer"),
        ("model=ja", "今"),
        ("target_lang=ja_JP", "今"),
        ("source_lang=en_GB&target_lang=FR-ca", "Enregistrer"),
        ("source_lang=en&target_lang=fr_FR", "שמור"),
        ("source_lang=en&target_lang=fr", "שמור"),
        ("source_lang=en_US", "שמור"),
    ],
)
def test_the_address_chooses_the_model(several, address, start):
    (match,) = ask(several, f"matches?{address}", source=SOURCE, k=1)["matches"]
    assert match["pair"]["target"].startswith(start)


def test_a_choice_that_fits_no_model_lists_them(several):
    for address in ("model=de", "target_lang=de", "source_lang=ja&target_lang=en"):
        response = several.post(f"api/matches?{address}", json={"source": SOURCE})
        assert "ja (en to ja), lm (no languages named)" in cause(response, 404)
    assert "only predicts" in cause(several.post("api/matches?model=lm", json={"source": SOURCE}))
    assert ask(several, "predict?model=lm", typed="I l")["suggestions"][0]["word"] == "love"


def test_each_model_is_listed_and_has_its_review(several):
    info = several.get("api/info").json()
    assert [(one["name"], one["target_lang"], one["spaced"]) for one in info["models"]] == [
        ("fr", "fr_CA", True),
        ("he", "fr", True),
        ("ja", "ja", False),
        ("lm", None, True),
    ]
    sizes = [several.get(f"api/{at}review").json()["pairs"] for at in ("", "models/ja/")]
    assert sizes == [148, 144]


def test_namesakes_and_twins(models, tmp_path, caplog):
    paths = [shutil.copytree(models / "fr", tmp_path / team / "model") for team in ("a", "b {x}")]
    loaded = load_models([*paths, paths[0]], default=Languages("en", "fr"))
    assert [one.name for one in loaded] == ["a-model", "b__x_-model"]
    assert "ask for b__x_-model by name" in caplog.text
    with pytest.raises(InputError, match="--languages names 'c'"):
        load_models(paths, {"c": Languages("en", "de")})
