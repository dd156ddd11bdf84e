import csv
import io
import random

import pytest

from diglot import InputError
from diglot.corpus.tables.delimited import read_table


def table(tmp_path, text, name="scores.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return list(read_table(tmp_path / name, ["src", "score"], ["ref"]))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_the_csv_module_writes_is_read_back(tmp_path, separator, quoting):
    rng = random.Random(1)
    cells = ["x" + "".join(rng.choices('ab ,;|"\n', k=rng.randrange(8))) for _ in range(60)]
    text = io.StringIO()
    rows = [
        ["My scores"],
        [],
        ["Score", "notes", " SRC "],
        *(["1", "", cell] for cell in cells),
        [],
    ]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    read = table(tmp_path, text.getvalue())
    assert [row for _, row in read] == [{"src": cell, "score": "1"} for cell in cells]
    assert read[0][0] == 4


def test_excels_separator_hint(tmp_path):
    assert table(tmp_path, "sep=;\nsrc;score\na,b;1\n") == [(3, {"src": "a,b", "score": "1"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("src,points\na,1\n", "line 1: no column named score; found 'src, points'"),
        ("src,score,score\na,1,2\n", "two columns are named score"),
        ("src,score\na,1\nb, c,2\n", "line 3: 3 cells in a table of 2 columns"),
        ("src,score\na,1\nb\n", "line 3: 1 cell in a table of 2 columns"),
        ('src,score\na,1\n"b,2\nc,3\n', "line 3: a quoted cell is not closed"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, text)
