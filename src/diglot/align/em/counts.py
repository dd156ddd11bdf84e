"""Expected counts of word pairs.

Counts are fixed-point integers: their sums are exact in any order, and they never stop growing as
float32 does at 2**24.
"""

from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Int32s, Int64s
from diglot.core.runtime.kernels import inline_kernel, kernel
from diglot.core.runtime.lanes import prefetch

ONE = 1 << 32  # one expected link

_PARTITION_BITS = 3
_PARTITIONS = 1 << _PARTITION_BITS
_FREE = -1
_LOOKAHEAD = 12
_ADDED_AT_ONCE = 1 << 16


class PairCounts(NamedTuple):
    """A key is the source id times 2**32 plus the target id."""

    keys: Int64s
    counts: Int64s
    peaks: Int64s  # the largest single share of each count

    def sorted(self) -> "PairCounts":
        order = np.argsort(self.keys)
        return PairCounts(self.keys[order], self.counts[order], self.peaks[order])

    def ids(self, side: int) -> Int32s:
        return self.keys.view(np.int32)[1 - side :: 2]

    def renumbered(self, source_ids: Int32s, target_ids: Int32s) -> "PairCounts":
        keys = source_ids[self.ids(0)].astype(np.int64) << 32 | target_ids[self.ids(1)]
        return self._replace(keys=keys)

    def merged(self, source_parents: Int32s, target_parents: Int32s) -> "PairCounts":
        """The counts of the words' parents."""
        return summed(self.renumbered(source_parents, target_parents))


NO_COUNTS = PairCounts(*np.zeros((3, 0), np.int64))


class PairCounter:
    """Sums counts by pair, from any number of threads.

    All threads share one set of hash tables, each under its own lock, so memory does not grow with
    their number.
    """

    def __init__(self, expected_pairs: int = 0) -> None:
        self._locks = [Lock() for _ in range(_PARTITIONS)]
        self._tables = [_free_table(expected_pairs // _PARTITIONS) for _ in self._locks]
        self._used = [0] * _PARTITIONS

    def __len__(self) -> int:
        return sum(self._used)

    def add(self, counts: PairCounts) -> None:
        for start in range(0, len(counts.keys), _ADDED_AT_ONCE):  # each is copied
            self._add(PairCounts(*(column[start : start + _ADDED_AT_ONCE] for column in counts)))

    def _add(self, counts: PairCounts) -> None:
        entries, ends = (
            np.empty(3 * len(counts.keys), np.int64),
            np.zeros(_PARTITIONS + 1, np.int64),
        )
        _partition(counts, entries, ends)
        for part, (start, stop) in enumerate(pairwise([0, *ends[:-1].tolist()])):
            with self._locks[part]:
                while start < stop:
                    start, self._used[part] = _add(
                        self._tables[part], self._used[part], entries, start, stop
                    )
                    if start < stop:
                        self._grow(part)

    def result(self) -> PairCounts:
        """The sums, in no particular order. This empties the counter, table by table."""
        sums = PairCounts(*np.empty((3, sum(self._used)), np.int64))
        end = 0
        while self._tables:
            end = _copy_out(self._tables.pop(), sums, end)
        return sums

    def _grow(self, part: int) -> None:
        old = self._tables[part]
        self._tables[part] = _free_table(2 * self._used[part])
        _add(self._tables[part], 0, old, 0, len(old) // 3)


def summed(*parts: PairCounts) -> PairCounts:
    counter = PairCounter(max(len(part.keys) for part in parts))
    for part in parts:
        counter.add(part)
    return counter.result()


def _free_table(entries: int) -> Int64s:
    """Key, count and peak lie side by side, so that an update touches one cache line."""
    return np.full(3 * (entries * 3 // 2 + 64), _FREE, np.int64)


@inline_kernel
def _mixed(key: int) -> int:
    return (key ^ key >> 29) * 0x2545F4914F6CDD1D


@inline_kernel
def _partition_of(key: int) -> int:
    return _mixed(key) >> 64 - _PARTITION_BITS & _PARTITIONS - 1


@inline_kernel
def _home(key: int, slots: int) -> int:
    return 3 * ((_mixed(key) >> 34 - _PARTITION_BITS & (1 << 30) - 1) * slots >> 30)


@kernel
def _partition(counts: PairCounts, entries: Int64s, ends: Int64s) -> None:
    """Entries laid out as in a table, grouped by partition, and where each group ends."""
    for key in counts.keys:
        ends[_partition_of(key) + 1] += 1
    for part in range(_PARTITIONS):
        ends[part + 1] += ends[part]
    for index, key in enumerate(counts.keys):
        part = _partition_of(key)
        place = 3 * ends[part]
        entries[place] = key
        entries[place + 1] = counts.counts[index]
        entries[place + 2] = counts.peaks[index]
        ends[part] += 1


@kernel
def _add(table: Int64s, used: int, entries: Int64s, start: int, stop: int) -> tuple[int, int]:
    """Add entries until the table is full. Returns the first one not added, and the slots used."""
    slots = len(table) // 3
    for entry in range(start, stop):
        prefetch(table, _home(entries[3 * min(entry + _LOOKAHEAD, stop - 1)], slots))
        key = entries[3 * entry]
        if key == _FREE:
            continue
        place = _home(key, slots)
        while table[place] != key:
            if table[place] == _FREE:
                if 10 * used >= 7 * slots:
                    return entry, used
                table[place], table[place + 1] = key, 0
                used += 1
                break
            place = place + 3 if place + 3 < len(table) else 0
        table[place + 1] += entries[3 * entry + 1]
        table[place + 2] = max(table[place + 2], entries[3 * entry + 2])
    return stop, used


@kernel
def _copy_out(table: Int64s, sums: PairCounts, end: int) -> int:
    for place in range(0, len(table), 3):
        if table[place] != _FREE:
            sums.keys[end] = table[place]
            sums.counts[end] = table[place + 1]
            sums.peaks[end] = table[place + 2]
            end += 1
    return end


def added(one: tuple[Array, Array], other: tuple[Array, Array]) -> tuple[Array, Array]:
    """Of two things that have an array for each side."""
    return one[0] + other[0], one[1] + other[1]


def totals(ids: Array, counts: Int64s, size: int) -> Array:
    """The expected links of each id, as floats."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, ids, counts)
    return sums / ONE
