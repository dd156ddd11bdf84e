import json

import pytest
from memory import phrasebook

SOURCE = "Open the old file of Eve."


@pytest.fixture
def path(tmp_path):
    return phrasebook.saved(tmp_path)


def test_one_pair_trains_without_warnings(cli, tmp_path):
    (tmp_path / "one.tsv").write_text("Save the file\tEnregistrer le fichier\n")
    status, _, err = cli("train", tmp_path / "one.tsv", "-o", tmp_path / "m")
    assert (status, "warning" in err) == (0, False)
    out = cli("complete", tmp_path / "m", "Save the file", "Enregistrer le f", "--matches", 1).out
    assert out.startswith("fichier\t")
    assert f"Match (100%): {tmp_path / 'one.tsv'}, line 1" in out


def test_complete_prints_words_a_continuation_and_matches(cli, path):
    lines = cli("complete", path, SOURCE, "Die a", "-k", 1, "--matches", 1).out.splitlines()
    assert lines[0].startswith("alte\t")
    assert "alte Datei von" in lines[2]
    assert lines[5].startswith("  Yours:")
    assert "⟦Eve" in lines[5]
    record = json.loads(cli("complete", path, SOURCE, "Die a", "--matches", 2, "--json").out)
    assert record["suggestions"][0]["source_spans"] == [[9, 12]]
    assert record["continuation"]["start"] == 4
    assert [match["target"][:4] for match in record["matches"]] == ["Die ", "Die "]


def test_each_line_of_input_gets_one_line(cli, path):
    queries = f"\ufeff{SOURCE}\r\n{SOURCE}\tDie \r\n{SOURCE}\tDie qq\n{SOURCE}\tDie alte D"
    out = cli("complete", path, "-k", 1, stdin=queries).out
    assert [line.split("\t")[0] for line in out.splitlines()] == ["Die", "alte", "", "Datei"]


def test_confirm(cli, path):
    assert "de.model.journal.jsonl, line 1" in cli("complete", path, "A", "Eins", "--confirm").err
    assert cli("complete", path, "--confirm", stdin="B\tZwei\n\nC\tDrei\n").status == 0
    out = cli("complete", path, "-k", 1, stdin="A\nB\nC\n").out
    assert out.split()[::2] == ["Eins", "Zwei", "Drei"]


def test_concordance(cli, path):
    _, out, err = cli("concordance", path, "old", "file", "--examples", 1)
    heading, source, target, _ = out.splitlines()
    assert heading == f"{err.split()[0]}\told file → alte Datei"
    assert ("⟦old file⟧" in source, "⟦alte Datei⟧" in target) == (True, True)
    (group,) = json.loads(cli("concordance", path, "Folie", "--json").out)["groups"]
    hit = group["examples"][0]
    assert (group["side"], hit["source"][slice(*hit["source_span"])]) == ("target", "slide")
    assert cli("concordance", path, "Folie", "--side", "source")[1:] == ("", "0 hits.\n")


def test_control_characters_stay_text(cli, path):
    cli("complete", path, "bell", "Glocke \x1b[2J", "--confirm")
    for command in (["concordance", path, "bell"], ["complete", path, "bell", "--matches", 1]):
        out = cli(*command).out
        assert ("\x1b" in out, "\\x1b" in out) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["a", "-k", 0], "", "k must be from 1"),
        (["a", "--confirm"], "", "the translation is blank"),
        (["--confirm"], "a\tb\nc\n", "line 2: the translation is blank"),
        ([], "a\tb\tc\n", "line 1: a query is one line"),
        ([], b"a\n\xff\n", "line 2: this is not UTF-8"),
        (["--matches", 1], "", "needs --json"),
    ],
)
def test_bad_queries(refusal, path, arguments, stdin, cause):
    assert cause in refusal("complete", path, *arguments, stdin=stdin)


def test_another_kind_of_model_is_refused(refusal, tmp_path):
    phrasebook.model().aligner.save(tmp_path / "a")
    assert "not 'translation'" in refusal("concordance", tmp_path / "a", "file")
