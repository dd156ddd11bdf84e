"""The lexicon that completion reads, counted from a store's links.

Counting links, where the aligner keeps expectations, lets pairs be held out or added at once.
"""

from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import MAX_POSITION
from diglot.core.arrays import Bools, Float32s, Int32s, Int64s, offsets_of
from diglot.memory.stored_pairs import StoredPairs

_ROW_LENGTH = 40
_LEAST_SHARE = 0.001
_LONGEST_LEAD = 2  # words


class LinkCounts(NamedTuple):
    """Source word s has the entries from `starts[s]` to `starts[s + 1]`.

    An entry counts how often a target word was linked to s, and how often it *led* the translation
    of s: it stood just before, with no link of its own, as articles and prepositions do.
    """

    starts: Int64s
    words: Int32s
    counts: Float32s  # [entries, 2]: linked, leading
    unlinked: Int64s  # by target word


def count_links(store: StoredPairs) -> LinkCounts:
    source, target = store.sides
    owners, keys = store.links.owners(), store.links.keys
    given = source.sentences.ids[source.sentences.offsets[owners] + (keys >> 16)].astype(np.int64)
    positions = keys & MAX_POSITION
    places = target.sentences.offsets[owners] + positions
    ids = target.sentences.ids
    is_unlinked = np.ones(len(ids), bool)
    is_unlinked[places] = False

    events = [given << 33 | ids[places].astype(np.int64) << 1]
    for distance in range(1, _LONGEST_LEAD + 1):
        leads: Bools = (positions >= distance) & is_unlinked[np.maximum(places - distance, 0)]
        given, positions, places = given[leads], positions[leads], places[leads]
        events.append(given << 33 | ids[places - distance].astype(np.int64) << 1 | 1)
    kinds, tallies = np.unique(np.concatenate(events), return_counts=True)
    entries, numbers = np.unique(kinds >> 1, return_inverse=True)
    counts = np.zeros((len(entries), 2), np.float32)
    counts[numbers, kinds & 1] = tallies

    totals = counts.sum(axis=1)
    order = np.lexsort((-totals, entries >> 32))
    rows = entries[order] >> 32
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    is_common = totals[order] >= _LEAST_SHARE * np.diff(source.places.offsets)[rows]
    kept = order[(ranks < _ROW_LENGTH) & is_common]
    return LinkCounts(
        offsets_of(np.bincount(entries[kept] >> 32, minlength=len(source.words))),
        (entries[kept] & 0xFFFFFFFF).astype(np.int32),
        counts[kept],
        np.bincount(ids[is_unlinked], minlength=len(target.words)),
    )
