"""Tables as spreadsheets save them and as people type them."""

import tracemalloc

import openpyxl
import pytest
from openpyxl.styles import Font

import diglot
from diglot import InputError
from diglot.core.files import BLOCK_BYTES
from diglot.quality.segments import read_labelled

PAIRS = [("Open the file", "Datei öffnen"), ("Close the window", "Fenster schließen")]


@pytest.mark.parametrize(
    "header",
    [
        "Term;Translation",
        "Source term;Target term",
        "Englisch;Deutsch",
        "Anglais;Allemand",
        "Our terms\n\nEN;DE",
        "sep=;\nSOURCE;TARGET",
    ],
)
def test_a_header_is_no_pair(file, sides, header):
    assert sides(file("t.csv", "\n".join([header, *map(";".join, PAIRS)]))) == PAIRS


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ('source,target\n"a;\nb;\nc;\nd","w;\nx;\ny;\nz"\n', [("a;\nb;\nc;\nd", "w;\nx;\ny;\nz")]),
        (
            "house,Haus; Gebäude\ncar,Auto; Wagen\n",
            [("house", "Haus; Gebäude"), ("car", "Auto; Wagen")],
        ),
        ("source,target\n and , et \n", [(" and ", " et ")]),
        ("Term,Translation,Source\nfile,Datei,Duden\n", [("file", "Datei")]),
    ],
)
def test_cells_stay_whole(file, sides, text, pairs):
    assert sides(file("t.csv", text)) == pairs


def test_a_first_quoted_cell_may_come_late(file, sides):
    plain = "Open the file\tDatei öffnen\n" * (BLOCK_BYTES // 20)
    path = file("t.tsv", f'{plain}"Click ""OK"""\t"Auf ""OK"" klicken"\n')
    assert sides(path)[-1] == ('Click "OK"', 'Auf "OK" klicken')


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_byte_order_mark_counts_before_the_named_encoding(file, sides, encoding):
    path = file("t.tsv", "\n".join(map("\t".join, PAIRS)), encoding)
    assert sides(path, encoding="cp1252") == PAIRS


def test_utf_16_without_a_mark_is_named(file, sides):
    for pairs in (PAIRS, [("one", "eins")]):
        with pytest.raises(InputError, match=r"(?i)utf-16"):
            sides(file("t.tsv", "\n".join(map("\t".join, pairs)), "utf-16-le"))


@pytest.mark.parametrize(
    ("name", "start"), [("t.zip", b"PK\3\4"), ("t.tsv.bz2", b"BZh91AY&SY"), ("t.xlsm", b"PK\3\4")]
)
def test_a_packed_file_is_not_taken_for_text(tmp_path, sides, name, start):
    (tmp_path / name).write_bytes(start + bytes(range(256)))
    with pytest.raises(InputError) as refusal:
        sides(tmp_path / name)
    assert "UTF-8" not in str(refusal.value)


@pytest.mark.parametrize("oddity", ["merged title", "far cell"])
def test_a_workbook_is_cleaned_whatever_its_formatting(cli, sides, tmp_path, oddity):
    book = openpyxl.Workbook()
    for row in [["Our strings"], ["English", "German"], *PAIRS, ["Save 3 files", ""]]:
        book.active.append(row)
    if oddity == "merged title":
        book.active.merge_cells("A1:B1")
    else:
        book.active["XFD1000000"].font = Font(bold=True)
    book.save(tmp_path / "m.xlsx")
    arguments = ("clean", tmp_path / "m.xlsx", "-o", tmp_path / "kept.xlsx")
    assert cli(*arguments).status == 0  # loads what the command needs
    tracemalloc.start()
    cli(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sides(tmp_path / "kept.xlsx") == PAIRS
    assert peak < 100_000_000


@pytest.mark.parametrize("last", ["Total,,7", "Summe,,0.75", "Moyenne,,0.375", ",,0.75"])
def test_a_total_is_no_rated_row(file, last):
    rows = "src,mt,score\nOpen,Öffnen,0.25\nClose,Schließen,0.5\n"
    with pytest.raises(InputError, match=r"line 4: .*total"):
        read_labelled(file("t.csv", rows + last), reference=False)
    assert (
        len(read_labelled(file("t.csv", rows + "Print,,-2\nTotal,Summe,1"), reference=False)) == 4
    )


def test_a_glossary_that_checks_nothing_says_so(file, caplog):
    with pytest.raises(InputError, match="reversed"):
        diglot.audit(PAIRS, glossary=diglot.read_corpus(file("g.csv", "Datei,file\n")))
    diglot.audit(PAIRS, glossary=[("Duden", "Ordner")])
    assert "checked nothing; its first entry was read as “Duden” → “Ordner”" in caplog.text


def test_a_glossary_headed_by_languages_may_have_them_in_any_order(file):
    memory = diglot.read_corpus(file("m.csv", "en,de\nOpen the file,Akte öffnen\n"))
    glossary = diglot.read_corpus(file("g.csv", "de,en\nDatei,file\n"))
    (finding,) = diglot.audit(memory, glossary=glossary).flagged
    assert finding.reasons[0].message == "“file” should be “Datei”"
