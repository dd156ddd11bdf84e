"""Lines are read as they arrive."""

import os

import pytest

import diglot
from diglot.corpus.streaming import arriving_batches

PAIRS = [("Open", "Öffnen"), ("", ""), ('"Save" it', "")]


def sides(batch):
    return [(pair.source, pair.target) for pair in batch.pairs()]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('Open ||| Öffnen\n\n"Save" it |||\n', None),
        ('\ufeffOpen\tÖffnen\r\n\r\n"Save" it\t', None),
        ('a.com\tÖffnen\tOpen\n\nb.com\t\t"Save" it\t0.5\n', (3, 2)),
        (
            '{"source": "Open", "target": "Öffnen"}\n\n{"source": "\\"Save\\" it", "target": ""}\n',
            None,
        ),
    ],
)
def test_each_line_is_a_pair(tmp_path, text, columns):
    (path := tmp_path / "lines").write_bytes(text.encode())
    corpus = diglot.read_corpus(path).with_options(columns=columns)
    assert [pair for batch in arriving_batches(corpus) for pair in sides(batch)] == PAIRS


def test_a_line_comes_while_the_pipe_is_open():
    reading, writing = os.pipe()
    batches = arriving_batches(diglot.read_corpus(f"/dev/fd/{reading}"))
    for number, word in enumerate(["one", "two"], 1):
        os.write(writing, f"{word} ||| x\n".encode())
        batch = next(batches)
        assert (sides(batch), list(batch.lines)) == ([(word, "x")], [number])
    os.close(writing)
    assert list(batches) == []


def test_the_lines_before_a_bad_one_are_given(tmp_path):
    (path := tmp_path / "lines").write_text("a\tb\nc\nd\te\n")
    batches = arriving_batches(corpus := diglot.read_corpus(path))
    assert sides(next(batches)) == [("a", "b")]
    with pytest.raises(diglot.InputError, match="line 2: 1 cell; a tab is missing"):
        next(batches)
    (batch,) = arriving_batches(corpus.with_options(on_error="skip"))
    assert sides(batch) == [("a", "b"), ("", ""), ("d", "e")]
