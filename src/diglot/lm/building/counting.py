"""Kneser-Ney counts of every pattern, by partition.

A partition is a range of word ids, and counts the n-grams that start with one of them. It needs
nothing from other partitions, and a table is its partitions' pieces end to end, wherever they were
cut.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s, UInt8s
from diglot.core.runtime.kernels import inline_kernel, kernel
from diglot.core.runtime.stash import Stashed
from diglot.lm.index import parent_pattern
from diglot.lm.words import START

MAX_TOKENS = (1 << 31) - 1
PAST_END = -1


class Partition(NamedTuple):
    """Column 0 has the word before each window, column 1 its first word, and so on."""

    first_word: int
    offsets: Int64s  # where each word's windows start
    columns: Int32s


class Plan(NamedTuple):
    """What to count."""

    patterns: Sequence[int]
    prune: Sequence[int]  # by an n-gram's number of words, less one: the highest count to drop
    vocabulary_size: int

    @property
    def width(self) -> int:
        """The columns of a window."""
        return self.patterns[-1].bit_length() + 2


class Piece(NamedTuple):
    """A partition's part of one table."""

    followers: Stashed  # by entry of the parent's piece: how many entries it is the context of
    words: Stashed
    counts: Stashed  # negated where the entry is pruned
    counts_of_counts: Int64s  # how many entries have the count 1, 2, 3 and 4, pruned or not
    kept: int

    @property
    def arrays(self) -> tuple[Stashed, ...]:
        return self[:3]

    def with_arrays(self, arrays: Iterable[Stashed]) -> "Piece":
        followers, words, counts = arrays
        return self._replace(followers=followers, words=words, counts=counts)


class _Groups(NamedTuple):
    """The windows that match entry n are `windows[offsets[n]:offsets[n + 1]]`."""

    windows: Int32s
    offsets: Int64s


def count_partition(plan: Plan, partition: Partition) -> list[Piece]:
    """One piece for each pattern.

    A pattern without gaps has raw counts at the top order and after `<s>`. Every other count is the
    number of distinct fillers of the gaps, with the word to the left where the order has room.
    """
    longest, columns = plan.patterns[-1].bit_length(), partition.columns
    groups = {0: _Groups(np.arange(columns.shape[1], dtype=np.int32), partition.offsets)}
    words = np.arange(len(partition.offsets) - 1, dtype=np.int32) + np.int32(partition.first_word)
    followers = np.array([len(words)], np.int32)
    is_novel: dict[int, UInt8s] = {}
    pieces = {}
    # The pattern without gaps comes first in each span: it finds the distinct fillers for the rest.
    waiting = sorted(plan.patterns, key=lambda pattern: (-pattern.bit_length(), pattern))
    while waiting:
        pattern = waiting.pop()
        span = pattern.bit_length()
        if pattern:
            parent = groups[parent_pattern(pattern)]
            keys = _sort_keys(parent, columns[span + 1], plan.vocabulary_size)
            keys.sort()
            groups[pattern], words, followers = _split_groups(parent, keys, plan.vocabulary_size)
            del parent, keys
        own, has_gaps = groups[pattern], span in is_novel
        groups = {p: groups[p] for p in map(parent_pattern, waiting) if p in groups}
        if not has_gaps:
            left = columns[0] if span < longest else np.zeros_like(columns[0])
            is_novel[span] = _mark_novel(own, left, plan.vocabulary_size)
        raw = np.diff(own.offsets).astype(np.int32)
        if has_gaps or (span < longest and partition.first_word != START):
            counts = _count_novel(own, is_novel[span])
        else:
            counts = raw if pattern else raw * (words != START)
        threshold = plan.prune[pattern.bit_count()] if pattern else 0
        pieces[pattern] = _prune(followers, words, counts, raw, threshold)
    return [pieces[pattern] for pattern in plan.patterns]


def _prune(followers: Int32s, words: Int32s, counts: Int32s, raw: Int32s, threshold: int) -> Piece:
    counts_of_counts = np.array([np.count_nonzero(counts == count) for count in (1, 2, 3, 4)])
    if threshold:
        counts = np.where(raw > threshold, counts, -counts)
    return Piece(followers, words, counts, counts_of_counts, int(np.count_nonzero(counts >= 0)))


@inline_kernel
def _place_bits(size: int) -> int:
    bits = 0
    while 1 << bits < size:
        bits += 1
    return bits


@kernel
def _sort_keys(groups: _Groups, column: Int32s, vocabulary_size: int) -> Int64s:
    """Keys that sort by group, then word, then place in the group.

    Each group takes only the key range that its own size needs. The total stays below twice the
    number of windows times the vocabulary, so no field can overflow.
    """
    windows, offsets = groups
    keys = np.empty(len(windows), np.int64)
    base = 0
    for group in range(len(offsets) - 1):
        start, size = offsets[group], offsets[group + 1] - offsets[group]
        bits = _place_bits(size)
        for place in range(size):
            keys[start + place] = base + ((column[windows[start + place]] + 1) << bits) + place
        base += (vocabulary_size + 1) << bits
    return keys


@kernel
def _split_groups(
    groups: _Groups, keys: Int64s, vocabulary_size: int
) -> tuple[_Groups, Int32s, Int32s]:
    """From sorted keys: the groups that are one word longer, their words, and `followers`."""
    windows, offsets = np.empty(len(keys), np.int32), np.empty(len(keys) + 1, np.int64)
    words, followers = np.empty(len(keys), np.int32), np.empty(len(groups.offsets) - 1, np.int32)
    base = kept = entries = 0
    for group in range(len(followers)):
        start, stop = groups.offsets[group], groups.offsets[group + 1]
        bits = _place_bits(stop - start)
        entries_before, last_word = entries, PAST_END
        for place in range(start, stop):
            key = keys[place] - base
            word = (key >> bits) - 1
            # Written always and kept by counting, which is faster than a branch.
            windows[kept] = groups.windows[start + (key & ((1 << bits) - 1))]
            words[entries], offsets[entries] = word, kept
            entries += word != last_word
            kept += word != PAST_END
            last_word = word
        followers[group] = entries - entries_before
        base += (vocabulary_size + 1) << bits
    offsets[entries] = kept
    return _Groups(windows[:kept], offsets[: entries + 1]), words[:entries], followers


@kernel
def _mark_novel(groups: _Groups, left: Int32s, vocabulary_size: int) -> UInt8s:
    """1 for each window that is the first in its group with its left neighbour."""
    is_novel = np.ones(len(left), np.uint8)
    last_group = np.full(vocabulary_size, -1, np.int32)
    for group in range(len(groups.offsets) - 1):
        start, stop = groups.offsets[group], groups.offsets[group + 1]
        if stop - start > 1:
            for place in range(start, stop):
                window = groups.windows[place]
                is_novel[window] = last_group[left[window]] != group
                last_group[left[window]] = group
    return is_novel


@kernel
def _count_novel(groups: _Groups, is_novel: UInt8s) -> Int32s:
    running = np.zeros(len(groups.windows) + 1, np.int32)
    for place, window in enumerate(groups.windows):
        running[place + 1] = running[place] + is_novel[window]
    counts = np.empty(len(groups.offsets) - 1, np.int32)
    for group in range(len(counts)):
        counts[group] = running[groups.offsets[group + 1]] - running[groups.offsets[group]]
    return counts
