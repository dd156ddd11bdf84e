"""Words of a text are found from its bytes, so that none becomes a string."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Int32s, Int64s, UInt8s
from diglot.core.columns import Column, column_bytes
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.tokens import OTHER_SPACES, Sentences
from diglot.lm.index import ABSENT, int64

CACHED_WORDS = 256  # whose text and spans stay in the nearest cache

_NEWLINE, _SPACE = b"\n "
_ASCII_SPACES = sum(1 << code for code in range(_SPACE + 1) if chr(code).isspace())  # as bits
_SCATTER = 0x2545F4914F6CDD1D


def padded(data: bytes) -> UInt8s:
    """Text for these kernels, which read eight bytes at a time."""
    return np.frombuffer(data + b" " * 8, np.uint8)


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

    def read(self, block: str) -> Sentences:
        """The ids, or ABSENT, of a block of lines that is split where `str.split` would."""
        for space in OTHER_SPACES:
            block = block.replace(space, " ")
        return Sentences(*_read_lines(self, padded(block.encode())))


@bare_kernel
def _fill_slots(table: WordTable) -> None:
    for word in range(len(table.offsets) - 1):
        start, stop = table.offsets[word], table.offsets[word + 1]
        code = _code_of(table.text, start, stop)
        slot = _slot_of(table, code, table.text, start, stop)
        table.slots[slot, 0], table.slots[slot, 1] = code, word


@kernel
def _read_lines(table: WordTable, text: UInt8s) -> tuple[Int32s, Int64s]:
    # No branch hangs on a word's length, which the processor could not predict.
    spans, offsets = np.empty((len(text) // 2 + 1, 2), np.int32), np.empty(len(text), np.int64)
    edges = spans.reshape(-1)
    offsets[0] = lines = seen = 0
    was_space = 1
    for place in range(len(text)):
        byte = int64(text[np.uint64(place)])
        is_space = _ASCII_SPACES >> min(byte, 63) & 1
        edges[np.uint64(seen)] = place
        seen += is_space ^ was_space
        was_space = is_space
        if byte == _NEWLINE:
            lines += 1
            offsets[lines] = seen >> 1
    ids = np.empty(seen >> 1, np.int32)
    codes, left = np.empty(CACHED_WORDS, np.int64), np.empty(CACHED_WORDS, np.uint32)
    for first in range(0, len(ids), CACHED_WORDS):
        stop = min(first + CACHED_WORDS, len(ids))
        look_up(table, text, spans[first:stop], ids[first:stop], codes, left)
    return ids, offsets[: lines + 1]


@bare_kernel
def look_up(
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
