"""Which links to keep in a pair that an encoder has read.

A threshold on the posterior misses the words that only go along with a linked neighbour, and keeps
common words that merely stand in the right place. So a linear score weighs what is around a cell.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import Links
from diglot.core.arrays import Array, Bools, Float32s, offsets_of

# In the order of `features`. benchmarks/align/tune.py fits them to the development sets.
WEIGHTS = {
    "constant": -6.25,
    "cosine": 5.57,
    "both posteriors": 0.77,
    "links on the diagonal": 0.33,
    "links on the other diagonal": 1.0,
    "posterior": 0.35,
    "cosine, less the word's best": 3.04,
    "common word": -1.0,
    "posterior of a common word": 0.6,
    "word with no other link": 1.72,
    "next word linked here": 0.14,
    "next word linked here, and no other link": 1.4,
    "next word linked here, by its lead in cosine": 4.09,
    "previous word linked here": 1.42,
    "previous word linked here, and no other link": 0.1,
    "previous word linked here, by its lead in cosine": -2.69,
}


class Reading(NamedTuple):
    """What the model and the encoder make of one pair. Grids are [source word, target word]."""

    forward: Float32s
    reverse: Float32s
    cosines: Float32s
    source_commonness: Float32s
    target_commonness: Float32s

    def turned(self) -> "Reading":
        forward, reverse, cosines, source, target = self
        return Reading(reverse.T, forward.T, cosines.T, target, source)


def reselected(links: Links, readings: Iterable[tuple[int, Reading]]) -> Links:
    """`links`, with those of the pairs that have a reading chosen anew."""
    keys = np.split(links.keys, links.offsets[1:-1])
    for pair, reading in readings:
        sources, targets = np.nonzero(selected(reading))
        keys[pair] = sources << 16 | targets
    return Links(np.concatenate(keys), offsets_of(np.array([len(own) for own in keys])))


def selected(reading: Reading) -> Bools:
    scores = np.zeros_like(reading.cosines)
    for weight, feature in zip(WEIGHTS.values(), features(reading), strict=True):
        scores += weight * feature
    return scores > 0


def features(reading: Reading) -> Iterator[Array]:
    """Grids, one at a time. Each treats the two sides alike."""
    links = np.pad((reading.forward + reading.reverse) / 2, 1)
    yield np.ones_like(reading.cosines)
    yield reading.cosines
    yield reading.forward * reading.reverse
    yield links[2:, 2:] + links[:-2, :-2]
    yield links[2:, :-2] + links[:-2, 2:]
    sides = _of_target_words(reading, links), _of_target_words(reading.turned(), links.T)
    for target, source in zip(*sides, strict=True):
        yield target + source.T


def _of_target_words(reading: Reading, padded_links: Array) -> Iterator[Array]:
    posteriors, _, cosines, _, commonness = reading
    links = padded_links[1:-1, 1:-1]
    is_free = np.clip(1 - (links.sum(axis=0) - links), 0, 1)
    yield posteriors
    yield cosines - cosines.max(axis=0)
    yield np.broadcast_to(commonness, links.shape)
    yield posteriors * commonness
    yield is_free
    for neighbour, step in ((padded_links[1:-1, 2:], -1), (padded_links[1:-1, :-2], 1)):
        yield neighbour
        yield neighbour * is_free
        yield neighbour * (np.roll(cosines, step, axis=1) - cosines)
