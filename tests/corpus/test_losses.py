"""What a new file cannot hold is said."""

import openpyxl
import pytest

from diglot import Pair, read_corpus, split_corpus, write_corpus


def test_plural_forms_become_separate_pairs(cli, file, tmp_path):
    path = file("de.po", 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] "d"\n')
    assert "plural forms became separate" in cli("convert", path, "-o", tmp_path / "o.xlf").err


@pytest.mark.parametrize("suffix", ["tmx", "tsv", "txt", "xlf"])
def test_a_state_that_asks_for_a_review(tmp_path, caplog, suffix):
    write_corpus([Pair("a", "b", state="fuzzy")], tmp_path / f"o.{suffix}")
    assert ("ask for a review" in caplog.text) == (suffix != "xlf")


def test_a_format_that_is_only_updated(refusal, file, tmp_path):
    assert "not made anew" in refusal("convert", file("m.tsv", "a\tb\n"), "-o", tmp_path / "o.csv")


def test_formulas_of_a_workbook_that_loses_rows(tmp_path, caplog):
    book = openpyxl.Workbook()
    for row in (["source", "target", "size"], ["a", "b", "=LEN(B2)"], ["c", "d", "=LEN(B3)"]):
        book.active.append(row)
    book.save(path := tmp_path / "m.xlsx")
    split_corpus(read_corpus(path), [True, False], tmp_path / "k.xlsx", tmp_path / "r.xlsx")
    assert "in place of 2 formulas" in caplog.text
