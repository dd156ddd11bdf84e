"""Rows of integers that may not fit in memory: dealt into buckets, each to be taken alone."""

from collections.abc import Iterator

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.lanes import leading_zeros
from diglot.core.runtime.stash import Stash, Stashed

_FEW = 24  # keys, which are sorted by insertion
_MOST_DIGIT_BITS = 11


class Buckets:
    """Threads may put different blocks at once, and then take different buckets."""

    def __init__(self, blocks: int, buckets: int, width: int, stash: Stash) -> None:
        self._width, self._stash = width, stash
        self._blocks: dict[int, Stashed] = {}
        self.bounds = np.zeros((blocks, buckets + 1), np.int64)  # of each block's rows

    def places(self, block: int, buckets: Int32s) -> Int32s:
        """Where in the block the rows go that belong to these buckets."""
        return _places(buckets, self.bounds[block])

    def put(self, block: int, rows: Int64s) -> None:
        self._blocks[block] = self._stash.put(rows.ravel())

    def put_counted(self, block: int, keys: Int64s) -> Int32s:
        """Put each distinct key once, by its hash and with its count. Returns each key's place."""
        rows, places = _counted(keys, first_equals(keys, keys.shape[1]), self.bounds[block])
        self.put(block, rows)
        return places

    @property
    def sizes(self) -> Int64s:
        return np.asarray(np.diff(self.bounds.sum(axis=0)))

    def slices(self, bucket: int) -> Iterator[tuple[int, int, int]]:
        """Each block that has some of its rows, with their start and their stop there."""
        bounds = self.bounds[:, bucket : bucket + 2].tolist()
        return ((block, start, stop) for block, (start, stop) in enumerate(bounds) if start < stop)

    def take(self, bucket: int) -> Int64s:
        width, end = self._width, 0
        rows = np.empty(width * np.diff(self.bounds[:, bucket : bucket + 2]).sum(), np.int64)
        for block, start, stop in self.slices(bucket):
            first, end = end, end + (stop - start) * width
            rows[first:end] = self._blocks[block][start * width : stop * width]
        return rows.reshape(-1, width)


@kernel
def _places(buckets: Int32s, bounds: Int64s) -> Int32s:
    for bucket in buckets:
        bounds[bucket + 1] += 1
    bounds[:] = np.cumsum(bounds)
    places, next_free = np.empty(len(buckets), np.int32), bounds.copy()
    for row, bucket in enumerate(buckets):
        places[row] = next_free[bucket]
        next_free[bucket] += 1
    return places


@bare_kernel
def _hash(rows: Int64s, row: int, columns: int) -> int:
    mixed = 0
    for column in range(columns):
        mixed = (mixed ^ rows[row, column]) * 0x2545F4914F6CDD1D
        mixed = (mixed ^ mixed >> 32) * 0x5851F42D4C957F2D
    return mixed


@bare_kernel
def are_equal(rows: Int64s, one: int, other: int, first: int, stop: int) -> bool:
    """In these columns."""
    difference = 0
    for column in range(first, stop):
        difference |= rows[np.uintp(one), column] ^ rows[np.uintp(other), column]
    return difference == 0


@kernel
def _counted(keys: Int64s, firsts: Int32s, bounds: Int64s) -> tuple[Int64s, Int32s]:
    distinct, columns = np.flatnonzero(firsts == np.arange(len(keys))), keys.shape[1]
    buckets = np.empty(len(distinct), np.int32)
    for number in range(len(distinct)):
        high_bits = _hash(keys, int(distinct[number]), columns) >> 44 & (1 << 20) - 1
        buckets[number] = high_bits * (len(bounds) - 1) >> 20
    rows, places = np.zeros((len(distinct), columns + 1), np.int64), np.empty_like(firsts)
    for number, place in enumerate(_places(buckets, bounds)):
        places[distinct[number]] = place
        for column in range(columns):
            rows[place, column] = keys[distinct[number], column]
    for key in range(len(keys)):
        places[key] = places[firsts[key]]
        rows[places[key], columns] += 1
    return rows, places


@kernel
def by_order(rows: Int64s, splitters: Int64s) -> Int32s:
    """A bucket for each row, by the rank of its first column among the splitters."""
    chosen = np.empty(len(rows), np.int32)
    bucket = 0
    for row in range(len(rows)):
        if row == 0 or rows[row, 0] != rows[row - 1, 0]:
            bucket, span = 0, len(splitters)
            while span > 1:  # with no branch to mispredict
                half = span >> 1
                bucket += half * (splitters[np.uintp(bucket + half)] <= rows[row, 0])
                span -= half
        chosen[row] = bucket
    return chosen


