"""A letter with its combining marks is one symbol to BPE, so that no merge can part them."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Int32s, Int64s
from diglot.vocab.strings import Strings, text_of


class Symbols(NamedTuple):
    """Words as their first symbols. Word n is `ids[offsets[n]:offsets[n + 1]]`."""

    texts: list[str]  # the characters in order, then the clusters in order
    ids: Int32s
    offsets: Int64s
    loose: Bools  # by place: a mark with no letter to join, which stays by itself

    def joins(self) -> list[tuple[str, str]]:
        """The merges that make the clusters of their characters."""
        steps = ((text[:n], text[n]) for text in self.texts for n in range(1, len(text)))
        return list(dict.fromkeys(steps))


def first_symbols(words: Strings, marks: Bools, longest: int) -> Symbols:
    """`marks` is by code point. A cluster has at most `longest` characters."""
    points, offsets = words
    characters = np.flatnonzero(np.bincount(points)).astype(np.int32)
    texts, ids = list(text_of(characters)), np.searchsorted(characters, points).astype(np.int32)
    is_mark = marks[points]
    if not is_mark.any():
        return Symbols(texts, ids, offsets, is_mark)
    places, leads = np.arange(len(points)), ~is_mark
    leads[words.starts] = True
    bases = np.maximum.accumulate(places * leads)
    loose = is_mark & (is_mark[bases] | (places - bases >= longest))
    units = Strings.cut_at(points, ~is_mark | loose)
    ids, is_cluster = ids[units.starts], units.lengths > 1
    distinct, numbers = units.where(is_cluster).intern()
    clusters, ranks = np.unique(np.array(distinct.texts(), object), return_inverse=True)
    ids[is_cluster] = len(texts) + ranks[numbers]
    return Symbols(
        [*texts, *clusters], ids, np.searchsorted(units.offsets, offsets), loose[units.starts]
    )
