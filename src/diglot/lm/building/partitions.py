"""Bringing each partition the windows of text that start with its words.

A text that fits in memory is indexed by word. A longer one is dealt into *buckets* on disk, each a
run of partitions, which threads or a cluster's workers then count one by one.
"""

import mmap
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s, offsets_of
from diglot.core.progress import progress
from diglot.core.runtime.kernels import kernel
from diglot.core.runtime.lanes import prefetch
from diglot.core.runtime.shards import cut_shards, map_shards
from diglot.core.runtime.stash import Stash, Stashed
from diglot.core.runtime.workplace import Workplace
from diglot.lm.building.counting import PAST_END, Partition, Piece, Plan, count_partition
from diglot.lm.words import END, START

PARTITION_TOKENS = 1 << 17  # small enough to be sorted in a core's own cache
BUCKET_TOKENS = 1 << 20

_FETCH_AHEAD = 24  # windows, each of which misses the cache
_PATTERN_BYTES = 20  # of memory for each token and pattern, while n-grams are counted and smoothed
_WINDOW_BYTES = 30


class _Bucket(NamedTuple):
    first_word: int
    frequencies: Int64s
    slabs: list[Stashed]  # the columns of its windows in each block of text


def fits_in_memory(tokens: int, plan: Plan, room: float) -> bool:
    return tokens * len(plan.patterns) * _PATTERN_BYTES <= room


def bucket_bytes(windows: int, plan: Plan) -> int:
    """The memory that counting a bucket takes. The commonest word's cannot be cut."""
    return windows * (_WINDOW_BYTES + len(plan.patterns) * _PATTERN_BYTES)


def count_in_memory(
    tokens: Int32s, frequencies: Int64s, plan: Plan, threads: int
) -> list[list[Piece]]:
    """The pieces of each partition."""
    offsets = offsets_of(frequencies)
    positions = _positions_by_word(tokens, offsets)

    def count(words: tuple[int, int]) -> list[Piece]:
        own = offsets[words[0] : words[1] + 1]
        columns = _windows(tokens, positions[own[0] : own[-1]], plan.width)
        return _in_own_pages(count_partition(plan, Partition(words[0], own - own[0], columns)))

    ranges = _word_ranges(0, frequencies, _partition_tokens(plan))
    counts = []
    with progress("Counting n-grams", len(ranges)) as advance:
        for pieces in map_shards(count, ranges, threads):
            counts.append(pieces)
            advance(1)
    return counts


def count_on_disk(
    blocks: Iterable[Int32s], frequencies: Int64s, plan: Plan, place: Workplace, room: float
) -> list[list[Piece]]:
    """The same, with arrays that lie on disk. Blocks hold whole sentences."""
    buckets = _deal(blocks, frequencies, plan, place.stash())
    stash, count = place.stash(), partial(_count_bucket, plan)
    counts: dict[int, list[list[Piece]]] = {}
    with progress("Counting n-grams", int(frequencies.sum())) as advance:

        def keep(bucket: _Bucket, partitions: Iterable[list[Piece]]) -> None:
            counts[bucket.first_word] = [[_stashed(p, stash) for p in own] for own in partitions]
            advance(int(bucket.frequencies.sum()))

        if place.cluster:
            loaded = (one._replace(slabs=[slab[:] for slab in one.slabs]) for one in buckets)
            for bucket, partitions in zip(buckets, place.cluster.map(count, loaded), strict=True):
                keep(bucket, partitions)
        else:
            for group, threads in _by_size(buckets, plan, place.threads, room):
                for _ in map_shards(lambda bucket: keep(bucket, count(bucket)), group, threads):
                    pass
    return [pieces for bucket in buckets for pieces in counts[bucket.first_word]]


def _partition_tokens(plan: Plan) -> int:
    """Each partition clears an array as long as the vocabulary, so it should be no smaller."""
    return max(PARTITION_TOKENS, plan.vocabulary_size)


def _word_ranges(first: int, frequencies: Int64s, size: int) -> list[tuple[int, int]]:
    """Ranges of about `size` tokens. A commoner word has one to itself, and so has `<s>`, whose
    counts are raw.
    """
    stop = first + len(frequencies)
    alone = [START, *(first + np.flatnonzero(frequencies > size)).tolist()]
    cuts = {first + start for start, _ in cut_shards(frequencies, size)} | {stop}
    cuts |= {cut for word in alone if first <= word < stop for cut in (word, word + 1)}
    return list(pairwise(sorted(cuts)))


