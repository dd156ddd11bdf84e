"""The text that an audit learns from: one of each set of near copies, and the start of a long pair.

A fault that is repeated would teach the model that it is right. And a round of training costs the
product of a pair's two lengths.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from diglot.align.bitext import Bitext
from diglot.core.arrays import Array, Int64s, offsets_of
from diglot.core.columns import matches
from diglot.core.hashes import MIX, occurrences, text_hashes
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned, Sentences

_LONG = 1000  # tokens a side
_LEARNED = 100  # of a long pair's tokens: too few for it to vouch for itself


def training_text(bitext: Bitext) -> tuple[Bitext, Int64s]:
    """With how often each pair is in it."""
    if bitext.similarities:  # they are those of the whole pairs
        hashes = np.concatenate([text_hashes(one.source, one.target) for one in bitext.batches()])
        return bitext, occurrences(hashes, np.sort(hashes))
    lengths = np.concatenate([np.sqrt(1.0 * ours * theirs) for ours, theirs in bitext.lengths()])
    source, target = (_wordings(side, bitext) for side in bitext.sides)
    firsts = np.unique(source * MIX + target + (lengths == 0), return_index=True)[1]
    shares = np.zeros(len(lengths))
    shares[firsts] = np.where(lengths > _LONG, _LEARNED / lengths.clip(1), 1.0)[firsts]
    stash = bitext.place.stash(0.05)
    ours, theirs = (TokenStore.of(_starts(side, shares), stash) for side in bitext.sides)
    return replace(bitext, sides=(ours, theirs)), (lengths <= _LONG).astype(np.int64)


def _wordings(side: TokenStore, bitext: Bitext) -> Array:
    """A hash of each segment's words, whatever their case, and the numbers and signs between."""
    words = bitext.rules.fold_column(side.vocabulary.column)
    hashes = text_hashes(words) * matches(words, r"^\pL")
    found = []
    for _, (ids, offsets) in side.blocks():
        found.append(np.diff(np.append(np.uint64(0), hashes[ids].cumsum())[offsets]))
    return np.concatenate(found)


def _starts(side: TokenStore, shares: Array) -> Iterator[Interned]:
    first = 0
    for vocabulary, (ids, offsets) in side.blocks():
        lengths = np.diff(offsets)
        kept = np.ceil(lengths * shares[first : (first := first + len(lengths))]).astype(np.int64)
        is_kept = np.arange(len(ids)) < np.repeat(offsets[:-1] + kept, lengths)
        yield Interned(vocabulary, Sentences(ids[is_kept], offsets_of(kept)))