@kernel
def first_equals(rows: Int64s, columns: int) -> Int32s:
    """For each row, the first one that equals it in so many columns."""
    mask = (2 << 64 - leading_zeros(len(rows))) - 1
    table, firsts = np.full(mask + 1, -1, np.int32), np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        slot = _hash(rows, row, columns) >> 20 & mask
        while table[slot] >= 0 and not are_equal(rows, table[slot], row, 0, columns):
            slot = slot + 1 & mask
        if table[slot] < 0:
            table[slot] = row
        firsts[row] = table[slot]
    return firsts


@kernel
def sorted_order(rows: Int64s, columns: int) -> Int32s:
    """The order by so many columns: a radix sort from the first bit in which keys differ.

    `np.lexsort` would sort by every column, though the first ones settle most places.
    """
    order, keys = np.arange(len(rows)).astype(np.int32), rows[:, 0].copy()
    spare = np.empty_like(order), np.empty_like(keys)
    ends = np.empty((1 << _MOST_DIGIT_BITS) + 1, np.int64)
    waiting = np.empty((len(rows) // 2 + 1, 3), np.int64)  # start, stop and column
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, len(rows), 0
    _sort(rows, columns, order, keys, spare, ends, waiting)
    return order


@bare_kernel
def _sort(
    rows: Int64s,
    columns: int,
    order: Int32s,
    keys: Int64s,
    spare: tuple[Int32s, Int64s],
    ends: Int64s,
    waiting: Int64s,
) -> None:
    size = int(len(rows) > 1)
    while size:
        size -= 1
        start, stop, column = waiting[size, 0], waiting[size, 1], waiting[size, 2]
        if stop - start <= _FEW:
            _insert(rows, column, columns, order, keys, start, stop)
            continue
        differing = 0
        for at in range(start, stop):
            differing |= keys[np.uintp(at)] ^ keys[start]
        if not differing:
            if column + 1 < columns:
                for at in range(start, stop):
                    keys[np.uintp(at)] = rows[np.uintp(order[np.uintp(at)]), column + 1]
                waiting[size, 2], size = column + 1, size + 1
            continue
        bits = min(64 - leading_zeros(stop - start), _MOST_DIGIT_BITS)
        shift, mask = max(64 - leading_zeros(differing) - bits, 0), (1 << bits) - 1
        flip = 1 << bits - 1 if shift + bits == 64 else 0  # negative keys come first
        for digit in range(mask + 2):
            ends[digit] = 0
        for at in range(start, stop):
            ends[np.uintp((keys[np.uintp(at)] >> shift & mask ^ flip) + 1)] += 1
        ends[0] = start
        for digit in range(mask + 1):
            first, last = ends[digit], ends[digit] + ends[digit + 1]
            ends[digit + 1] = last
            waiting[size, 0], waiting[size, 1], waiting[size, 2] = first, last, column
            size += last - first > 1
        for at in range(start, stop):
            own = np.uintp(keys[np.uintp(at)] >> shift & mask ^ flip)
            to = np.uintp(ends[own])
            spare[0][to], spare[1][to] = order[np.uintp(at)], keys[np.uintp(at)]
            ends[own] += 1
        for at in range(start, stop):
            order[np.uintp(at)], keys[np.uintp(at)] = spare[0][np.uintp(at)], spare[1][np.uintp(at)]


@bare_kernel
def _insert(
    rows: Int64s, column: int, columns: int, order: Int32s, keys: Int64s, start: int, stop: int
) -> None:
    for at in range(start + 1, stop):
        row, key, to = order[at], keys[at], at
        while to > start:
            other, ours, theirs, later = (
                order[np.uintp(to - 1)],
                key,
                keys[np.uintp(to - 1)],
                column + 1,
            )
            while ours == theirs and later < columns:
                ours, theirs = rows[np.uintp(row), later], rows[np.uintp(other), later]
                later += 1
            if theirs <= ours:
                break
            order[np.uintp(to)], keys[np.uintp(to)] = other, keys[np.uintp(to - 1)]
            to -= 1
        order[np.uintp(to)], keys[np.uintp(to)] = row, key
