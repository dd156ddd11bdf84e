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


class PairView(NamedTuple):
    """What the model and the encoder make of one pair. Grids are [source word, target word]."""

    forward: Float32s
    reverse: Float32s
    cosines: Float32s
    source_commonness: Float32s
    target_commonness: Float32s

    def turned(self) -> "PairView":
        forward, reverse, cosines, source, target = self
        return PairView(reverse.T, forward.T, cosines.T, target, source)


def reselected(links: Links, views: Iterable[tuple[int, PairView]]) -> Links:
    """`links`, with those of the pairs that have a view chosen anew."""
    keys = np.split(links.keys, links.offsets[1:-1])
    for pair, view in views:
        sources, targets = np.nonzero(selected(view))
        keys[pair] = sources << 16 | targets
    return Links(np.concatenate(keys), offsets_of(np.array([len(own) for own in keys])))


def selected(view: PairView) -> Bools:
    scores = np.zeros_like(view.cosines)
    for weight, feature in zip(WEIGHTS.values(), features(view), strict=True):
        scores += weight * feature
    return scores > 0


def features(view: PairView) -> Iterator[Array]:
    """Grids, one at a time. Each treats the two sides alike."""
    links = np.pad((view.forward + view.reverse) / 2, 1)
    yield np.ones_like(view.cosines)
    yield view.cosines
    yield view.forward * view.reverse
    yield links[2:, 2:] + links[:-2, :-2]
    yield links[2:, :-2] + links[:-2, 2:]
    sides = _of_target_words(view, links), _of_target_words(view.turned(), links.T)
    for target, source in zip(*sides, strict=True):
        yield target + source.T


def _of_target_words(view: PairView, padded_links: Array) -> Iterator[Array]:
    posteriors, _, cosines, _, commonness = view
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
