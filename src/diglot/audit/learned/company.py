"""The company that words keep on one side of a memory. Opposites keep much the same."""

import numpy as np

from diglot.align.words import WHOLE
from diglot.audit.learned.sides import Side
from diglot.core.arrays import Array, Float32s, Float64s, Int64s
from diglot.core.hashes import MIX, occurrences
from diglot.core.runtime.kernels import kernel

_DIMENSION_BITS = 7
_MOST_FRAMES = 24  # of a word, that are looked for among another's


class Company:
    """Words are ids of the model. A segment's edge is a neighbour, with an unknown word's id."""

    def __init__(self, side: Side) -> None:
        self._unknown = len(side.known_words.level(WHOLE).vocabulary)
        words, tokens = side.word_ids.astype(np.int64), np.arange(len(side.ids))
        beside = {step: self._beside(side, tokens, step) for step in (-2, -1, 1, 2)}
        self._bigrams = _distinct(np.append(beside[-1] << 32 | words, words << 32 | beside[1]))
        self._embed(side.background.hashes[side.number])
        # A frame is the two tokens before a word and the two after it.
        frames = np.zeros(len(words), np.uint64)
        for neighbours in beside.values():
            frames = (frames + neighbours.astype(np.uint64) + 1) * MIX
        is_framed = side.is_word & (side.lengths[side.owners] > 1)
        framed = _distinct((words << 32 | (frames >> 32).astype(np.int64))[is_framed])
        self._frames = framed & 0xFFFFFFFF
        self._first_frames = np.searchsorted(framed, np.arange(self._unknown + 2) << 32)
        self._near = np.sort(_unordered(words, beside[2])[side.is_word])

    def _embed(self, hashes: Array) -> None:
        """Each word as a random projection of its neighbours, of which the rare ones count most."""
        left, right = self._bigrams >> 32, self._bigrams & 0xFFFFFFFF
        self._variety = [np.bincount(ids, minlength=self._unknown + 1) for ids in (left, right)]
        is_known = self._variety[0] + self._variety[1] > 2
        self._rows: Int64s = np.where(is_known, np.cumsum(is_known), 0)
        vectors = np.zeros((self._rows.max() + 1, 1 << _DIMENSION_BITS), np.float32)
        for way, (own, other) in enumerate(((right, left), (left, right))):
            mixed = (hashes[other] + np.uint64(way + 1)) * MIX
            weights = np.log1p(len(self._rows) / self._variety[way][other]).astype(np.float32)
            cells = self._rows[own], mixed >> 64 - _DIMENSION_BITS
            np.add.at(vectors, cells, np.where(mixed >> 40 & 1, weights, -weights))
        vectors[0] = 0
        self._vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def _beside(self, side: Side, tokens: Int64s, step: int) -> Int64s:
        places = side.places[tokens] + step
        is_inside = (places >= 0) & (places < side.lengths[side.owners[tokens]])
        words = side.word_ids.take(tokens + step, mode="clip")
        return np.where(is_inside, words, self._unknown).astype(np.int64)

    def likeness(self, words: Int64s, others: Int64s) -> Float64s:
        return _products(self._vectors, self._rows[words], self._rows[others])

    def shared_frames(self, words: Int64s, others: Int64s) -> Float64s:
        found = np.zeros(len(words))
        _shared(self._frames, self._first_frames, words, others, found)
        return found

    def meetings(self, words: Int64s, others: Int64s) -> Int64s:
        """How often one token parts them, as in "left or right"."""
        return occurrences(_unordered(words, others), self._near)

    def fit(self, side: Side, tokens: Int64s, words: Int64s) -> Float64s:
        """How telling it is that the memory has each word beside the neighbours of its token."""
        found = np.zeros(len(tokens))
        for way, step in enumerate((-1, 1)):
            beside = self._beside(side, tokens, step)
            keys = words << 32 | beside if way else beside << 32 | words
            is_there = occurrences(keys, self._bigrams)
            found += is_there * np.log1p(len(self._rows) / (self._variety[way][beside] + 1))
        return found


def _distinct(values: Int64s) -> Int64s:
    ordered = np.sort(values)
    return np.asarray(ordered[np.diff(ordered, prepend=-1) != 0])


def _unordered(words: Int64s, others: Int64s) -> Int64s:
    return np.asarray(np.minimum(words, others) << 32 | np.maximum(words, others))


@kernel
def _products(vectors: Float32s, rows: Int64s, others: Int64s) -> Float64s:
    products = np.zeros(len(rows))
    for n in range(len(rows)):
        for dimension in range(vectors.shape[1]):
            products[n] += vectors[rows[n], dimension] * vectors[others[n], dimension]
    return products


@kernel
def _shared(values: Int64s, starts: Int64s, rows: Int64s, others: Int64s, found: Float64s) -> None:
    """How many values two sorted rows share. They are hashes, so the first are a fair sample."""
    for n in range(len(rows)):
        few, many = rows[n], others[n]
        if starts[few + 1] - starts[few] >= starts[many + 1] - starts[many]:
            few, many = many, few
        size, low, end = starts[few + 1] - starts[few], starts[many], starts[many + 1]
        for at in range(starts[few], starts[few] + min(size, _MOST_FRAMES)):
            high = end
            while low < high:
                middle = low + high >> 1
                low, high = (middle + 1, high) if values[middle] < values[at] else (low, middle)
            found[n] += low < end and values[low] == values[at]
        found[n] *= max(size / _MOST_FRAMES, 1.0)
