import io
import random
import unicodedata
from collections import Counter

import numpy as np
import pytest
from subword_nmt import apply_bpe, learn_bpe
from vocab import oracle

import diglot
from diglot.vocab.bpe.learning import LONGEST_TOKEN, learn_merges
from diglot.vocab.markers import FIRST_ENTRY
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.strings import Counts, Strings


def random_words(seed, letters="abc", count=200):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(1, 9))) for _ in range(count)]


def pieces(codec, word):
    return [token for token in codec.encode(word) if token != "<sc_sep>"]


@pytest.mark.parametrize("seed", range(12))
def test_learning_agrees_with_recounting_every_pair(seed):
    counts = Counter(random_words(seed, "abcé"[: 1 + seed % 4]))
    words = Counts(Strings.of(counts), np.array([*counts.values()]))
    assert learn_merges(words, 80, current_alphabet().marks).pairs == oracle.learn_merges(
        counts, 80
    )


CLUSTERS = ["क", "त", "कि", "ति", "किं", "e", "e\u0301", "e\u0323\u0301"]


@pytest.mark.parametrize("seed", range(4))
def test_a_letter_with_its_marks_is_learned_from_as_one_letter(seed):
    in_order = sorted(CLUSTERS, key=lambda cluster: (len(cluster) > 1, cluster))
    spelt = dict(zip(map(ord, "abcdefgh"), in_order, strict=True))
    counts = Counter(random_words(seed, "abcdefgh"))
    words = Counts(Strings.of(w.translate(spelt) for w in counts), np.array([*counts.values()]))
    expected = [tuple(h.translate(spelt) for h in pair) for pair in oracle.learn_merges(counts, 60)]
    assert learn_merges(words, 60, current_alphabet().marks).learned == expected


@pytest.mark.parametrize("merges", [0, 5, 200])
@pytest.mark.parametrize("same_case", ["frequency", "original", "off"])
def test_no_token_starts_with_a_mark(merges, same_case, tmp_path):
    words = [*random_words(1, CLUSTERS), "resume", "file", "resume\u0301file"]
    diglot.Codec.train([" ".join(words)], merges=merges, same_case=same_case).save(tmp_path / "c")
    codec, text = diglot.Codec.load(tmp_path / "c"), " ".join(words + random_words(2, CLUSTERS))
    assert len(codec.merges) == merges
    assert not [token for token in codec.encode(text) if unicodedata.category(token[0])[0] == "M"]
    assert codec.decode(codec.encode(text)) == text


def test_marks_without_a_letter_merge_with_nothing():
    text = "(\u0301a \u0301) a" + "\u0301" * 200 + "b"
    codec = diglot.Codec.train([text] * 3, same_case="off")
    assert all(half[0] != "\u0301" for pair in codec.merges for half in pair)
    assert max(map(len, codec.vocabulary)) == LONGEST_TOKEN
    assert codec.decode(codec.encode(text)) == text


def test_a_merge_that_uses_up_a_part_does_not_grow_the_vocabulary():
    vocabularies = [dict(diglot.Codec.train(["id if if"], merges=n).vocabulary) for n in range(3)]
    assert vocabularies == [
        {"d": 1, "f": 2, "i": 3},
        {"d": 1, "i": 1, "if": 2},
        {"id": 1, "if": 2},
    ]


def test_the_vocabulary_counts_the_tokens_of_the_training_text(codec, python_code):
    counts = Counter(t for path in python_code.glob("*.py") for t in codec.encode(path.read_text()))
    markers = codec.tokens[:FIRST_ENTRY]
    assert codec.vocabulary == {token: n for token, n in counts.items() if token not in markers}


def test_tokens_have_a_longest_length():
    codec = diglot.Codec.train(["a" * 5000], same_case="off")
    assert max(map(len, codec.vocabulary)) == LONGEST_TOKEN


@pytest.mark.parametrize("letters", ["abc", CLUSTERS])
def test_subword_nmt_cuts_words_alike_with_exported_codes(tmp_path, letters):
    codec = diglot.Codec.train([" ".join(random_words(1, letters))], merges=60, same_case="off")
    codec.export_codes(tmp_path / "codes")
    peer = apply_bpe.BPE(io.StringIO((tmp_path / "codes").read_text()), separator="")
    for word in random_words(2, letters):
        assert pieces(codec, word) == peer.segment_tokens([word])


def test_codes_from_subword_nmt_cut_words_alike_and_are_exported_unchanged(tmp_path):
    codes = io.StringIO()
    learn_bpe.learn_bpe(io.StringIO(" ".join(random_words(3))), codes, 60)
    (tmp_path / "codes").write_text(codes.getvalue())
    diglot.Codec.train(codes=tmp_path / "codes", same_case="off").save(tmp_path / "codec")
    codec, peer = diglot.Codec.load(tmp_path / "codec"), apply_bpe.BPE(codes, separator="")
    for word in random_words(4):
        assert pieces(codec, word) == peer.segment_tokens([word])
        assert codec.decode(codec.encode(word)) == word
    codec.export_codes(tmp_path / "again")
    assert (tmp_path / "again").read_text() == codes.getvalue()


def test_the_old_format_with_a_lone_end_symbol(tmp_path):
    (tmp_path / "codes").write_text("b </w>\na b</w>\n")
    codec = diglot.Codec.train(codes=tmp_path / "codes", same_case="off")
    assert pieces(codec, "abab") == ["a", "b", "ab"]


def test_merges_of_whitespace_survive_export(codec, python_code, tmp_path):
    codec.export_codes(tmp_path / "codes.gz")
    again = diglot.Codec.train(python_code, codes=tmp_path / "codes.gz")
    assert ("▁", "▁") in again.merges
    assert again.tokens == codec.tokens


@pytest.mark.parametrize(
    "content", ["\ufeff#version: 0.2\r\na b\r\n", "\n#Version:0.2\n\na\tb \n\n", "a  b"]
)
def test_codes_as_editors_save_them(tmp_path, content):
    (tmp_path / "codes").write_bytes(content.encode())
    assert diglot.Codec.train(codes=tmp_path / "codes").merges == (("a", "b"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#version: 0.2\na b\nabc\n", "line 3: a merge is two symbols"),
        ("#version: 0.3\na b\n", "line 1: unknown version '0.3'"),
        ("a b</w>\n", "need the first line"),
        ("#version: 0.2\n", "holds no merges"),
    ],
)
def test_bad_codes_are_refused(tmp_path, content, message):
    (tmp_path / "codes").write_text(content)
    with pytest.raises(diglot.InputError, match=message):
        diglot.Codec.train(codes=tmp_path / "codes")


def test_merges_that_can_never_apply_are_counted(tmp_path, caplog):
    (tmp_path / "codes").write_text("a b\nab .\n")
    assert diglot.Codec.train(codes=tmp_path / "codes").merges == (("a", "b"),)
    assert "left out 1 merge" in caplog.text
