import csv
import datetime
import zipfile

import openpyxl
import pytest
from corpus.samples import PO, TMX

from diglot import InputError, read_corpus
from diglot.corpus.formats.xlsx import reading as workbooks
from diglot.corpus.review_tables import write_review_table


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "m.xlsx")
        return tmp_path / "m.xlsx"

    return write


def test_a_sheet_as_people_fill_it(workbook):
    path = workbook(
        Notes=[["Written by", "Ana"]],
        Strings=[
            ["Our strings"],
            [],
            [None, "Key", "German", "English"],
            [None, "k1", "Ja_x000D_\nbitte", "Yes", "a remark"],
            [],
            [None, 7, 404, datetime.date(2026, 1, 2)],
            [None, "k3", "Nur deutsch"],
        ],
    )
    assert [(p.source, p.target, p.line, p.unit) for p in read_corpus(path, source_lang="en")] == [
        ("Yes", "Ja\r\nbitte", 4, "k1"),
        ("2026-01-02", "404", 6, "7"),
        ("", "Nur deutsch", 7, "k3"),
    ]


def test_each_sheet_is_read(workbook):
    path = workbook(A=[["a", "b"]], Empty=[], B=[[], ["c", "d"]])
    assert [(pair.source, pair.unit) for pair in read_corpus(path)] == [("a", "A!1"), ("c", "B!2")]


def test_bad_workbooks_are_refused(workbook, file, sides, monkeypatch):
    with pytest.raises(InputError, match=r"text\.xlsx: not an XLSX workbook"):
        sides(file("text.xlsx", "a,b"))
    with pytest.raises(InputError, match="no sheet has a source and a target column"):
        sides(workbook(A=[["a"], ["b"]]))
    with zipfile.ZipFile(workbook(A=[["a", "b"]])) as whole:
        with zipfile.ZipFile(cut := file("cut.xlsx", ""), "w") as damaged:
            for name in whole.namelist():
                damaged.writestr(name, whole.read(name)[: -120 if "sheet1" in name else None])
        with pytest.raises(InputError, match="a damaged one"):
            sides(cut)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        sides(workbook(A=[["a", "b"]]))


def test_json_lines(file):
    text = (
        '{"id": 4, "Target": "b", "SOURCE": "a", "context": "menu"}\n\n'
        '{"translation": {"en": "c", "de": "d"}}\n{"source": "e", "target": null}'
    )
    corpus = read_corpus(file("m.jsonl", text))
    assert [(p.source, p.target, p.line, p.unit, p.context) for p in corpus] == [
        ("a", "b", 1, "4", "menu"),
        ("c", "d", 3, None, None),
    ]
    assert corpus.skipped == {"empty row": 1, "no translation": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"source": "a",', "malformed JSON"),
        ('["a", "b"]', "expected an object"),
        ('{"source": "a", "text": "b"}', 'no "source" and "target".* \'source, text\''),
        ('{"source": "a", "target": ["b"]}', "must be strings"),
        ('{"source": "a", "target": "\\ud800"}', "half of a surrogate pair"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_bad_json_lines(file, sides, line, message):
    with pytest.raises(InputError, match=rf"m\.jsonl, line 2: .*{message}"):
        sides(file("m.jsonl", '{"source": "a", "target": "b"}\n' + line))


def test_a_folder_of_every_format(workbook, file, sides, tmp_path):
    workbook(A=[["xlsx", "b"]])
    file("a/m.tmx", TMX)
    file("a/de.po", PO)
    file("b.jsonl", '{"source": "jsonl", "target": "b"}')
    for other in ("README.txt", "strings.xml", "~$m.xlsx", ".git/x.po", "a/de.mo", "x.pot"):
        file(other, "<resources/>")
    sources = [source for source, _ in sides(tmp_path)]
    assert (len(sources), sources[0], sources[-2:]) == (9, "Open", ["jsonl", "xlsx"])


TEXTS = [
    "=1+1",
    " +A1",
    "-2",
    "@x",
    "\t=1",
    "a;=1",
    'say "a,b"\nnow',
    "bell\a\0",
    "_x0041_",
    "#N/A",
]


def test_no_text_of_a_csv_for_review_is_a_formula(tmp_path):
    write_review_table(tmp_path / "r.csv", ["=text", "risk"], [(text, -0.5) for text in TEXTS])
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.reader(stream))
    assert [row[0] for row in rows] == [
        *("'=text", "'=1+1", "' +A1", "'-2", "'@x", "'\t'=1", "a;'=1"),
        *('say "a,b"\nnow', "bell␇␀", "_x0041_", "#N/A"),
    ]
    assert rows[1][1] == "-0.5"


def test_no_text_of_a_workbook_for_review_is_a_formula(tmp_path, sides, caplog):
    rows = [(text, "x" * 40_000, -0.5, None) for text in TEXTS]
    write_review_table(tmp_path / "r.xlsx", ["source", "target", "risk", "note"], rows)
    sheet = openpyxl.load_workbook(tmp_path / "r.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert sheet["C2"].value == -0.5
    expected = [text.replace("\a\0", "␇␀") for text in TEXTS]
    assert [source for source, _ in sides(tmp_path / "r.xlsx")] == expected
    assert "cut 10 cells" in caplog.text
