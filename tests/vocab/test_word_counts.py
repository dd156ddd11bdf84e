import pytest

import diglot

COUNTS = {"2024": 3, "lower": 5, "Lowest,": 2, "new_er": 6, "día": 1, "a\xa0b": 2}


def learned(source=None, **options):
    codec = diglot.Codec.train(source, merges=12, **options)
    return codec.tokens, dict(codec.vocabulary)


@pytest.mark.parametrize("options", [{}, {"min_freq": 3}, {"same_case": "original"}])
def test_counts_give_the_codec_of_the_text_that_they_count(options):
    text = "".join(f"{word}\n" * count for word, count in COUNTS.items())
    assert learned(counts=COUNTS | {"never": 0}, **options) == learned([text], **options)
    assert learned(["a = b"], counts=COUNTS, **options) == learned(["a = b", text], **options)


@pytest.mark.parametrize(
    "layout", ["{word} {count}\n", "{word}\t{count}\r\n\n", "{count:7} {word}\n"]
)
def test_files_as_tools_write_them(cli, tmp_path, layout):
    rows = [*(COUNTS | {"lower": 1}).items(), ("lower", 4)]
    text = "\ufeff" + "".join(layout.format(word=word, count=count) for word, count in rows)
    line = ["vocab", "learn", "--counts", "-", "--merges", 12, "-o", tmp_path / "codec"]
    assert cli(*line, stdin=text).status == 0
    assert diglot.Codec.load(tmp_path / "codec").vocabulary == learned(counts=COUNTS)[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word count\nlow 5\n", "line 1: expected a word, then its count"),
        ("low 5\n7 new\n", "line 2: expected a word, then its count"),
        ("5 low\nnew 7\n", "line 2: expected a count, then its word"),
        ("low 5\nnew 1,200\n", "line 2: .* only digits"),
        ("low 5.0\n1999 3.0\n", "line 1: expected a word, then its count"),
        ("low 5\nnew -1\n", "line 2"),
        ("low,5\n", "line 1: .* a space or a tab"),
        ("New York 5\n", "line 1"),
        ("\n", "no word with a count"),
        (f"low {10**16}\n", "the limit"),
    ],
)
def test_a_bad_file_is_refused(file, text, message):
    with pytest.raises(diglot.InputError, match=f"counts.txt.*{message}"):
        diglot.Codec.train(counts=file("counts.txt", text))


@pytest.mark.parametrize(
    ("counts", "message"),
    [({"low": 0.5}, "the count of 'low'"), ({5: 1}, "expected text"), (["low"], "a mapping")],
)
def test_a_bad_mapping_is_refused(counts, message):
    with pytest.raises(diglot.InputError, match=message):
        diglot.Codec.train(counts=counts)
