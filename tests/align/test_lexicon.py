import json
import math

import pytest

import diglot

PAIRS = [
    ("The house", "Das Haus"),
    ("the house", "das Haus"),
    ("the book", "das Buch"),
    ("the book", "das Buch"),
    ("a book", "ein Buch"),
    ('a <a href="x">house', 'ein <a href="x">Haus'),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "model"
    diglot.TranslationModel.train(PAIRS).save(path)
    return path


def test_a_word_is_found_in_any_case_and_direction(cli, model):
    assert cli("lexicon", model, "HOUSE").out.startswith("Haus\t")
    (best,) = json.loads(
        cli("lexicon", model, "buch", "--direction", "reverse", "-k", 1, "--json").out
    )
    assert best == pytest.approx({"word": "book", "probability": 1, "links": 3}, abs=0.3)
    assert diglot.TranslationModel.load(model).aligner.translations("book")[0].word == "Buch"


def test_an_unknown_word_has_no_translation(cli, model):
    status, out, err = cli("lexicon", model, "zebra")
    assert (status, out) == (0, "")
    assert "No translation of 'zebra'" in err
    aligner = diglot.Aligner.load(model)
    assert aligner.probability("Haus", "zebra") == aligner.probability("Zebra", "house") == 0


def test_the_three_exports_agree(cli, model):
    expected = diglot.Aligner.load(model).probability("das", "the")
    header, *rows = [line.split("\t") for line in cli("lexicon", model).out.splitlines()]
    assert header == ["word", "translation", "probability", "links"]
    assert float(next(r[2] for r in rows if r[:2] == ["the", "das"])) == pytest.approx(
        expected, 1e-5
    )

    _, out, err = cli("lexicon", model, "--format", "fast_align")
    table = {(a, b): math.exp(float(p)) for a, b, p in map(str.split, out.splitlines())}
    assert table["The", "das"] == table["the", "das"] == pytest.approx(expected * 3 / 4, 1e-5)
    assert table["the", "Das"] == pytest.approx(expected / 4, 1e-5)
    assert "left out 2 tokens with spaces" in err

    lines = cli("lexicon", model, "--format", "marian").out.replace("NULL", "<eps>").splitlines()
    assert {(a, b): float(p) for b, a, p in map(str.split, lines)} == pytest.approx(table, 1e-4)


def test_the_demo_learns_french(cli, tmp_path, msgfmt):
    status, out, err = cli("demo", "-o", tmp_path / "demo")
    assert status == 0
    assert "kernel  noyau" in out
    assert "●" in out
    assert "The audit flags" in out
    report = (tmp_path / "demo" / "report.html").read_text()
    assert "fichier" in report
    assert " src=" not in report
    assert "<link" not in report

    model, catalog = tmp_path / "demo" / "en-fr.model", tmp_path / "demo" / "notebook.po"
    assert f"serve {model}" in err
    assert str(catalog) in err
    assert cli("translate", catalog, "--model", model, "-o", tmp_path / "filled.po").status == 0
    assert "#, fuzzy" in (tmp_path / "filled.po").read_text()
    assert msgfmt(tmp_path / "filled.po")
