import random
import sys
from itertools import pairwise

import pytest

from diglot import InputError
from diglot.core.columns import column_of, lines_of
from diglot.core.tokens import UNKNOWN, Vocabulary, intern_lines, intern_tokens, join_interned

WHITESPACE = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]


def spelled(interned):
    words, (ids, offsets) = interned.vocabulary.words, interned.sentences
    return [[words[i] for i in ids[start:stop]] for start, stop in pairwise(offsets)]


@pytest.mark.parametrize("seed", range(20))
def test_interning_splits_like_python_wherever_shards_are_cut(seed):
    rng = random.Random(seed)
    alphabet = [*"abé猫\0\u200b\ufeff\u180e" * 6, *WHITESPACE]
    lines = ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(40)]
    cuts = [0, *sorted(rng.choices(range(41), k=3)), 40]
    joined = join_interned(intern_lines(column_of(lines)[a:b]) for a, b in pairwise(cuts))

    expected = [line.split() for line in lines]
    assert spelled(joined) == expected
    assert joined.vocabulary.words == list(dict.fromkeys(w for line in expected for w in line))
    assert spelled(intern_tokens(expected)) == expected


def test_nothing_to_intern():
    assert spelled(join_interned([])) == []
    assert spelled(intern_lines(column_of(["", " "]))) == [[], []]


def test_lines_of_a_block():
    assert lines_of("é\n\nb\n").to_pylist() == ["é", "", "b"]


@pytest.mark.parametrize("size", [3, 1000])
def test_a_stored_vocabulary_finds_its_words(size):
    arrays = Vocabulary(column_of([f"é{n}" for n in range(size)])).to_arrays("words")
    vocabulary = Vocabulary.from_arrays(arrays, "words")
    assert vocabulary.find(column_of(["é2", "new", "é0"])).tolist() == [2, UNKNOWN, 0]
    assert vocabulary.find(column_of(["new"])).tolist() == [UNKNOWN]
    assert vocabulary.find(column_of([])).tolist() == []


@pytest.mark.parametrize("value", [None, "\ud83d"])
def test_what_is_not_text_is_refused(value):
    with pytest.raises(InputError):
        column_of(["fine", value])
