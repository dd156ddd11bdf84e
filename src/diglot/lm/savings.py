"""Keystroke savings: how much of each word a typist is spared by k suggestions."""

from dataclasses import dataclass

import numpy as np

from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.tokens import Sentences
from diglot.lm.index import Index, int64
from diglot.lm.search.joins import threshold_join
from diglot.lm.words import END, FIRST_WORD, START, UNK, Spellings


@dataclass(frozen=True)
class Savings:
    """`mean` is over all `words`. The `oov` unknown ones among them save nothing."""

    mean: float
    words: int
    oov: int
    k: int


def typed_spans(sentences: Sentences, order: int, last_word: bool) -> tuple[Int64s, Int64s]:
    """For each word to type of sentences from `encode`, where its history starts, and its place."""
    tokens, offsets = sentences
    is_word = (tokens != START) & (tokens != END)
    if last_word:
        is_word[:-1] &= tokens[1:] == END
    positions = np.flatnonzero(is_word)
    sentence_starts = offsets[np.searchsorted(offsets, positions, "right") - 1]
    return np.maximum(sentence_starts, positions - (order - 1)), positions


@kernel
def type_words(
    index: Index, spellings: Spellings, tokens: Int32s, starts: Int64s, positions: Int64s, k: int
) -> Float64s:
    """(L - p) / L, for each word of L characters that first shows after p are typed."""
    savings, no_trace = np.zeros(len(positions)), np.empty((0, 2))
    for n in range(len(positions)):
        word, history = tokens[positions[n]], tokens[starts[n] : positions[n]]
        if word == UNK:
            continue
        first, stop = int64(FIRST_WORD), len(spellings.offsets) - 1
        length = saved = 0
        for depth in range(spellings.offsets[word + 1] - spellings.offsets[word]):
            byte = int64(spellings.text[spellings.offsets[word] + depth])
            if byte & 0xC0 != 0x80:  # in UTF-8, the start of a character
                length += 1
                if saved or stop - first <= k:
                    saved += 1
                else:
                    for shown, _ in threshold_join(index, history, first, stop, k, no_trace)[0]:
                        saved += shown == word
            if not saved:
                first = _first_from(spellings, first, stop, depth, byte)
                stop = _first_from(spellings, first, stop, depth, byte + 1)
        savings[n] = saved / length
    return savings


@bare_kernel
def _first_from(spellings: Spellings, first: int, stop: int, depth: int, byte: int) -> int:
    """Among words that share `depth` bytes, the first whose next byte is at least `byte`."""
    while first < stop:
        middle = (first + stop) >> 1
        place = spellings.offsets[middle] + depth
        if place < spellings.offsets[middle + 1] and spellings.text[place] >= byte:
            stop = middle
        else:
            first = middle + 1
    return first
