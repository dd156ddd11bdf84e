"""A model's word ids: three markers, then the words in order of spelling (by code point)."""

import sys
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Bools, Int32s, Int64s, UInt8s
from diglot.core.columns import Column, column_bytes, column_of, numbers_of
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.tokens import Interned, Sentences, Vocabulary

MARKERS = ("<unk>", "<s>", "</s>")
UNK, START, END, FIRST_WORD = range(4)

_LAST_CHARACTER = chr(sys.maxunicode)


class Spellings(NamedTuple):
    """Word n is the UTF-8 of `text[offsets[n]:offsets[n + 1]]`."""

    text: UInt8s
    offsets: Int64s


def spellings_of(vocabulary: Vocabulary) -> Spellings:
    text, offsets = column_bytes(vocabulary.column)
    text.flags.writeable = False  # as a loaded model's is: one array type, so one compilation
    return Spellings(text, offsets)


def is_marker(words: Column) -> Bools:
    import pyarrow.compute as pc

    return numbers_of(pc.is_in(words, value_set=column_of(MARKERS)).cast(pa.uint8())).astype(bool)


def spelling_order(words: Column) -> Int64s:
    import pyarrow.compute as pc

    return numbers_of(pc.sort_indices(words)).astype(np.int64)


def with_markers(sorted_words: Column) -> Vocabulary:
    return Vocabulary(pa.concat_arrays([column_of(MARKERS), sorted_words]))


def prefix_range(words: list[str], prefix: str) -> tuple[int, int]:
    """The first id of the words that start with `prefix`, and the id after the last."""
    if not prefix:
        return FIRST_WORD, len(words)
    first = bisect_left(words, prefix, FIRST_WORD)
    stem = prefix.rstrip(_LAST_CHARACTER)
    if not stem:
        return first, len(words)
    return first, bisect_left(words, stem[:-1] + chr(ord(stem[-1]) + 1), first)


def encode(vocabulary: Vocabulary, text: Interned) -> Sentences:
    """Sentences in a model's ids, each between START and END. A literal marker is unknown."""
    ids = np.empty(len(text.vocabulary), np.int32)
    _find_words(spellings_of(vocabulary), spellings_of(text.vocabulary), ids)
    return enclose(text.sentences, ids)


@bare_kernel
def _find_words(known: Spellings, wanted: Spellings, ids: Int32s) -> None:
    """By binary search, since hashing a large vocabulary for each shard costs more than scoring."""
    for word in range(len(ids)):
        ids[word] = UNK
        first, stop = FIRST_WORD, len(known.offsets) - 1
        while first < stop:
            middle = (first + stop) >> 1
            order = _compare(known, middle, wanted, word)
            if order == 0:
                ids[word] = middle
                break
            first, stop = (middle + 1, stop) if order < 0 else (first, middle)


@bare_kernel
def _compare(left: Spellings, left_word: int, right: Spellings, right_word: int) -> int:
    """Negative if the left word sorts first. UTF-8 bytes sort as their code points do."""
    here, there = left.offsets[left_word], right.offsets[right_word]
    length: int = left.offsets[left_word + 1] - here
    other_length: int = right.offsets[right_word + 1] - there
    for depth in range(min(length, other_length)):
        if left.text[here + depth] != right.text[there + depth]:
            return -1 if left.text[here + depth] < right.text[there + depth] else 1
    return length - other_length


def enclose(sentences: Sentences, new_ids: Int32s) -> Sentences:
    """Renumber the words, and put each sentence between START and END."""
    offsets = sentences.offsets - sentences.offsets[0] + 2 * np.arange(len(sentences.offsets))
    tokens = np.empty(offsets[-1], np.int32)
    ids = sentences.ids[sentences.offsets[0] :].view()
    ids.flags.writeable = False  # as Arrow's are: one array type, so one compilation
    _enclose(ids, new_ids, offsets, tokens)
    return Sentences(tokens, offsets)


@kernel
def _enclose(ids: Int32s, new_ids: Int32s, offsets: Int64s, tokens: Int32s) -> None:
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1] - 1
        tokens[start], tokens[end] = START, END
        for position in range(start + 1, end):
            tokens[position] = new_ids[ids[position - 2 * sentence - 1]]
