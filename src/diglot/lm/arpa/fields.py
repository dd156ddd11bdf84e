"""The fields of many lines as spans of their bytes, so that no word becomes a string."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s, UInt8s, offsets_of
from diglot.core.columns import Column, column_from_bytes
from diglot.core.runtime.kernels import kernel
from diglot.lm.word_table import CACHED_WORDS, WordTable, look_up

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "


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


@kernel
def look_up_words(table: WordTable, text: UInt8s, spans: Int32s, ids: Int32s) -> None:
    """Set `ids`, as [position, line], to the ids of the fields from the second on, or ABSENT."""
    codes, left = np.empty(CACHED_WORDS, np.int64), np.empty(CACHED_WORDS, np.uint32)
    for first in range(0, len(spans), CACHED_WORDS):
        stop = first + CACHED_WORDS
        for position in range(len(ids)):
            own = spans[first:stop, position + 1]
            look_up(table, text, own, ids[position, first:stop], codes, left)
