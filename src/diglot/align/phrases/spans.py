"""The pairs of phrases that agree with the links (Koehn, Och and Marcu 2003).

No link leaves such a pair, and at least one lies inside. It may have unlinked words at its edges.
"""

from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Shard
from diglot.align.links.arrays import MAX_POSITION, Links
from diglot.core.arrays import Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel

_NONE = np.iinfo(np.int32).max


class Linked(NamedTuple):
    """Consecutive pairs, and their links as positions in the `ids` of each side."""

    text: Shard
    sources: Int64s
    targets: Int64s

    @classmethod
    def of(cls, text: Shard, links: Links) -> "Linked":
        owners = links.owners()
        sources = text.source.offsets[owners] + (links.keys >> 16)
        return cls(text, sources, text.target.offsets[owners] + (links.keys & MAX_POSITION))


def phrase_spans(linked: Linked, longest: int, count: int) -> Int32s:
    """A row for each pair of phrases: the source's start and length, and the target's."""
    spans = np.empty((count, 4), np.int32)
    _extract(linked, longest, spans)
    return spans


def count_spans(linked: Linked, longest: int) -> int:
    return _extract(linked, longest, np.empty((0, 4), np.int32))


@kernel
def _extract(linked: Linked, longest: int, spans: Int32s) -> int:
    """Counts them all, and notes as many as `spans` has room for."""
    source, target = linked.text
    ours = _reaches(linked.sources, linked.targets, len(source.ids))
    theirs = _reaches(linked.targets, linked.sources, len(target.ids))
    count = 0
    for pair in range(len(source.offsets) - 1):
        left_edge, right_edge = target.offsets[pair], target.offsets[pair + 1] - 1
        for first in range(source.offsets[pair], source.offsets[pair + 1]):
            low, high = _NONE, -1
            for last in range(first, min(first + longest, source.offsets[pair + 1])):
                low, high = min(low, ours[last, 0]), max(high, ours[last, 1])
                if high - low >= longest:
                    break
                if high < 0 or not _leads_only_into(theirs, low, high, first, last):
                    continue
                for start in range(low, max(high - longest, left_edge - 1), -1):
                    if start < low and theirs[start, 1] >= 0:
                        break
                    for end in range(high, min(start + longest, right_edge + 1)):
                        if end > high and theirs[end, 1] >= 0:
                            break
                        if count < len(spans):
                            spans[count, 0], spans[count, 1] = first, last + 1 - first
                            spans[count, 2], spans[count, 3] = start, end + 1 - start
                        count += 1
    return count


@kernel
def _reaches(own: Int64s, other: Int64s, tokens: int) -> Int64s:
    """The first and the last token that each token is linked to."""
    reaches = np.empty((tokens, 2), np.int64)
    reaches[:, 0], reaches[:, 1] = _NONE, -1
    for link, token in enumerate(own):
        reaches[token, 0] = min(reaches[token, 0], other[link])
        reaches[token, 1] = max(reaches[token, 1], other[link])
    return reaches


@bare_kernel
def _leads_only_into(reaches: Int64s, low: int, high: int, first: int, last: int) -> bool:
    leaves = False
    for token in range(low, high + 1):
        leaves |= (reaches[token, 0] < first) | (reaches[token, 1] > last)
    return not leaves
