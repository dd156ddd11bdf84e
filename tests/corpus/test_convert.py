import json
import random
from xml.etree import ElementTree

import pytest
from corpus.samples import PO, SDLXLIFF, TMX, tmx, tu

from diglot import InputError, read_corpus, write_corpus

PIECES = [*"aü猫😀 \t\n\",;'\\<>&#=|\u2028", "&amp;", "]]>", '""', '"\t"']


def details(path):
    pairs = read_corpus(path)
    return [(p.source, p.target, p.context, p.source_codes, p.target_codes) for p in pairs]


@pytest.mark.parametrize("suffix", [".tmx", ".xlf", ".tsv", ".jsonl", ".tsv.gz"])
def test_what_is_written_reads_back_equal(tmp_path, sides, caplog, suffix):
    rng = random.Random(3)
    for _ in range(60):
        pieces = rng.sample(PIECES, 3)
        texts = [
            "x".join("".join(rng.choices(pieces, k=rng.randrange(3))) for _ in "ab")
            for _ in range(6)
        ]
        pairs = [("source", "target"), *zip(texts[::2], texts[1::2], strict=True)]
        path = tmp_path / f"out{suffix}"
        assert write_corpus(pairs, path, source_lang="en", target_lang="de") == 4
        assert sides(path) == pairs
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.tmx", TMX),
        ("m.sdlxliff", SDLXLIFF),
        ("m.po", PO),
        ("m.tmx", tmx(tu(en='<it pos="end">/a</it>a<it pos="begin"/>', de="<ut>x</ut>b&#13;"))),
    ],
)
def test_codes_and_contexts_go_from_tmx_to_xliff_and_back(cli, file, tmp_path, name, text):
    path = file(name, text)
    expected = details(path)
    for copy in (tmp_path / "1.xlf", tmp_path / "2.tmx", tmp_path / "3.xliff"):
        assert cli("convert", path, "-o", copy).status == 0
        assert details(copy) == expected
        ElementTree.parse(copy)
        path = copy


@pytest.mark.parametrize(
    ("name", "pair", "expected", "notice"),
    [
        (
            "o.txt",
            ("a\nb ", "c ||| d"),
            [("a b", "c | | | d")],
            "line breaks became spaces (1 pair)",
        ),
        ("o.txt", ("a||", "||b"), [("a||", "||b")], ""),
        ("o.tsv", ("a\r\nb", "c"), [("a\nb", "c")], "carriage returns"),
        ("o.tmx", ("a\0b", "c"), [("a b", "c")], "control characters"),
        ("o.tmx", ("a", "b"), [("a", "b")], "name it with --target-lang"),
        ("o.xlf", ("a", " "), [], "blank side"),
        ("o.jsonl", ("", ""), [], "blank lines"),
    ],
)
def test_a_change_is_told(tmp_path, sides, caplog, name, pair, expected, notice):
    write_corpus([pair], tmp_path / name)
    assert sides(tmp_path / name) == expected
    assert notice in caplog.text


def test_parallel_files(cli, file, tmp_path):
    outcome = cli("convert", file("m.po", PO), "-o", tmp_path / "en", "-o", tmp_path / "de")
    assert (tmp_path / "en").read_text() == 'Open\n%d "file" \n%d files\nClose\n'
    assert (tmp_path / "de").read_text().count("\n") == 4
    assert "line breaks became spaces" in outcome.err
    assert "Wrote 4 pairs" in outcome.err


@pytest.mark.parametrize(
    "text", [TMX, PO, "Close ||| Schließen", '{"source": "Close", "target": "Schließen"}\n']
)
def test_from_standard_input_to_standard_output(cli, text):
    last = json.loads(cli("convert", "-", "-o", "-", stdin=text).out.splitlines()[-1])
    assert (last["source"], last["target"], last["file"]) == (
        "Close",
        "Schließen",
        "standard input",
    )


def test_the_input_is_never_written_over(refusal, file, tmp_path):
    path = file("in/m.tmx", TMX)
    (tmp_path / "link.tmx").symlink_to(path)
    for corpus, output in [(path, path), (path.parent, path), (path, tmp_path / "link.tmx")]:
        assert "never written over" in refusal("convert", corpus, "-o", output)
    assert "of its own" in refusal("convert", path, "-o", tmp_path / "a", "-o", tmp_path / "a")
    assert "give --format" in refusal("convert", path, "-o", tmp_path / "a.doc")
    assert path.read_bytes() == TMX.encode()


def test_a_late_fault_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="pair 20001"):
        write_corpus([("a", "b")] * 20_000 + [None], tmp_path / "o.txt")
    assert not list(tmp_path.iterdir())
