"""How a model's n-grams lie in flat arrays, and how one is found.

A *pattern* is a set of kept history positions: bit d - 1 stands for the word at distance d. Each
pattern has a *table* of *entries*, one for each context and word that followed it. A context is
itself an entry of a smaller table, the parent, so the tables form a trie that reads from the oldest
word. The context of "a _ c _ w", pattern 0b1010, is the entry "a _ c" of pattern 0b10.

A context's entries lie side by side in order of word id. Table 0 has one context and every word.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s, offsets_of
from diglot.core.errors import InputError
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.packed import Floats, Numbers, Words, number_at, word_at

MAX_ORDER = 6
MAX_ENTRIES = (1 << 32) - 1
ABSENT = -1

# Numba compiles a callee anew for each integer width and each literal that it is passed.
int64 = cast(Callable[[int], int], np.int64)

TABLE = np.dtype(
    [
        ("pattern", np.int64),
        ("parent", np.int64),  # the table whose entries are this table's contexts
        ("distance", np.int64),  # of the newest kept word
        ("first_entry", np.int64),
        ("size", np.int64),
        ("first_context", np.int64),
        ("context_shift", np.int64),  # added to an entry of the parent, gives the context
    ]
)


class Index(NamedTuple):
    """All that kernels need of a model.

    An interpolated model has P(w|h) = alpha + backoff · (the lower tables' P, mixed by `skips`). In
    any other, alpha is the probability itself, and the lower tables count only where it is absent.
    """

    tables: Array  # of TABLE, in order of pattern
    skips: Float64s  # [table, lower table]; each row but the first sums to 1
    words: Words  # by entry
    alphas: Floats  # by entry
    starts: Numbers  # by context, and one more: its first entry
    backoffs: Floats  # by context
    peaks: Int64s  # range maxima of `alphas`, for best-first reading
    interpolated: bool


def plain_arrays(
    words: Int32s, alphas: Float32s, starts: Array, backoffs: Float32s
) -> tuple[Words, Floats, Numbers, Floats]:
    """Those fields of an `Index`. They show any later change to the arrays."""
    return Words.plain(words), Floats.plain(alphas), Numbers.plain(starts), Floats.plain(backoffs)


def chain_patterns(order: int) -> list[int]:
    """The patterns without gaps, which are those of an ordinary n-gram model."""
    return [(1 << length) - 1 for length in range(order)]


def chain_skips(order: int) -> Float64s:
    """The `skips` that always drop the oldest word."""
    return np.eye(order, k=-1)


def newest_distance(pattern: int) -> int:
    return (pattern & -pattern).bit_length()


def parent_pattern(pattern: int) -> int:
    return pattern >> newest_distance(pattern)


def lay_out_tables(patterns: Sequence[int], sizes: Sequence[int]) -> Array:
    """The TABLE records for tables of these sizes, laid end to end."""
    if sum(sizes) > MAX_ENTRIES:
        raise InputError(
            f"the model would hold {sum(sizes):,} n-grams, and the limit is {MAX_ENTRIES:,}; "
            "lower the order or prune"
        )
    tables = np.zeros(len(patterns), TABLE)
    tables["pattern"] = patterns
    tables["parent"] = [patterns.index(parent_pattern(pattern)) for pattern in patterns]
    tables["distance"] = [newest_distance(pattern) for pattern in patterns]
    tables["size"] = sizes
    tables["first_entry"] = offsets_of(tables["size"])[:-1]
    parents = tables[tables["parent"]]
    tables["first_context"][1:] = 1 + offsets_of(parents["size"][1:])[:-1]
    tables["context_shift"] = tables["first_context"] - parents["first_entry"]
    return tables


def context_count(tables: Array) -> int:
    return 1 + int(tables["size"][tables["parent"][1:]].sum())


@bare_kernel
def lower_bound(words: Words, start: int, stop: int, word: int) -> int:
    """The first entry from `start` to `stop` whose word is not below `word`, or `stop`."""
    size = stop - start
    while size > 0:
        half = size >> 1
        start += (size - half) * (word_at(words, start + half) < word)  # no branch to mispredict
        size = half
    return start


@bare_kernel
def find_word(words: Words, start: int, stop: int, word: int) -> int:
    entry = lower_bound(words, start, stop, word)
    return entry if entry < stop and word_at(words, entry) == word else ABSENT


@kernel
def find_followers(
    starts: Numbers, words: Words, contexts: Int64s, wanted: Int32s, found: Int64s
) -> None:
    """Set `found` to the entry of each wanted word after its context. Either may be ABSENT.

    The binary searches advance in rounds, without branches, so that their cache misses overlap.
    """
    searches = np.empty(len(contexts), np.uint32)  # the unfinished ones
    sizes = np.empty(len(contexts), np.uint32)
    present = active = 0
    for n in range(len(contexts)):
        found[n], searches[np.uint64(present)] = ABSENT, n
        present += contexts[n] != ABSENT
    for search in range(present):
        one = searches[search]
        start = number_at(starts, contexts[one])
        sizes[one] = number_at(starts, contexts[one] + 1) - start
        found[one] = start if sizes[one] else ABSENT
    for search in range(present):
        searches[np.uint64(active)] = one = searches[search]
        active += sizes[one] > 1
    while active:
        unfinished = 0
        for search in range(active):
            one = searches[search]
            entry, size = found[one], int64(sizes[one])
            half = size >> 1
            found[one] = entry + half * (word_at(words, entry + half) <= wanted[one])
            sizes[one], searches[np.uint64(unfinished)] = size - half, one
            unfinished += size - half > 1
        active = unfinished
    for n in range(len(contexts)):
        found[n] = found[n] if word_at(words, max(found[n], 0)) == wanted[n] else ABSENT


@kernel
def locate(index: Index, tokens: Int32s) -> tuple[Int64s, Int64s]:
    """The context before each token, and the token's entry after it, as [table, position].

    Contexts have one more column, for the position after the last token. Patterns that reach over a
    sentence's start give nonsense, so use only the tables up to `top_table`.
    """
    tables, length = index.tables, len(tokens)
    contexts = np.full((len(tables), length + 1), ABSENT)
    entries = np.empty((len(tables), length), np.int64)
    contexts[0] = 0
    for position in range(length):
        entries[0, position] = tokens[position]
    for number in range(1, len(tables)):
        table = tables[number]
        parents, own = entries[table.parent], contexts[number, table.distance :]
        shift = table.context_shift
        for n in range(len(own)):
            own[n] = ABSENT if parents[n] == ABSENT else parents[n] + shift
        find_followers(index.starts, index.words, contexts[number, :-1], tokens, entries[number])
    return contexts, entries


@bare_kernel
def top_table(tables: Array, history_length: int) -> int:
    """The table that keeps as much of a history as the model can."""
    number = len(tables) - 1
    while tables[number].pattern >> min(history_length, MAX_ORDER):
        number -= 1
    return number
