"""Rows as the lines of Moses's phrase table.

source ||| target ||| p(s|t) lex(s|t) p(t|s) lex(t|s) ||| links ||| count(t) count(s) count(s,t)
"""

from typing import IO, NamedTuple

import numpy as np

from diglot.align.phrases.buckets import are_equal, sorted_order
from diglot.align.phrases.decimals import decimal, write_decimal, write_whole
from diglot.align.phrases.rows import LINK_BITS, SEPARATOR, SIGN, Packing, Side
from diglot.core.arrays import Int32s, Int64s, UInt8s
from diglot.core.columns import Column, column_bytes, column_of
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.lanes import COPIED_BYTES, copy_bytes, prefetch, trailing_zeros

_TEXT_BYTES = 1 << 20
_NUMBER_BYTES = 200  # at most, in a line
_LISTED = 1000  # numbers, whose text is ready
_FETCH_AHEAD = 8
_NEWLINE = ord("\n")


class _Strings(NamedTuple):
    text: UInt8s  # with room to read past the end
    offsets: Int64s

    @classmethod
    def of(cls, column: Column) -> "_Strings":
        text, offsets = column_bytes(column)
        return cls(np.append(text, np.zeros(COPIED_BYTES, np.uint8)), offsets)


class Lines(NamedTuple):
    texts: list[tuple[UInt8s, int]]  # buffers, and how full they are
    total: int


class LineWriter:
    def __init__(self, sides: tuple[Side, Side], longest: int) -> None:
        links = [f"{i}-{j} " for i in range(longest) for j in range(longest)]
        wholes = [f"{number} " for number in range(_LISTED)]
        inverses = [f"{1 / max(number, 1):g} " for number in range(_LISTED)]
        others = map(column_of, ([*links, SEPARATOR], wholes, inverses))
        columns = sides[0].spellings, sides[1].spellings, *others
        self._free: list[UInt8s] = []  # fresh memory would cost as much as filling it does
        self._strings = tuple(map(_Strings.of, columns))
        self._packings = sides[0].packing, sides[1].packing
        widest = sum(int(np.diff(one.offsets).max()) for one in self._strings[:2])
        self._room = longest * widest + len("".join(links)) + _NUMBER_BYTES

    def lines(self, rows: Int64s) -> Lines:
        """`rows` are all that there are of their source phrases."""
        ours, theirs = (packing.masks.shape[1] for packing in self._packings)
        entries = _entries(rows, sorted_order(rows, rows.shape[1] - 2), ours, ours + theirs)
        texts, done = [], 0
        while done < len(entries):
            text = self._buffer()
            done, size = _write(
                rows, rows.ravel(), entries, done, self._packings, self._strings, text
            )
            texts.append((text, size))
        return Lines(texts, len(entries))

    def send(self, lines: Lines, stream: IO[bytes]) -> None:
        for text, size in lines.texts:
            stream.write(text[:size].data)
            self._free.append(text)

    def _buffer(self) -> UInt8s:
        try:
            return self._free.pop()
        except IndexError:
            return np.empty(_TEXT_BYTES + self._room, np.uint8)


@kernel
def _entries(rows: Int64s, order: Int32s, source_stop: int, target_stop: int) -> Int32s:
    """For each distinct pair: a row with its commonest links, its count, and its source's count."""
    entries, flat = np.empty((len(order), 3), np.int32), rows.ravel()
    size = first_entry = source_start = pair_start = links_start = most = 0
    for stop in range(1, len(order) + 1):
        prefetch(flat, order[min(stop + _FETCH_AHEAD, len(order) - 1)] * rows.shape[1])
        row, following = order[stop - 1], order[min(stop, len(order) - 1)]
        same_source = stop < len(order) and are_equal(rows, row, following, 0, source_stop)
        same_pair = same_source and are_equal(rows, row, following, source_stop, target_stop)
        if same_pair and are_equal(rows, row, following, target_stop, rows.shape[1] - 2):
            continue
        if stop - links_start > most:
            entries[size, 0], most = row, stop - links_start
        links_start = stop
        if not same_pair:
            entries[size, 1] = stop - pair_start
            size, pair_start, most = size + 1, stop, 0
        if not same_source:
            for entry in range(first_entry, size):
                entries[entry, 2] = stop - source_start
            first_entry, source_start = size, stop
    return entries[:size]


