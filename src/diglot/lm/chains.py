"""Models without gaps, whose n-grams are rows of words: reading those, and making one from them."""

from bisect import bisect_right
from functools import partial
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import (
    ABSENT,
    Index,
    chain_patterns,
    chain_skips,
    context_count,
    find_followers,
    int64,
    lay_out_tables,
    plain_arrays,
)
from diglot.lm.ngrams import freeze
from diglot.lm.packed import Numbers, Words, number_at, numbers_in, words_at
from diglot.lm.scoring import evaluate
from diglot.lm.search.trie import build_peaks

_RUN_ROWS = 1 << 9
_RUN_SEARCHES = 1 << 12
_WORD_BITS = 31


def join_keys(contexts: Int64s, words: Array) -> Int64s:
    """A *key* has a context above a word, and so sorts as entries do. It is negative for ABSENT."""
    return np.asarray(contexts << _WORD_BITS | words)


def key_contexts(keys: Int64s) -> Int64s:
    return keys >> _WORD_BITS


def key_words(keys: Int64s) -> Int32s:
    return keys.astype(np.int32) & ((1 << _WORD_BITS) - 1)


class Table(NamedTuple):
    """One order. Entries count from its first, and contexts are the entries of the order below."""

    words: Int32s
    starts: Array
    alphas: Float32s
    backoffs: Float32s  # by entry; not read in the highest order

    def keys(self) -> Int64s:
        return join_keys(
            np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts)), self.words
        )

    def find(self, contexts: Int64s, words: Int32s) -> Int64s:
        """The entry of each word after its context, or ABSENT."""
        found, words = np.full(len(words), ABSENT), np.ascontiguousarray(words)
        starts, own = Numbers.plain(self.starts), Words.plain(self.words)
        for first in range(0, len(found) if len(self.words) else 0, _RUN_SEARCHES):
            run = slice(first, first + _RUN_SEARCHES)
            find_followers(starts, own, contexts[run], words[run], found[run])
        return found


def arrange(keys: Int64s, contexts: int) -> tuple[Int32s, Array, Array]:
    """A table's `words` and `starts`, and each entry's place among the keys, first to last."""
    starts = np.zeros(contexts + 1, np.uint32)
    packed = np.empty(len(keys), np.int64)
    _sort_by_context(keys, starts, packed)
    places = packed.astype(np.uint32)
    packed >>= 32
    return packed.astype(np.int32), starts, places


@kernel
def _sort_by_context(keys: Int64s, starts: Array, packed: Int64s) -> None:
    """A counting sort, several times as quick as `argsort`, since most contexts have few words."""
    for key in keys:
        starts[np.uint64(key >> _WORD_BITS)] += 1
    for context in range(1, len(starts)):
        starts[context] += starts[context - 1]
    for place in range(len(keys)):
        starts[np.uint64(keys[place] >> _WORD_BITS)] -= 1
        word = keys[place] & ((1 << _WORD_BITS) - 1)
        packed[starts[np.uint64(keys[place] >> _WORD_BITS)]] = word << 32 | place
    for context in range(len(starts) - 1):
        _shell_sort(packed, int64(starts[context]), int64(starts[context + 1]))


@bare_kernel
def _shell_sort(values: Int64s, start: int, stop: int) -> None:
    gap = stop - start
    while gap > 1:
        gap = 1 if gap < 12 else gap * 3 // 8 | 1
        for last in range(start + gap, stop):
            value, hole = values[np.uint64(last)], last
            while hole - gap >= start and values[np.uint64(hole - gap)] > value:
                values[np.uint64(hole)] = values[np.uint64(hole - gap)]
                hole -= gap
            values[np.uint64(hole)] = value


class Draft:
    """An index that backs off, whose `alphas` and `backoffs` can still be written."""

    def __init__(self, tables: list[Table]) -> None:
        """Empties the list, so that only one array is ever held twice."""
        order, sizes = len(tables), [len(table.words) for table in tables]
        layout = lay_out_tables(chain_patterns(order), sizes)
        words, starts, alphas, backoffs = map(list, zip(*tables, strict=True))
        tables.clear()
        backoffs[:] = [np.ones(1, np.float32), *backoffs[:-1]]
        for number, first in enumerate(layout["first_entry"].tolist()):
            starts[number] = starts[number][:-1] + first
        starts.append(np.array([sum(sizes)], np.uint32))
        self.alphas, self.backoffs = _joined(alphas), _joined(backoffs)
        self.index = freeze(
            Index(
                layout,
                chain_skips(order),
                *plain_arrays(_joined(words), self.alphas, _joined(starts), self.backoffs),
                np.empty(0, np.int64),
                interpolated=False,
            )
        )

    def finish(self) -> Index:
        return freeze(self.index._replace(peaks=build_peaks(self.alphas)))


def _joined(parts: list[Array]) -> Array:
    whole = np.concatenate(parts)
    parts.clear()
    return whole


def contexts_of(index: Index, entries: Int64s) -> Int64s:
    """Of one entry or more. All starts between those of the first and the last are read."""
    contexts, start_of = range(context_count(index.tables)), partial(number_at, index.starts)
    first, stop = (bisect_right(contexts, e, key=start_of) for e in (entries.min(), entries.max()))
    return first - 1 + np.searchsorted(numbers_in(index.starts, first, stop), entries, "right")


def ngram_words(index: Index, table: int, entries: Int64s) -> Int32s:
    """Each entry's n-gram, as a row of word ids."""
    words = np.empty((len(entries), table + 1), np.int32)
    for column in range(table, -1, -1):
        words[:, column] = words_at(index.words, entries)
        entries = contexts_of(index, entries) - index.tables["context_shift"][column]
    return words


def row_probabilities(index: Index, rows: Int32s) -> Float64s:
    """For each row of word ids, the probability of its last word after the others."""
    length = min(rows.shape[1], len(index.tables))
    probabilities = np.empty(len(rows))
    for first in range(0, len(rows), _RUN_ROWS):
        # Rows can be scored end to end, since their table sees no further back than a row's start.
        run = slice(first, first + _RUN_ROWS)
        by_table = evaluate(index, rows[run, -length:].flatten()).probabilities
        probabilities[run] = by_table[length - 1, length - 1 :: length]
    return probabilities
