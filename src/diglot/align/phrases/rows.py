"""A phrase pair as a row of integers that sorts as its line of text does.

Its columns hold the source's words, the target's, the links as bits, both lexical weights, and
last how often the target phrase was found.
"""

import re
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.align.phrases.decimals import decimal
from diglot.align.phrases.spans import Linked
from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.columns import Column, column_of, numbers_of, take
from diglot.core.progress import counted, log
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.lanes import prefetch
from diglot.core.tokens import Vocabulary

SEPARATOR = "||| "
SIGN = -(1 << 63)  # flipped, so that signed order is the order of the bits
LINK_BITS = 63  # in a column

_FETCH_AHEAD = 16
_BARRED = re.compile(r"\|\|\||\s")


class Packing(NamedTuple):
    """How the phrases of one side fill columns. After the last word, `end` fills the rest."""

    bits: int  # for each word
    per_column: int
    end: int
    masks: Int64s  # [length, column]: the bits of the words
    fills: Int64s  # the same: the other bits


class Side:
    """The words of one language, numbered in the order of their bytes.

    Each has a space after it, and the separator is among them, so that rows fall in the order that
    `LC_ALL=C sort` gives to lines.
    """

    def __init__(self, vocabulary: Vocabulary, longest: int) -> None:
        words = _escaped(vocabulary.words)
        encoded = column_of([*(f"{word} " for word in words), SEPARATOR]).dictionary_encode()
        order = numbers_of(pc.array_sort_indices(encoded.dictionary))
        self.spellings: Column = take(encoded.dictionary, order)
        self.ranks: Int32s = np.argsort(order).astype(np.int32)[numbers_of(encoded.indices)]
        bits, end = max((len(order) - 1).bit_length(), 1), int(self.ranks[-1])
        per_column = 64 // bits
        self.columns = -(-longest // per_column)
        self._shifts = [64 - bits * (place % per_column + 1) for place in range(longest)]
        masks, fills = np.zeros((2, longest + 1, self.columns), np.int64)
        for place, shift in enumerate(self._shifts):
            masks[place + 1 :, place // per_column] |= np.int64((1 << bits) - 1) << shift
            fills[: place + 1, place // per_column] |= np.int64(end) << shift
        self.packing = Packing(bits, per_column, end, masks, fills)

    def windows(self, ids: Int32s) -> Int64s:
        """For each token, the longest phrase that starts there, packed."""
        padded: Int64s = np.append(ids.astype(np.int64), np.zeros(len(self._shifts), np.int64))
        windows = np.zeros((len(ids), self.columns), np.int64)
        for place, shift in enumerate(self._shifts):
            windows[:, place // self.packing.per_column] |= padded[place:][: len(ids)] << shift
        return windows

    def phrases(self, ids: Int32s, spans: Int32s, side: int) -> Int64s:
        return _phrases(self.windows(ids), self.packing, spans, side)


def _escaped(words: list[str]) -> list[str]:
    if not (barred := list(filter(_BARRED.search, words))):
        return words
    log.warning(
        f'"|||" or a space is written as &#124; or &#32; in {counted(len(barred), "token")}'
    )
    return [_BARRED.sub(lambda one: f"&#{ord(one[0][0])};" * len(one[0]), word) for word in words]


def row_width(sides: tuple[Side, Side], longest: int) -> int:
    return sides[0].columns + sides[1].columns + -(-longest // (LINK_BITS // longest)) + 2


def fill_rows(
    rows: Int64s,
    places: Int32s,
    linked: Linked,
    spans: Int32s,
    sides: tuple[Side, Side],
    factors: tuple[Float64s, Float64s],
    target_counts: Int64s,
) -> None:
    """The row of each span goes to its place."""
    windows = sides[0].windows(linked.text.source.ids), sides[1].windows(linked.text.target.ids)
    # A token's links, as bits from its first one. Those too far apart are in no phrase.
    firsts, bits = np.zeros((2, len(windows[0])), np.int64)
    firsts[linked.sources[::-1]] = linked.targets[::-1]
    np.add.at(bits, linked.sources, 1 << (linked.targets - firsts[linked.sources]).clip(max=62))
    packings = sides[0].packing, sides[1].packing
    _fill(
        rows, rows.ravel(), places, spans, windows, packings, (firsts, bits), factors, target_counts
    )


@bare_kernel
def _packed(windows: Int64s, packing: Packing, start: int, length: int, column: int) -> int:
    at, size = np.uintp(start), np.uintp(length)
    words = windows[at, column] & packing.masks[size, column]
    return int((words | packing.fills[size, column]) ^ SIGN)


@kernel
def _phrases(windows: Int64s, packing: Packing, spans: Int32s, side: int) -> Int64s:
    phrases = np.empty((len(spans), windows.shape[1]), np.int64)
    for span in range(len(spans)):
        start, length = spans[span, 2 * side], spans[span, 2 * side + 1]
        for column in range(windows.shape[1]):
            phrases[span, column] = _packed(windows, packing, start, length, column)
    return phrases


@bare_kernel
def _fill(
    rows: Int64s,
    flat: Int64s,
    places: Int32s,
    spans: Int32s,
    windows: tuple[Int64s, Int64s],
    packings: tuple[Packing, Packing],
    links: tuple[Int64s, Int64s],
    factors: tuple[Float64s, Float64s],
    target_counts: Int64s,
) -> None:
    (firsts, bits), longest = links, len(packings[0].masks) - 1
    ours, theirs, width = windows[0].shape[1], windows[1].shape[1], rows.shape[1]
    for span in range(len(spans)):
        prefetch(flat, places[min(span + _FETCH_AHEAD, len(spans) - 1)] * width + width - 1)
        row = np.uintp(places[span])
        start, length, other, other_length = (
            spans[span, 0],
            spans[span, 1],
            spans[span, 2],
            spans[span, 3],
        )
        for column in range(ours):
            rows[row, column] = _packed(windows[0], packings[0], start, length, column)
        for column in range(theirs):
            rows[row, ours + column] = _packed(windows[1], packings[1], other, other_length, column)
        token, inverse = start, 1.0
        for column in range(ours + theirs, width - 2):
            held = shift = 0
            while token < start + length and shift + longest <= LINK_BITS:
                at = np.uintp(token)
                held |= bits[at] << (firsts[at] - other + shift & 63)
                inverse *= factors[0][at]
                token, shift = token + 1, shift + longest
            rows[row, column] = held
        direct = 1.0
        for token in range(other, other + other_length):
            direct *= factors[1][np.uintp(token)]
        rows[row, width - 2] = decimal(inverse) << 32 | decimal(direct)
        rows[row, width - 1] = target_counts[span]
