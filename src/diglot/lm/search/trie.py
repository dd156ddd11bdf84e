"""The completion trie (Hsu and Ottaviano 2013), with no pointers.

Word ids follow spelling order, so a context's followers under a prefix are a range of entries. To
read a range best first, take its maximum, split the range there, and keep the parts on a heap.
Maxima come from `peaks`: the best of every 16 entries, then of every 16 of those, and so on.

A *peak* packs an entry's alpha above its number, inverted so that ties go to the first word.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.stash import Stashed
from diglot.lm.index import Index
from diglot.lm.packed import Floats, float_at
from diglot.lm.search.heap import pop, push

_FAN_BITS = 4
_FAN = 1 << _FAN_BITS
_ENTRIES_AT_ONCE = _FAN << 16
_LOW_HALF = (1 << 32) - 1

CURSOR = np.dtype([("base", np.int64), ("size", np.int64), ("head", np.float64)])


class Cursors(NamedTuple):
    """Best-first readers of several lists. `states[n].head` is list n's best unread alpha.

    A list that has run out has `size` 0 and `head` 0.
    """

    states: Array  # of CURSOR
    heaps: Int64s  # rows of (peak, its distances to both ends of its range)


def build_peaks(alphas: Stashed) -> Int64s:
    starts = range(0, len(alphas), _ENTRIES_AT_ONCE)
    levels = [np.concatenate([_block_peaks(alphas[n : n + _ENTRIES_AT_ONCE], n) for n in starts])]
    while blocks := len(levels[-1]) >> _FAN_BITS:
        levels.append(levels[-1][: blocks * _FAN].reshape(blocks, _FAN).max(axis=1))
    return np.concatenate(levels)


def _block_peaks(alphas: Array, first_entry: int) -> Int64s:
    starts = np.arange(len(alphas) >> _FAN_BITS) * _FAN
    bits = alphas.view(np.int32)[: len(starts) * _FAN]
    best = starts + bits.reshape(-1, _FAN).argmax(axis=1)
    return np.asarray(bits[best].astype(np.int64) << 32 | (_LOW_HALF - first_entry - best))


@bare_kernel
def _scan_entries(alphas: Floats, start: int, stop: int) -> int:
    peak = -1
    for entry in range(start, stop):
        bits = np.int64(np.float32(float_at(alphas, entry)).view(np.int32))
        peak = max(peak, int(bits << 32 | (_LOW_HALF - entry)))
    return peak


@bare_kernel
def _scan_peaks(peaks: Int64s, start: int, stop: int) -> int:
    peak = -1
    for block in range(start, stop):
        peak = max(peak, peaks[np.uint64(block)])
    return peak


@bare_kernel
def _whole_blocks(start: int, stop: int) -> tuple[int, int]:
    inner_start = min((start + _FAN - 1) & -_FAN, stop)
    return inner_start, max(stop & -_FAN, inner_start)


@kernel
def _range_peak(alphas: Floats, peaks: Int64s, entries: int, start: int, stop: int) -> int:
    left, right = _whole_blocks(start, stop)
    peak = max(_scan_entries(alphas, start, left), _scan_entries(alphas, right, stop))
    level, level_size = 0, entries >> _FAN_BITS
    while left < right:
        start, stop = left >> _FAN_BITS, right >> _FAN_BITS
        left, right = _whole_blocks(start, stop)
        peak = max(peak, _scan_peaks(peaks, level + start, level + left))
        peak = max(peak, _scan_peaks(peaks, level + right, level + stop))
        level, level_size = level + level_size, level_size >> _FAN_BITS
    return peak


@bare_kernel
def _entry_of(peak: int) -> int:
    return _LOW_HALF - (peak & _LOW_HALF)


@bare_kernel
def _add_range(index: Index, cursors: Cursors, number: int, start: int, stop: int) -> None:
    state, heaps = cursors.states[number], cursors.heaps
    if start < stop:
        last = index.tables[-1]
        peak = _range_peak(index.alphas, index.peaks, last.first_entry + last.size, start, stop)
        entry = _entry_of(peak)
        push(heaps, state.base, state.size, peak, (entry - start) << 32 | (stop - entry))
        state.size += 1
    state.head = np.int32(heaps[state.base, 0] >> 32).view(np.float32) if state.size else 0.0


@kernel
def open_cursors(index: Index, terms: Array) -> Cursors:
    """Start to read the lists `terms[n].start` to `terms[n].stop`."""
    states = np.empty(len(terms), CURSOR)
    rows = 0
    for number, term in enumerate(terms):
        states[number].base, states[number].size = rows, 0
        rows += (term.stop - term.start + 1) >> 1  # unread ranges have read entries between them
    cursors = Cursors(states, np.empty((rows, 2), np.int64))
    for number, term in enumerate(terms):
        _add_range(index, cursors, number, term.start, term.stop)
    return cursors


@bare_kernel
def read_next(index: Index, cursors: Cursors, number: int) -> int:
    """The best unread entry of a list that has not run out. Takes logarithmic time."""
    state, heaps = cursors.states[number], cursors.heaps
    entry, reach = _entry_of(heaps[state.base, 0]), heaps[state.base, 1]
    pop(heaps, state.base, state.size)
    state.size -= 1
    _add_range(index, cursors, number, entry - (reach >> 32), entry)
    _add_range(index, cursors, number, entry + 1, entry + (reach & _LOW_HALF))
    return entry
