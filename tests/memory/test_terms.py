import csv
import json
import random
from collections import Counter

import openpyxl
import pytest

import diglot
from diglot.memory.terms.forms import are_forms
from diglot.memory.terms.ranking import Rival

TERMS = {
    "layer": ["Ebene"],
    "brush": ["Pinsel"],
    "folder": ["Ordner"] * 3 + ["Verzeichnis"],
    "column": ["Spalte"],
    "columns": ["Spalten"],
    "drop shadow": ["Schlagschatten"],
    "primary key": ["Primärschlüssel"],
    "canvas": ["Leinwand"],
}
FRAMES = [
    ("Delete the {} for %s.", "Lösche {} für %s."),
    ("The {} is not in {n}, please wait!", "{} ist nicht in {n}, bitte warten!"),
    ("Cannot copy this {} with {n}", "Kann {} mit {n} nicht kopieren"),
    ("{n}: {}", "{n}: {}"),
]


@pytest.fixture(scope="module")
def memory():
    """Distinct pairs, and how often each term has each translation."""
    rng, pairs, uses = random.Random(0), {}, {}
    for n in range(600):
        term, frame = rng.choice(list(TERMS)), rng.choice(FRAMES)
        both = term, rng.choice(TERMS[term])
        texts = tuple(side.format(word, n=n) for side, word in zip(frame, both, strict=True))
        pairs[texts], uses[texts] = diglot.Pair(*texts, source_lang="en", target_lang="de"), both
    return list(pairs.values()), Counter(uses.values())


@pytest.fixture(scope="module")
def terms(memory):
    return diglot.extract_terms(memory[0])


@pytest.fixture
def memory_file(memory, tmp_path):
    diglot.write_corpus(memory[0], tmp_path / "memory.tmx")
    return tmp_path / "memory.tmx"


def test_terms_have_the_counts_that_were_planted(memory, terms):
    uses, found = memory[1], {term.source: term for term in terms}
    for source in ("layer", "brush", "drop shadow"):
        count = uses[source, target := TERMS[source][0]]
        assert found[source] == diglot.Term(source, target, count, count)
    assert found["primary key"].target == "Primärschlüssel"
    usual, rare = uses["folder", "Ordner"], uses["folder", "Verzeichnis"]
    rivals = (Rival("Verzeichnis", rare),)
    assert found["folder"] == diglot.Term("folder", "Ordner", usual, usual + rare, rivals)
    both = uses["column", "Spalte"] + uses["columns", "Spalten"]
    assert found["column"] == diglot.Term("column", "Spalte", both, both)


def test_signs_function_words_and_parts_of_terms_are_left_out(terms):
    sources = {term.source.lower() for term in terms}
    assert not sources & {"%s", ".", "for", "the", "not", "drop", "shadow", "key", "columns"}


def test_copies_of_a_pair_count_once_and_the_least_count_holds(memory, terms):
    assert diglot.extract_terms(memory[0] * 2) == terms
    least = sorted(term.count for term in terms)[len(terms) // 2]
    assert min(term.count for term in diglot.extract_terms(memory[0], min_count=least)) == least


def test_english_may_be_the_target(memory):
    swapped = diglot.extract_terms([(pair.target, pair.source) for pair in memory[0]])
    found = {term.source: term.target for term in swapped}
    assert (found["Schlagschatten"], found["Ebene"]) == ("drop shadow", "layer")
    assert not {"für", "nicht", "mit"} & set(found)


def test_a_rare_word_that_begins_alike_does_not_name_the_term(memory):
    rows = [(f"{n}: the row", f"{n}: rij") for n in range(30)] + [("Row", "Rijkop")]
    others = [(pair.source, pair.target) for pair in memory[0]]
    assert {t.source: t.target for t in diglot.extract_terms(rows + others)}["row"] == "rij"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("neue ebene", "neuen ebenen", True),
        ("pdf - datei", "pdfdatei", True),
        ("削除 し", "削除", True),
        ("ordner", "verzeichnis", False),
        ("削除", "削減", False),
    ],
)
def test_forms_of_one_term(one, other, expected):
    assert are_forms(one.split(), other.split(), None) == expected


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx", ".tbx"])
def test_an_audit_takes_the_glossary_and_finds_the_rival(suffix, cli, memory_file, terms, tmp_path):
    path = tmp_path / f"terms{suffix}"
    assert cli("terms", memory_file, "-o", path).status == 0
    glossary = diglot.read_corpus(path)
    assert [(p.source, p.target) for p in glossary] == [(t.source, t.target) for t in terms]
    job = [("the folder", "das Verzeichnis"), ("the folder", "der Ordner")]
    diglot.write_corpus(job, tmp_path / "job.tmx", source_lang="en", target_lang="de")
    report = cli("audit", tmp_path / "job.tmx", "--rules-only", "--glossary", path).out
    flags = {row["target"]: row["flagged"] for row in map(json.loads, report.splitlines())}
    assert flags == {"das Verzeichnis": True, "der Ordner": False}


def test_the_command_prints_the_best_terms(cli, memory_file, terms, tmp_path):
    diglot.Aligner.train(diglot.read_corpus(memory_file), tokenize=True).save(tmp_path / "model")
    header, *rows = cli("terms", memory_file, "-k", 3).out.splitlines()
    assert header == "source\ttarget\tcount\toccurrences\trivals"
    assert [row.split("\t")[0] for row in rows] == [term.source for term in terms[:3]]
    assert cli("terms", memory_file, "-k", 3, "--model", tmp_path / "model").out.count("\n") == 4


def test_text_stays_text_in_every_format(tmp_path):
    odd = [diglot.Term("=1+1", "<b>&\t", 3, 4, (Rival("@x", 1),))]
    for suffix in ("tsv", "csv", "xlsx", "tbx"):
        diglot.write_terms(iter(odd), tmp_path / f"t.{suffix}")
    assert (tmp_path / "t.tsv").read_text().splitlines()[1] == "'=1+1\t<b>&\t3\t4\t'@x (1)"
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))[1][0] == "'=1+1"
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].data_type == "s"
    assert [pair.target.strip() for pair in diglot.read_corpus(tmp_path / "t.tbx")] == ["<b>&"]


def test_a_status_survives_a_new_tbx_file(tmp_path):
    notes = "flags: read-only", "status: forbidden"
    pair = diglot.Pair("account", "Account", source_lang="en", target_lang="de", notes=notes)
    diglot.write_corpus([pair], tmp_path / "terms.tbx")
    (read,) = diglot.read_corpus(tmp_path / "terms.tbx")
    assert (read.source, read.target_lang, read.notes) == ("account", "de", notes)


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        ("-o terms.pdf", "a ||| b\n", "end the name in .tsv"),
        ("-k 0", "a ||| b\n", "k must be 1 or more"),
        ("--min-count 0", "a ||| b\n", "least count must be 1 or more"),
        ("", "a ||| \n", "no translated pairs"),
    ],
)
def test_bad_input_is_refused(options, text, cause, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal("terms", "-", *options.split(), stdin=text)


def test_several_target_languages_are_refused():
    pairs = [diglot.Pair("file", "x", target_lang=tag) for tag in ("de", "fr")]
    with pytest.raises(diglot.InputError, match=r"several target languages \(de, fr\)"):
        diglot.extract_terms(pairs)
