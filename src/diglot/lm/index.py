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
        ("span", np.int64),  # the distance of the oldest kept word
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


def parent_pattern(pattern: int) -> int:
    return pattern >> (pattern & -pattern).bit_length()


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
    tables["span"] = [pattern.bit_length() for pattern in patterns]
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

    The binary searches advance in rounds, without branches, so that their cache misses overlap. One
    that repeats the search before it is not made again.
    """
    searches = np.empty(len(contexts), np.uint32)
    unfinished, sizes = np.empty(len(contexts), np.uint32), np.empty(len(contexts), np.uint32)
    count = active = 0
    last_context = last_word = ABSENT
    for n in range(len(contexts)):
        is_repeat = (contexts[n] == last_context) & (wanted[n] == last_word)
        last_context, last_word = contexts[n], wanted[n]
        found[n], searches[np.uint64(count)] = ABSENT - is_repeat, n
        count += (last_context | last_word >= 0) & (not is_repeat)
    for search in range(count):
        one = searches[search]
        found[one] = number_at(starts, contexts[one])
        sizes[one] = number_at(starts, contexts[one] + 1) - found[one]
    for search in range(count):
        unfinished[np.uint64(active)] = one = searches[search]
        active += sizes[one] > 1
    while active:
        left = 0
        for search in range(active):
            one = unfinished[search]
            entry, size = found[one], int64(sizes[one])
            half = size >> 1
            found[one] = entry + half * (word_at(words, entry + half) <= wanted[one])
            sizes[one], unfinished[np.uint64(left)] = size - half, one
            left += size - half > 1
        active = left
    for search in range(count):
        one = searches[search]
        is_found = (word_at(words, found[one] * sizes[one]) == wanted[one]) & (sizes[one] > 0)
        found[one] |= int64(is_found) - 1
    entry = ABSENT
    for n in range(len(contexts)):
        found[n] = entry = entry if found[n] < ABSENT else found[n]


@kernel
def locate(index: Index, tokens: Int32s, firsts: Int64s) -> tuple[Int64s, Int64s]:
    """The context and the entry of each n-gram whose oldest word is at `firsts`, as [table, first].

    Patterns that reach over a sentence's start give nonsense, so use only the tables up to
    `top_table`.
    """
    tables, wanted = index.tables, np.empty(len(firsts), np.int32)
    contexts = np.empty((len(tables), len(firsts)), np.int64)
    entries = np.empty((len(tables), len(firsts)), np.int64)
    for n in range(len(firsts)):
        contexts[0, n], entries[0, n] = 0, tokens[np.uint64(firsts[n])]
    for number in range(1, len(tables)):
        table = tables[number]
        parents, own = entries[table.parent], contexts[number]
        shift, span = table.context_shift, table.span
        for n in range(len(firsts)):
            own[n] = parents[n] + shift | parents[n] >> 63  # ABSENT stays so
        for n in range(len(firsts)):
            last = firsts[n] + span
            wanted[n] = tokens[np.uint64(last)] if last < len(tokens) else ABSENT
        find_followers(index.starts, index.words, own, wanted, entries[number])
    return contexts, entries


@kernel
def contexts_after(index: Index, history: Int32s) -> Int64s:
    """The context of the next word in each table up to `top_table`."""
    firsts = np.empty(len(history), np.int64)
    for first in range(len(firsts)):
        firsts[first] = first
    by_first, _ = locate(index, history, firsts)
    contexts = np.empty(top_table(index.tables, len(history)) + 1, np.int64)
    for table in range(len(contexts)):
        contexts[table] = by_first[table, len(history) - index.tables[table].span] if table else 0
    return contexts


@bare_kernel
def top_table(tables: Array, history_length: int) -> int:
    """The table that keeps as much of a history as the model can."""
    number = len(tables) - 1
    while tables[number].span > history_length:
        number -= 1
    return number
