import lzma
import math
import random

import numpy as np
import pytest
from lm.oracle import (
    WORDS,
    backed_off,
    best_by_brute_force,
    format_arpa,
    parse_arpa,
    random_histories,
)

from diglot import InputError, LanguageModel

TINY = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1.5\t<unk>
-99\t<s>\t-0.3
-0.6\t</s>
-0.5\ta\t-0.2
-0.7\tb

\\2-grams:
-0.1\t<s> a
-2.0\ta a

\\end\\
"""


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "in.arpa").write_bytes(text.encode())
        return LanguageModel.import_arpa(tmp_path / "in.arpa")

    return call


@pytest.fixture
def write(tmp_path):
    def call(model):
        model.export_arpa(tmp_path / "out.arpa")
        return (tmp_path / "out.arpa").read_text(encoding="utf-8")

    return call


def assert_backs_off_alike(model, ngrams, order):
    histories = random_histories(seed=9, count=40)
    for history, score in zip(histories, model.score_sentences(histories), strict=True):
        for word in [*WORDS[:8], "nowhere", "</s>"]:
            expected = backed_off(ngrams, order, word, history)
            assert math.log10(model.probability(word, history)) == pytest.approx(expected, abs=1e-5)
        assert score.token_log10_probabilities[-1] == pytest.approx(expected, abs=1e-5)


def test_export_equals_lmplz(shared_data, write):
    ours = parse_arpa(write(LanguageModel.train(shared_data / "lm" / "small.txt", order=4)))
    packed = (shared_data / "lm" / "small.lmplz.arpa.xz").read_bytes()
    theirs = parse_arpa(lzma.decompress(packed).decode())
    assert ours.keys() == theirs.keys()
    assert np.allclose([ours[ngram] for ngram in theirs], list(theirs.values()), rtol=0, atol=2e-6)


@pytest.mark.parametrize(
    ("order", "prune"), [(1, []), (2, []), (6, []), (4, [0, 1]), (3, [0, 999])]
)
def test_an_export_scores_as_its_model_does(sentences, read, write, order, prune):
    model = LanguageModel.train(sentences, order=order, prune=prune)
    text = write(model)
    assert "ngram 2=" in text
    assert_backs_off_alike(model, parse_arpa(text), order)
    assert_backs_off_alike(read(text), parse_arpa(text), order)


@pytest.mark.parametrize("seed", range(3))
def test_import_of_a_pruned_file_that_is_not_interpolated(sentences, read, write, seed):
    generator = random.Random(seed)
    rows = list(parse_arpa(write(LanguageModel.train(sentences, order=5))))
    generator.shuffle(rows)
    ngrams = {
        ngram: (-generator.randint(1, 8) / 2, generator.randint(-2, 1) / 2)
        for ngram in rows
        if len(ngram) == 1 or generator.random() < 0.6  # drops contexts and suffixes alike
    }
    model = read(format_arpa(ngrams))
    assert_backs_off_alike(model, ngrams, 5)
    assert_backs_off_alike(read(write(model)), ngrams, 5)
    for history in random_histories(seed, count=25):
        for prefix, k in [("", 1), ("", 7), ("a", 2), ("w", 999)]:
            expected = best_by_brute_force(model, history, prefix, k)
            for algorithm in ("threshold", "nra", "scan"):
                assert model.predict(history, prefix, k, algorithm=algorithm) == expected


def test_a_listed_word_keeps_its_probability_below_the_backoff(read, tmp_path):
    read(TINY).save(tmp_path / "lm")
    model = LanguageModel.load(tmp_path / "lm")
    assert model.predict("a") == [("b", pytest.approx(10**-0.9)), ("a", pytest.approx(0.01))]
    assert "first list that has the word" in str(model.explain("a"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TINY.replace("\n", " \r\n"),
        "Made by another toolkit\n\\see its manual\n\n" + TINY.replace("\t", "  "),
        TINY.replace("\n\n", "\n").replace("\\data\\", "\\DATA\\").rstrip(),
        TINY.rstrip().replace("\ta a\n", "\ta a\r\n"),
        TINY.replace("ngram 1=5", "ngram  1=     5").replace("-99", "-inf"),
        TINY.replace("<unk>", "<UNK>").replace("-2.0\ta a", "-2E0\ta a\t0"),
    ],
)
def test_other_layouts_read_alike(read, write, text):
    assert write(read(text)) == write(read(TINY))


def test_sections_may_span_blocks(monkeypatch, read, write):
    expected = write(read(TINY))
    monkeypatch.setattr("diglot.core.files.BLOCK_BYTES", 7)
    assert write(read(TINY)) == expected
    with pytest.raises(InputError, match="line 14"):
        read(TINY.replace("-2.0", "x"))


@pytest.mark.parametrize("block_bytes", [7, 8, 9, 1000])
def test_bytes_are_read_as_decoded_text_is(monkeypatch, write, tmp_path, block_bytes):
    """Only a file in UTF-8 without a byte-order mark is left in bytes."""
    monkeypatch.setattr("diglot.core.files.BLOCK_BYTES", block_bytes)
    text, path, exports = TINY.replace("\tb", "\tbééééé"), tmp_path / "in.arpa", set()
    for encoding in ("utf-8", "utf-16", "latin-1"):
        path.write_text(text, encoding)
        exports.add(write(LanguageModel.import_arpa(path, encoding=encoding)))
    (export,) = exports
    assert "bééééé" in export
    with pytest.raises(InputError, match="line 10: byte 0xe9 is not utf-8"):
        LanguageModel.import_arpa(path)


def test_an_endless_line_is_refused(monkeypatch, read):
    monkeypatch.setattr("diglot.core.files.MAX_LINE_CHARACTERS", 50)
    with pytest.raises(InputError, match="line 17: longer than the limit"):
        read(TINY + "x" * 51)


def test_words_that_differ_in_any_one_byte_are_told_apart(read):
    """Words are compared eight bytes at a time."""
    words = ["x" * n + odd + "x" * m for n in range(19) for m in range(19 - n) for odd in "\0\\é"]
    ngrams = {(word,): (-1.0, 0) for word in ["<unk>", "<s>", "</s>", *words]}
    ngrams |= {(word, word): (-number / 100, 0) for number, word in enumerate(words)}
    model = read(format_arpa(ngrams))
    found = [math.log10(model.probability(word, [word])) for word in words]
    assert found == pytest.approx([ngrams[word, word][0] for word in words], abs=1e-5)


def test_contexts_are_put_back_through_empty_orders(read):
    ngrams = parse_arpa(TINY) | {tuple("babab"): (-0.25, 0), tuple("aabab"): (-0.5, 0)}
    model = read(format_arpa(ngrams))
    assert model.ngram_counts == [5, 3, 2, 2, 2]
    for length in range(5):
        expected = backed_off(ngrams, 5, "babab"[length], "babab"[:length])
        found = model.probability("babab"[length], list("babab"[:length]))
        assert math.log10(found) == pytest.approx(expected, abs=1e-5)


def test_only_ascii_space_splits_words(read):
    assert read(TINY.replace("\tb", "\tb\xa0c")).vocabulary == ["a", "b\xa0c"]


def test_a_closed_vocabulary(read, caplog):
    model = read(TINY.replace("-1.5\t<unk>\n", "").replace("1=5", "1=4"))
    assert "has no <unk>" in caplog.text
    assert model.probability("c") == 0
    assert model.score_sentence("c").token_log10_probabilities == pytest.approx([-99, -0.6])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", r"line 16: no \\data"),
        ("ngram 2=2", "ngram 3=2", "line 3: expected 'ngram 2=COUNT'"),
        ("ngram 1=5\nngram 2=2\n", "", "line 3: expected 'ngram 1=COUNT'"),
        (
            "2=2",
            "2=2" + "".join(f"\nngram {n}=0" for n in range(3, 8)),
            "line 8: the highest order",
        ),
        ("1=5", "1=999999999999", "line 12: the section above has 5 1-grams"),
        ("\\2-grams:", "\\3-grams:", r"line 12: expected \\2-grams:"),
        ("-0.7", "-0,7", "line 10: the log probability must be a number"),
        ("-0.7", "nan", "line 10: the log probability must be a number"),
        ("-0.7", "0.7", "line 10: the log probability must be a number, 0 or less"),
        ("-0.2", "inf", "line 9: expected a log probability, 1 word"),
        ("-0.2", "c", "line 9: expected a log probability, 1 word"),
        ("\ta a", "\ta", "line 14: expected a log probability, 2 words"),
        ("\ta a", "\ta a 1", "line 14: the highest order takes no backoff"),
        ("\ta a", "\ta c", "line 14: 'c' is not among the 1-grams"),
        ("\ta a", "\t<s> a", "line 14: the n-gram of line 13 comes again"),
        ("-2.0\ta a", "\n \n-2.0\t<s> a", "line 16: the n-gram of line 13 comes again"),
        ("2=2", "2=9999999999", "the limit is 4,294,967,295"),
        ("\tb", "\ta", "line 10: the n-gram of line 9 comes again"),
        ("\\end\\", "\\end\\\nmore", "line 17: text after"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TINY.replace(old, new))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_file_cut_anywhere_is_refused_with_its_line(tmp_path, threads):
    for end in range(len("\\data\\"), len(TINY) - 1):
        (tmp_path / "cut.arpa").write_text(TINY[:end])
        line = len(TINY[:end].splitlines())
        with pytest.raises(InputError, match=f"cut.arpa, line {line}: "):
            LanguageModel.import_arpa(tmp_path / "cut.arpa", threads=threads)


def test_what_the_format_cannot_hold_is_refused(write):
    with pytest.raises(InputError, match="glm"):
        write(LanguageModel.train(["a b"], smoothing="glm"))
    with pytest.raises(InputError, match="'New York'"):
        write(LanguageModel.train([["in", "New York"]]))
