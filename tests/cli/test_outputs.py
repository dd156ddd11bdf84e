"""No command writes over what it reads, or over a model that it was not told to replace."""

import inspect
import os
import shutil
from pathlib import Path
from typing import get_args

import pytest

import diglot
from diglot.cli import main
from diglot.cli.groups import taking_groups
from diglot.cli.paths import role_of

PAIRS = [("the house", "das Haus"), ("the book", "das Buch"), ("a book", "ein Buch")] * 3


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for name, line in {
        "m.tsv": "{}\t{}\n",
        "m.csv": "{},{}\n",
        "c.txt": "{} ||| {}\n",
        "l.txt": "0-0 1-1\n",
        "a.en": "{0}\n",
        "a.de": "{1}\n",
    }.items():
        (folder / name).write_text("".join(line.format(*pair) for pair in PAIRS))
    (folder / "empty.tsv").touch()
    diglot.TranslationModel.train(PAIRS).save(folder / "de.model")
    diglot.TranslationModel.load(folder / "de.model").confirm("a house", "ein Haus")
    diglot.Codec.train([folder / "a.en"]).save(folder / "codec")
    return folder


@pytest.fixture
def here(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "work"))
    Path("link.txt").symlink_to("c.txt")
    os.link("c.txt", "hard.txt")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("show c.txt l.txt -o c.txt", "input"),
        ("show c.txt l.txt -o ./de.model/../l.txt", "input"),
        ("show c.txt l.txt -o link.txt", "input"),
        ("show c.txt l.txt -o hard.txt", "input"),
        ("convert -s a.en -t a.de -o a.de", "input"),
        ("vocab encode codec a.en -o a.en", "input"),
        ("vocab decode codec a.en -o a.en", "input"),
        ("convert m.tsv -o m.tsv", "input"),
        ("audit c.txt --glossary m.tsv -o m.tsv", "input"),
        ("lm build a.de -o de.model", "--force"),
        ("train m.tsv -o codec", "--force"),
        ("audit m.tsv -o de.model.journal.jsonl", "journal"),
        ("audit m.tsv -o de.model.review.jsonl", "review"),
        ("lexicon de.model -o de.model/manifest.json", "model"),
        ("show c.txt l.txt -o de.model", "model"),
        ("convert empty.tsv -o m.tsv", "empty"),
        ("clean -s a.en -t a.de -o k.en -o k.de", "more than once"),
        ("clean m.tsv -o k.tsv --rejected k.tsv", "of its own"),
        ("train m.tsv -o no/such/folder", "no folder"),
    ],
)
def test_an_accident_is_refused_and_changes_nothing(here, refusal, command, cause):
    before = everything()
    assert cause in refusal(*command.split())
    assert everything() == before


def test_force_replaces_a_model_of_another_kind(here, cli):
    assert cli("lm", "build", "a.de", "-o", "codec", "--force").status == 0
    assert "Haus" in diglot.LanguageModel.load("codec").vocabulary


def test_the_library_has_the_same_guard(here):
    before, model = everything(), diglot.LanguageModel.train("a.de", order=2)
    for write in (
        lambda: model.save("de.model"),
        lambda: model.export_arpa("de.model/manifest.json"),
        lambda: model.export_arpa("de.model.journal.jsonl"),
        lambda: diglot.write_corpus(diglot.read_corpus("m.tsv"), "m.tsv"),
        lambda: diglot.audit(diglot.read_corpus("m.csv")).save("m.csv"),
    ):
        with pytest.raises(diglot.DiglotError, match=r"never written over|--force"):
            write()
    assert everything() == before


def test_a_replaced_file_stays_private(here, cli):
    Path("l.txt").chmod(0o600)
    assert cli("convert", "m.tsv", "-o", "l.txt").status == 0
    assert Path("l.txt").stat().st_mode & 0o777 == 0o600


def test_a_model_can_be_saved_as_the_current_folder(here, cli, monkeypatch):
    Path("new").mkdir()
    monkeypatch.chdir("new")
    for _ in range(2):
        assert cli("train", "../m.tsv", "-o", ".").status == 0
        assert len(list(diglot.TranslationModel.load(".").pairs())) == len(PAIRS)


def test_every_parameter_that_takes_a_path_says_what_is_done_with_it():
    names = {"FILE", "CORPUS", "MODEL", "LM", "CODEC", "LINKS", "DATA", "OUT"}
    seen = 0
    app = main.application()
    for group in (app, *(one.typer_instance for one in app.registered_groups)):
        for entry in group.registered_commands:
            command = taking_groups(inspect.unwrap(entry.callback))
            for parameter in inspect.signature(command).parameters.values():
                kind, option, *_ = (*get_args(parameter.annotation), None, None)
                metavar = getattr(option, "metavar", None) or ""
                if "Path" in str(kind) or metavar.split(".")[0] in names:
                    seen += 1
                    assert role_of(parameter) or parameter.name == "temp_dir", (command, parameter)
    assert seen > 80
