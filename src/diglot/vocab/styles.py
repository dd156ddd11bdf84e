"""Putting markers between the tokens of each chunk, in either style.

One rule spares most markers: two tokens that meet letter to letter have a space between them, and
all others have nothing. `<sc_sep>` and `<cc_sep>` cancel that space, as do boundaries around both.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s, UInt8s
from diglot.core.runtime.kernels import bare_kernel
from diglot.vocab.markers import (
    ALL_CAPS,
    CAP,
    CC,
    CC_END,
    CC_SEP,
    CONTINUED,
    FIRST_BYTE,
    NL,
    NON_ENGLISH,
    SC_SEP,
    UNSEEN,
    US,
    US_SEP,
)
from diglot.vocab.splitting.alphabet import CASELESS, Alphabet
from diglot.vocab.splitting.conventions import (
    BREAK,
    HUMP,
    JOINT,
    KEPT,
    NUMBER_LETTER,
    NUMBER_LETTER_IDS,
    SILENT,
    Parts,
)
from diglot.vocab.strings import frozen


class ChunkTokens(NamedTuple):
    """Chunk n has the rows `offsets[n]:offsets[n + 1]`. Spans count from the chunk's start."""

    rows: Int32s  # (tokens, 3): id, start, end
    offsets: Int64s

    @property
    def ids(self) -> Int32s:
        return np.ascontiguousarray(self.rows[:, 0])


def add_markers(parts: Parts, spelling: Int32s, alphabet: Alphabet, style: str) -> ChunkTokens:
    """`spelling` gives, for each character of `parts`, a token id, CONTINUED or UNSEEN."""
    # A token comes with two markers at most, a character with four bytes, a chunk with boundaries.
    most = 3 * np.count_nonzero(spelling != CONTINUED) + 3 * np.count_nonzero(spelling == UNSEEN)
    rows = np.empty((most + 2 * parts.chunks.size, 3), np.int32)
    offsets = np.zeros(parts.chunks.size + 1, np.int64)
    _write_chunks(parts, frozen(spelling), alphabet.kinds, style == "boundaries", rows, offsets)
    return ChunkTokens(rows[: offsets[-1]], offsets)


@bare_kernel
def _write_chunks(
    parts: Parts, spelling: Int32s, kinds: UInt8s, boundaries: bool, rows: Int32s, offsets: Int64s
) -> None:
    points, chunk_offsets = parts.chunks
    count = 0
    for chunk in range(len(offsets) - 1):
        origin, stop = chunk_offsets[chunk], chunk_offsets[chunk + 1]
        first = start = origin + (parts.roles[origin] == SILENT)
        in_word = parts.roles[first] >= KEPT or parts.roles[first] == JOINT
        wrapped = after_letter = False
        while start < stop:
            end = start + 1
            while end < stop and spelling[end] == CONTINUED:
                end += 1
            role, at = parts.roles[start], start - origin
            token = _token_of(role, points[start], spelling[start], boundaries)
            is_lossy = 0 <= token <= NON_ENGLISH
            if boundaries and in_word and start == first and end < stop:
                count, wrapped = _put(rows, count, CC, at, at), True
            if role == HUMP:
                count = _put(rows, count, CC if boundaries else CC_SEP, at, at)
            elif after_letter and not boundaries and (is_lossy or kinds[points[start]] >= CASELESS):
                count = _put(rows, count, SC_SEP, at, at)
            if parts.cases[start] == ALL_CAPS or (parts.cases[start] == CAP and role != HUMP):
                count = _put(rows, count, int(parts.cases[start]), at, at)
            if token == UNSEEN:
                count = _put_bytes(rows, count, points[start], at)
            else:
                count = _put(rows, count, token, at, end - origin)
            after_letter = in_word and (is_lossy or kinds[points[end - 1]] >= CASELESS)
            start = end
        if wrapped:
            count = _put(rows, count, CC_END, stop - origin, stop - origin)
        offsets[chunk + 1] = count


@bare_kernel
def _token_of(role: int, point: int, spelt: int, boundaries: bool) -> int:
    if role == BREAK:
        return NL
    if role == JOINT:
        return US if boundaries else US_SEP
    return int(NUMBER_LETTER_IDS[point]) if role == NUMBER_LETTER else spelt


@bare_kernel
def _put(rows: Int32s, count: int, token: int, start: int, end: int) -> int:
    rows[count, 0], rows[count, 1], rows[count, 2] = token, start, end
    return count + 1


@bare_kernel
def _put_bytes(rows: Int32s, count: int, point: int, at: int) -> int:
    """Write a character's UTF-8. Each byte has the character's span."""
    more = int(point >= 0x80) + int(point >= 0x800) + int(point >= 0x10000)
    lead = (0xFF80 >> more) & 0xFF if more else 0
    count = _put(rows, count, FIRST_BYTE + (lead | point >> 6 * more), at, at + 1)
    for left in range(more - 1, -1, -1):
        count = _put(rows, count, FIRST_BYTE + (0x80 | point >> 6 * left & 0x3F), at, at + 1)
    return count
