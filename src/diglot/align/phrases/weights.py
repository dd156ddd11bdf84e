"""Lexical weights: w(word | word) from the counts of links, with NULL for an unlinked word.

All links of a word lie within any phrase pair that holds it, so each token brings the same factor
to all of them: the mean of w over its links.
"""

from collections.abc import Sequence

import numpy as np

from diglot.align.em.counts import PairCounts
from diglot.align.phrases.spans import Linked
from diglot.core.arrays import Float64s, Int64s


def link_counts(linked: Linked, nulls: Sequence[int]) -> PairCounts:
    """One for each link, and for each unlinked token. `nulls` are the ids of NULL."""
    keys = _events(linked, nulls)[0]
    ones = np.ones(len(keys), np.int64)
    return PairCounts(keys, ones, ones)


class WordWeights:
    def __init__(self, counts: PairCounts, nulls: Sequence[int]) -> None:
        counts, self._nulls = counts.sorted(), nulls
        self.keys = counts.keys
        self._given_other = [
            counts.counts / np.bincount(ids, counts.counts)[ids]
            for ids in (counts.ids(1), counts.ids(0))
        ]

    def factors(self, linked: Linked) -> tuple[Float64s, Float64s]:
        """For each token of each side."""
        keys, *places = _events(linked, self._nulls)
        order = np.argsort(keys)  # searching in order is several times as fast
        found = np.empty_like(order)
        found[order] = np.searchsorted(self.keys, keys[order])
        source, target = (
            np.bincount(own, weights[found])[: len(side.ids)] / np.bincount(own)[: len(side.ids)]
            for side, own, weights in zip(linked.text, places, self._given_other, strict=True)
        )
        return source, target


def _events(linked: Linked, nulls: Sequence[int]) -> tuple[Int64s, Int64s, Int64s]:
    """The key of each, and its place on each side. NULL's is the one after the last token."""
    (source, target), sources, targets = linked
    lone_sources = np.flatnonzero(np.bincount(sources, minlength=len(source.ids)) == 0)
    lone_targets = np.flatnonzero(np.bincount(targets, minlength=len(target.ids)) == 0)
    sources = np.concatenate([sources, lone_sources, np.full_like(lone_targets, len(source.ids))])
    targets = np.concatenate([targets, np.full_like(lone_sources, len(target.ids)), lone_targets])
    ours, theirs = np.append(source.ids, nulls[0]), np.append(target.ids, nulls[1])
    return ours[sources].astype(np.int64) << 32 | theirs[targets], sources, targets
