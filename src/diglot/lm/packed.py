"""Arrays whose numbers take only the bits that they need, and are read where they lie.

Each kind has a *plain* form, which wraps an ordinary array of 32-bit numbers without a copy. A
model has that while it is built, and for good if it was saved in format 1 or 2.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Float32s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel

BLOCK = 64
PLAIN_WIDTH = 32
LISTED = 1 << 31  # the sign bit of a float32, which no alpha or backoff needs


def _frozen(array: Array) -> Array:
    """Read-only, as a loaded model's arrays are, so that kernels are compiled once."""
    view = array.view()
    view.flags.writeable = False
    return view


class Words(NamedTuple):
    """Numbers of one width, end to end, so that a search needs no other array."""

    bits: Array  # uint32, from the lowest bit up; one more than is needed, unless plain
    width: int

    @classmethod
    def plain(cls, words: Int32s) -> "Words":
        return cls(_frozen(words.view(np.uint32)), PLAIN_WIDTH)


class Numbers(NamedTuple):
    """Blocks of 64 numbers, each kept as its excess over the block's least, in the block's width.

    `blocks` has two uint32 for each block: the sum of the widths before it, and its least number.
    The sum of all widths comes last.
    """

    bits: Array
    blocks: Array  # empty if plain

    @classmethod
    def plain(cls, numbers: Array) -> "Numbers":
        return cls(_frozen(numbers.view(np.uint32)), _frozen(np.empty(0, np.uint32)))


class Floats(NamedTuple):
    """A code is LISTED plus a place in `values`, or else the bits of the float itself."""

    codes: Numbers
    values: Float32s

    @classmethod
    def plain(cls, floats: Float32s) -> "Floats":
        return cls(Numbers.plain(floats), _frozen(np.empty(0, np.float32)))


@bare_kernel
def _bits_at(bits: Array, first_bit: int, width: int) -> int:
    cell = first_bit >> 5
    both = np.int64(bits[np.uint64(cell)]) | np.int64(bits[np.uint64(cell + 1)]) << 32  # one load
    return int(both >> (first_bit & 31) & ((1 << width) - 1))


@bare_kernel
def word_at(words: Words, place: int) -> int:
    if words.width == PLAIN_WIDTH:
        return int(np.int64(words.bits[np.uint64(place)]))
    return _bits_at(words.bits, place * words.width, words.width)


@bare_kernel
def number_at(numbers: Numbers, place: int) -> int:
    bits, blocks = numbers
    if not len(blocks):
        return int(np.int64(bits[np.uint64(place)]))
    head = 2 * (place // BLOCK)
    before, least = np.int64(blocks[np.uint64(head)]), np.int64(blocks[np.uint64(head + 1)])
    width = int(np.int64(blocks[np.uint64(head + 2)]) - before)
    return int(least + _bits_at(bits, int(before * BLOCK + place % BLOCK * width), width))


@bare_kernel
def float_at(floats: Floats, place: int) -> np.float32:
    code = number_at(floats.codes, place)
    if np.uint64(code - LISTED) < np.uint64(len(floats.values)):
        return np.float32(floats.values[np.uint64(code - LISTED)])
    return np.uint32(code).view(np.float32)


@kernel
def words_at(words: Words, places: Int64s) -> Int32s:
    found = np.empty(len(places), np.int32)
    for n in range(len(places)):
        found[n] = word_at(words, places[n])
    return found


@kernel
def numbers_in(numbers: Numbers, start: int, stop: int) -> Int64s:
    found = np.empty(stop - start, np.int64)
    for n in range(len(found)):
        found[n] = number_at(numbers, start + n)
    return found


@kernel
def floats_at(floats: Floats, places: Int64s, default: float) -> Float32s:
    """A negative place gets the default. Loops with no branch to mispredict let misses overlap."""
    found, wanted = np.empty(len(places), np.float32), np.empty(len(places), np.uint32)
    count = 0
    for n in range(len(places)):
        found[n], wanted[np.uint64(count)] = default, n
        count += places[n] >= 0
    for n in range(count):
        found[wanted[n]] = float_at(floats, places[wanted[n]])
    return found