@bare_kernel
def _write(
    rows: Int64s,
    flat: Int64s,
    entries: Int32s,
    done: int,
    packings: tuple[Packing, Packing],
    strings: tuple[_Strings, ...],
    text: UInt8s,
) -> tuple[int, int]:
    """Returns the number of entries that are then done, and the size of their text."""
    ours, theirs, width = packings[0].masks.shape[1], packings[1].masks.shape[1], rows.shape[1]
    longest, end = len(packings[0].masks) - 1, 0
    separator, links_in_column = longest * longest, LINK_BITS // longest * longest
    sources, targets, links, wholes, inverses = strings
    while done < len(entries) and end < _TEXT_BYTES:
        ahead = entries[min(done + _FETCH_AHEAD, len(entries) - 1), 0] * width
        prefetch(flat, ahead)
        prefetch(flat, ahead + width - 1)
        row, count, source_count = entries[done, 0], entries[done, 1], entries[done, 2]
        weights, target_count = rows[row, width - 2], rows[row, width - 1]
        end = _write_phrase(rows, row, 0, packings[0], sources, text, end)
        end = _write_phrase(rows, row, ours, packings[1], targets, text, end)
        end = _write_share(count, target_count, inverses, text, end)
        end = write_decimal(weights >> 32, text, end)
        end = _write_share(count, source_count, inverses, text, end)
        end = write_decimal(weights & 0xFFFFFFFF, text, end)
        end = _write_string(links, separator, text, end)
        for column in range(width - 2 - ours - theirs):
            bits = rows[row, ours + theirs + column]
            while bits:
                link = column * links_in_column + trailing_zeros(bits)
                end, bits = _write_string(links, link, text, end), bits & bits - 1
        end = _write_string(links, separator, text, end)
        end = _write_count(target_count, wholes, text, end)
        end = _write_count(source_count, wholes, text, end)
        end = _write_count(count, wholes, text, end)
        text[end - 1] = _NEWLINE
        done += 1
    return done, end


@bare_kernel
def _write_share(count: int, total: int, inverses: _Strings, text: UInt8s, end: int) -> int:
    if count == 1 and total < _LISTED:
        return _write_string(inverses, total, text, end)
    return write_decimal(decimal(count / total), text, end)


@bare_kernel
def _write_count(count: int, wholes: _Strings, text: UInt8s, end: int) -> int:
    if count < _LISTED:
        return _write_string(wholes, count, text, end)
    return write_whole(count, text, end)


@bare_kernel
def _write_phrase(
    rows: Int64s, row: int, column: int, packing: Packing, words: _Strings, text: UInt8s, end: int
) -> int:
    """With the separator after it."""
    held = shift = 0
    for _ in range(len(packing.masks) - 1):
        if shift < packing.bits:
            held, shift, column = rows[np.uintp(row), np.uintp(column)] ^ SIGN, 64, column + 1
        shift -= packing.bits
        word = held >> shift & (1 << packing.bits) - 1
        if word == packing.end:
            break
        end = _write_string(words, word, text, end)
    return _write_string(words, packing.end, text, end)


@bare_kernel
def _write_string(strings: _Strings, number: int, text: UInt8s, end: int) -> int:
    start, stop = strings.offsets[np.uintp(number)], strings.offsets[np.uintp(number + 1)]
    copy_bytes(strings.text, start, text, end)
    for at in range(start + COPIED_BYTES, stop, COPIED_BYTES):
        copy_bytes(strings.text, at, text, end + at - start)
    return int(end + stop - start)
