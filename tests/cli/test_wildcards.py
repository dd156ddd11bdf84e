"""Windows' shells pass `*.tsv` on as it is, as these tests do."""

import json

import pytest
from memory import phrasebook

import diglot


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch, tmp_path, file):
    monkeypatch.setattr("diglot.cli.paths.SHELL_EXPANDS", False)
    monkeypatch.chdir(tmp_path)
    for name in ("b.tsv", "a.tsv", "[old]/c.tsv", "[old]/deep/d.tsv"):
        file(name, f"from {name}\tnach {name}\n")


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.tsv", ["a.tsv", "b.tsv"]),
        ("?.tsv", ["a.tsv", "b.tsv"]),
        ("[old]/*.tsv", ["[old]/c.tsv"]),
        ("[old]/**/*.tsv", ["[old]/c.tsv", "[old]/deep/d.tsv"]),
    ],
)
def test_a_pattern_gives_its_files_in_order(cli, pattern, names):
    lines = cli("convert", pattern, "-o", "-").out.splitlines()
    assert [json.loads(line)["source"] for line in lines] == [f"from {name}" for name in names]


def test_texts_and_options_are_expanded_too(cli, tmp_path):
    arguments = tmp_path / "*.tsv", "--order", 2, "-o", "lm"
    assert cli("lm", "build", *arguments).status == 0
    assert json.loads(cli("lm", "score", "l?", "*.tsv", "--json").out)["sentences"] == 2
    assert "from b.tsv" in cli("convert", "-s", "a*", "-t", "b*", "-o", "-").out


def test_no_match_and_too_many_are_named(refusal):
    assert "*.po" in refusal("convert", "*.po", "-o", "-")
    assert "*.tsv matches 2 files" in refusal("convert", "-s", "*.tsv", "-t", "b*", "-o", "-")


def test_text_that_looks_like_a_pattern_stays_text(cli, tmp_path):
    model = phrasebook.saved(tmp_path)
    assert cli("complete", model, "*.tsv", "a.ts?", "--confirm").status == 0
    (pair,) = diglot.TranslationModel.load(model).confirmed
    assert (pair.source, pair.target) == ("*.tsv", "a.ts?")


def test_nothing_is_expanded_where_the_shell_does_it(refusal, monkeypatch):
    monkeypatch.setattr("diglot.cli.paths.SHELL_EXPANDS", True)
    assert "*.tsv" in refusal("convert", "*.tsv", "-o", "-")
