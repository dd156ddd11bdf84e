"""`--on-error skip` and `--columns`."""

import pytest
from corpus.samples import tmx, tu

from diglot import InputError, read_corpus, split_corpus
from diglot.corpus import corpus_file

A, B = tu(en="a", de="b"), tu(en="c", de="d")
RECORD = '{{"source": "{}", "target": "{}"}}\n'.format
FILES = [
    ("m.txt", "a ||| b\n", "x \udcff ||| y\n", "c ||| d\n"),
    ("m.txt", "a ||| b\n", "x ||| y ||| z\n", "c ||| d\n"),
    ("m.tsv", "a\tb\n", "x\ty\tz\n", "c\td\n"),
    ("m.csv", "a,b\n", '"x"y,z\n', "c,d\n"),
    ("m.csv", "a,b\n", '"x\udcff",z\n', "c,d\n"),
    ("m.jsonl", RECORD("a", "b"), '{"source": \n', RECORD("c", "d")),
    ("m.po", 'msgid "a"\nmsgstr "b"\n', '\nmsgid "x\nmsgstr "y"\n', '\nmsgid "c"\nmsgstr "d"\n'),
    ("m.po", 'msgid "a"\nmsgstr "b"\n', 'msgid "x"\nmsgstr "y"y"\n', 'msgid "c"\nmsgstr "d"\n'),
    (
        "m.po",
        'msgid "a"\nmsgstr "b"\n',
        '\nmsgid "x"\nmsgstr "\udcff"\n',
        '\nmsgid "c"\nmsgstr "d"\n',
    ),
    *(
        (
            "m.tmx",
            tmx(A, "|", prolog="<!-- ä -->\n").partition("\n|")[0],
            "\n" + tu(en=bad, de="y")[:-1],
            f"\n{B}</body></tmx>",
        )
        for bad in ("\x0c", "&#1;", "x & y", "<b>", "&nbsp;", "\udcff")
    ),
]


@pytest.mark.parametrize("chunk", [5, 1 << 18])
@pytest.mark.parametrize(("name", "before", "bad", "after"), FILES)
def test_what_cannot_be_read_is_counted_and_rejected(
    file, tmp_path, monkeypatch, chunk, name, before, bad, after
):
    monkeypatch.setattr(corpus_file, "_CHUNK_BYTES", chunk)
    corpus = read_corpus(file(name, before + bad + after))
    with pytest.raises(InputError, match=rf"{name}, line \d"):
        list(corpus)
    pairs = list(corpus := corpus.with_options(on_error="skip"))
    assert [(pair.source, pair.target) for pair in pairs if pair.source] == [("a", "b"), ("c", "d")]
    assert corpus.skipped == {"unreadable": 1}
    whole = before + bad + after
    assert pairs[-1].line == whole[: whole.rindex("c")].count("\n") + 1 or name == "m.jsonl"
    assert len(pairs) == (2 if name in ("m.po", "m.tmx") else 3)
    kept, rejected = tmp_path / f"k{name}", tmp_path / f"r{name}"
    split_corpus(corpus, [True] * len(pairs), kept, rejected)
    assert kept.read_text() == before + after
    assert bad.encode(errors="surrogateescape") in rejected.read_bytes()


def test_lines_of_links_stay_in_step(cli, file):
    source, target = file("en", "a b\n\udcff\na\n"), file("de", "x y\nz\nx\n")
    status, out, err = cli("align", "-s", source, "-t", target, "--on-error", "skip")
    assert (status, [bool(line) for line in out.splitlines()]) == (0, [True, False, True])
    assert "Skipped 1 (unreadable: 1)" in err


@pytest.mark.parametrize("header", ["", "url\turl\ten\tde\tscore\n"])
def test_columns(cli, refusal, file, header):
    path = file("crawl.txt", header + "u\tv\ta\tb\t0.9\nu\tv\tc\td\t0.8\n")
    assert (
        cli("convert", path, "--columns", "4,3", "-o", "-", "--format", "text").out
        == "b ||| a\nd ||| c\n"
    )
    assert "the table has 5" in refusal("convert", path, "--columns", "3,6", "-o", "-")
    assert "two different numbers" in refusal("convert", path, "--columns", "3,3", "-o", "-")