def _deal(blocks: Iterable[Int32s], frequencies: Int64s, plan: Plan, stash: Stash) -> list[_Bucket]:
    ranges = _word_ranges(0, frequencies, max(BUCKET_TOKENS, _partition_tokens(plan)))
    buckets = [_Bucket(first, frequencies[first:stop], []) for first, stop in ranges]
    with progress("Sorting text", int(frequencies.sum())) as advance:
        for tokens in blocks:
            offsets = offsets_of(np.bincount(tokens, minlength=len(frequencies)))
            positions = _positions_by_word(tokens, offsets)
            for bucket, (first, stop) in zip(buckets, ranges, strict=True):
                own = positions[offsets[first] : offsets[stop]]
                bucket.slabs.append(stash.put(_windows(tokens, own, plan.width).ravel()))
            advance(len(tokens))
    return buckets


def _by_size(
    buckets: list[_Bucket], plan: Plan, threads: int, room: float
) -> Iterator[tuple[list[_Bucket], int]]:
    """Groups of buckets, each with the number of threads that memory allows it."""
    allowed = [room // bucket_bytes(int(one.frequencies.sum()) + 1, plan) for one in buckets]
    counts = np.clip(allowed, 1, threads).astype(int).tolist()
    for count in sorted(set(counts)):
        yield [bucket for bucket, own in zip(buckets, counts, strict=True) if own == count], count


def _count_bucket(plan: Plan, bucket: _Bucket) -> list[list[Piece]]:
    first, frequencies, slabs = bucket
    offsets = offsets_of(frequencies)
    columns, end = np.empty((plan.width, offsets[-1]), np.int32), 0
    for slab in slabs:
        start, end = end, end + len(slab) // plan.width
        columns[:, start:end] = slab[:].reshape(plan.width, -1)
    if len(frequencies) == 1:
        return [count_partition(plan, Partition(first, offsets, columns))]
    positions, partitions = _positions_by_word(columns[1] - np.int32(first), offsets), []
    for start, stop in _word_ranges(first, frequencies, _partition_tokens(plan)):
        own = offsets[start - first : stop - first + 1]
        windows = columns.take(positions[own[0] : own[-1]], axis=1)
        partitions.append(count_partition(plan, Partition(start, own - own[0], windows)))
    return partitions


def _stashed(piece: Piece, stash: Stash) -> Piece:
    return piece.with_arrays(stash.put(array[:]) for array in piece.arrays)


def _in_own_pages(pieces: list[Piece]) -> list[Piece]:
    """Move the arrays to memory that goes back to the system when freed, as malloc's would not."""
    arrays = [array[:] for piece in pieces for array in piece.arrays]
    offsets = offsets_of(np.array([len(array) for array in arrays]))
    pages = np.frombuffer(mmap.mmap(-1, 4 * offsets[-1], access=mmap.ACCESS_COPY), np.int32)
    moved = iter(np.split(np.concatenate(arrays, out=pages), offsets[1:-1]))
    return [piece.with_arrays(next(moved) for _ in piece.arrays) for piece in pieces]


def _positions_by_word(tokens: Int32s, offsets: Int64s) -> Int32s:
    positions = np.empty(len(tokens), np.int32)
    _sort_positions(tokens, offsets.copy(), positions)
    return positions


def _windows(tokens: Int32s, positions: Int32s, width: int) -> Int32s:
    columns = np.empty((width, len(positions)), np.int32)
    _gather_windows(tokens, positions, columns)
    return columns


@kernel
def _sort_positions(tokens: Int32s, next_place: Int64s, positions: Int32s) -> None:
    for position, word in enumerate(tokens):
        positions[next_place[word]] = position
        next_place[word] += 1


@kernel
def _gather_windows(tokens: Int32s, positions: Int32s, columns: Int32s) -> None:
    for window, position in enumerate(positions):
        coming = positions[min(window + _FETCH_AHEAD, len(positions) - 1)]
        prefetch(tokens, coming - 1)
        prefetch(tokens, coming + len(columns) - 2)
        for column in range(len(columns)):
            columns[column, window] = tokens[min(position + column - 1, len(tokens) - 1)]
    for column in range(2, len(columns)):
        for window in range(len(positions)):
            before = columns[column - 1, window]
            is_past = (before == END) | (before == PAST_END)
            columns[column, window] = PAST_END if is_past else columns[column, window]
