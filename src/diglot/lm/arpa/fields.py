"""The fields of many lines as spans of their bytes, so that no word becomes a string."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Int32s, Int64s, UInt8s, offsets_of
from diglot.core.columns import Column, column_bytes, column_from_bytes
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import ABSENT, int64

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_CACHED_LINES = 256  # whose text and spans stay in the nearest cache
_SCATTER = 0x2545F4914F6CDD1D


def padded(data: bytes) -> UInt8s:
    """Text for these kernels, which read eight bytes at a time."""
    return np.frombuffer(data + b" " * 8, np.uint8)


class Fields(NamedTuple):
    """Of the lines that are not blank."""

    lines: Int32s  # from 0
    counts: Int32s
    spans: Int32s  # [line, field, start | stop]; nonsense past a line's count


@kernel
def split_fields(text: UInt8s, lines: int, most: int) -> Fields:
    """Split at ASCII white space. Fields past the first `most` of a line are only counted."""
    # No branch hangs on a word's length, which the processor could not predict.
    edges = np.empty((lines + 1, most + 1, 2), np.int32)
    numbers, counts = np.empty(lines, np.int32), np.empty(lines, np.int32)
    flat, width = edges.reshape(-1), 2 * most + 2
    row = line = seen = 0
    was_space = True
    for place in range(len(text)):
        byte = text[np.uint64(place)]
        is_space = (byte == _SPACE) | ((byte >= _TAB) & (byte <= _RETURN))
        flat[np.uint64(row * width + min(seen, width - 1))] = place
        seen += is_space != was_space
        was_space = is_space
        if byte == _NEWLINE:
            numbers[row], counts[row] = line, seen >> 1
            row, line, seen = row + (seen > 0), line + 1, 0
    return Fields(numbers[:row], counts[:row], edges[:row])


def field_column(text: UInt8s, spans: Int32s) -> Column:
    """`spans` has a (start, stop) row for each string."""
    offsets = offsets_of(spans[:, 1] - spans[:, 0])
    return column_from_bytes(_gather(text, spans[:, 0].copy(), offsets), offsets)


@kernel
def _gather(text: UInt8s, starts: Int32s, offsets: Int64s) -> UInt8s:
    gathered = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        shift = starts[row] - offsets[row]
        for place in range(offsets[row], offsets[row + 1]):
            gathered[np.uint64(place)] = text[np.uint64(place + shift)]
    return gathered


class WordTable(NamedTuple):
    """A hash table of distinct words. Arrow's would be made anew for each block of a file.

    A short word's *code* is the word itself, so most are found without a loop over their bytes.
    """

    text: UInt8s
    offsets: Int64s
    slots: Int64s  # rows of (code, id), or of ABSENT

    @classmethod
    def of(cls, words: Column) -> "WordTable":
        text, offsets = column_bytes(words)
        slots = np.full((2 << len(words).bit_length(), 2), ABSENT, np.int64)
        _fill_slots(table := cls(padded(text.tobytes()), offsets, slots))
        return table


@bare_kernel
def _fill_slots(table: WordTable) -> None:
    for word in range(len(table.offsets) - 1):
        start, stop = table.offsets[word], table.offsets[word + 1]
        code = _code_of(table.text, start, stop)
        slot = _slot_of(table, code, table.text, start, stop)
        table.slots[slot, 0], table.slots[slot, 1] = code, word


@kernel
def look_up_words(table: WordTable, text: UInt8s, spans: Int32s, ids: Int32s) -> None:
    """Set `ids`, as [position, line], to the ids of the fields from the second on, or ABSENT."""
    codes, left = np.empty(_CACHED_LINES, np.int64), np.empty(_CACHED_LINES, np.uint32)
    for first in range(0, len(spans), _CACHED_LINES):
        stop = first + _CACHED_LINES
        for position in range(len(ids)):
            own = spans[first:stop, position + 1]
            _look_up(table, text, own, ids[position, first:stop], codes, left)


@bare_kernel
def _look_up(
    table: WordTable, text: UInt8s, spans: Int32s, ids: Int32s, codes: Int64s, left: Array
) -> None:
    """Short loops with no branch let cache misses overlap, and leave few words for the last."""
    for row in range(len(spans)):
        codes[row] = _code_of(text, int64(spans[row, 0]), int64(spans[row, 1]))
    for row in range(len(spans)):
        first = np.uint64(_first_slot(table, codes[row]))
        ids[row] = table.slots[first, 1] | -int64(table.slots[first, 0] != codes[row])
    count = 0
    for row in range(len(spans)):
        left[np.uint64(count)] = row
        count += (ids[row] | codes[row]) < 0
    for row in left[:count]:
        slot = _slot_of(table, codes[row], text, int64(spans[row, 0]), int64(spans[row, 1]))
        ids[row] = table.slots[slot, 1]


@bare_kernel
def _eight_bytes(text: UInt8s, start: int) -> int:
    packed = 0
    for depth in range(8):  # compiled to one load
        packed |= int64(text[np.uint64(start + depth)]) << 8 * depth
    return packed


@bare_kernel
def _code_of(text: UInt8s, start: int, stop: int) -> int:
    """Under eight bytes, those below a set bit. For a longer word, a negative hash."""
    end = 1 << 8 * min(stop - start, 7)
    head = _eight_bytes(text, start)
    code = head * _SCATTER + _eight_bytes(text, max(stop - 8, start))
    for place in range(start + 8, stop - 8, 8):
        code = (code ^ code >> 32) * _SCATTER + _eight_bytes(text, place)
    is_long = -int64(stop - start >= 8)
    return (code | -1 << 63) & is_long | (head & (end - 1) | end) & ~is_long


@bare_kernel
def _first_slot(table: WordTable, code: int) -> int:
    return (code ^ code >> 32) * _SCATTER >> 32 & (len(table.slots) - 1)


@bare_kernel
def _slot_of(table: WordTable, code: int, text: UInt8s, start: int, stop: int) -> int:
    """The word's slot, or else the free one that it would get."""
    slot = _first_slot(table, code)
    while True:
        held, word = table.slots[np.uint64(slot), 0], table.slots[np.uint64(slot), 1]
        if word == ABSENT or (
            held == code and (code > 0 or _is_word(table, word, text, start, stop))
        ):
            return slot
        slot = (slot + 1) & (len(table.slots) - 1)


@bare_kernel
def _is_word(table: WordTable, word: int, text: UInt8s, start: int, stop: int) -> bool:
    """For eight bytes or more."""
    shift = table.offsets[word] - start
    if table.offsets[word + 1] != stop + shift:
        return False
    different = 0
    for place in range(start, stop, 8):
        at = min(place, stop - 8)
        different |= _eight_bytes(text, at) ^ _eight_bytes(table.text, at + shift)
    return different == 0
